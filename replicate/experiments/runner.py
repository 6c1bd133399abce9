"""Running a study, and writing its folder of tables, figures and provenance."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Memory

from replicate.data import Faces, find_database, load_faces
from replicate.experiments.cache import cache_key, cached, everything_in, versions
from replicate.experiments.evaluation import evaluate
from replicate.experiments.judging import judge
from replicate.experiments.report import ARRAYS
from replicate.experiments.study import Experiment, Measurement, Study, Tables
from replicate.experiments.trial import describe
from replicate.files import check_writable, write_whole
from replicate.solvers.threads import one_thread
from replicate.source import AT_IMPORT, edited

FORMAT = 2  # of a study's folder


def missing(study: Study) -> list[str]:
    """The databases that a study needs and this machine lacks."""
    return [name for name in study.databases if name != "orl" and find_database(name) is None]


def faces_for(experiment: Experiment | Measurement, loaded: dict[Any, Faces]) -> Faces:
    """An experiment's faces. ``loaded`` keeps each database for the next experiment."""
    key = str(experiment.database), experiment.size
    if key not in loaded:
        loaded[key] = load_faces(key[0], size=key[1])
    return experiment.select(loaded[key]) if experiment.select else loaded[key]


def run_study(
    study: Study,
    folder: Path,
    cache: Path | None = None,
    *,
    progress: bool = False,
    tuned: bool = True,
) -> Tables:
    """Run a study under the caller's ``joblib.parallel_config``, save it, and return its tables.

    Without ``tuned``, the fits that choose parameters on training data are skipped.
    """
    check_writable(folder)
    memory = None if cache is None else Memory(cache, verbose=0)
    loaded: dict[Any, Faces] = {}
    parts, samples, sources = defaultdict(list), [], []
    for number, each in enumerate(study.experiments):
        if not tuned and isinstance(each, Experiment) and each.for_tuning:
            continue
        faces = [faces_for(each, loaded)] if each.database else []
        source: dict[str, Any] = {"name": each.name, "setting": describe(each.setting)}
        source |= {"database": each.database, "pixels": faces[0].digest if faces else None}
        if isinstance(each, Measurement):
            key = cache_key(each.function, *map(everything_in, faces))
            table = cached(memory, key, partial(_measure, each.function, faces))
            table = table.assign(**each.setting, database=each.database)
        else:
            label = f"{study.name} {number + 1}/{len(study.experiments)}" if progress else False
            protocol = replace(each.protocol, max_rank=0)  # no study draws a match curve
            protocol = protocol if tuned else replace(protocol, validation_folds=0)
            table = evaluate(each.methods, faces[0], protocol, progress=label, cache=memory)
            source |= {"seed": each.protocol.seed, "splits": each.protocol.repeats}
            samples.append(sample_rows(table).assign(experiment=number))
            setting = (source["setting"] + ", " + table.setting).str.strip(", ")
            table = table.assign(**each.setting, setting=setting, database=each.database)
        parts[each.name].append(table)
        sources.append(source)
    results = {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}
    findings = study.summarise(results)
    tables = findings.tables | judge(findings.claims, findings.evidence, findings.tuned)
    if samples:
        tables["sample"] = pd.concat(samples)
    for name, table in tables.items():
        table = table.drop(columns=ARRAYS, errors="ignore")
        text = table.to_csv(index=False, float_format="%.8g", lineterminator="\n")
        write_whole(folder / f"{name}.csv", text.encode())
    code = None if edited() else AT_IMPORT  # unknown, if edited while running
    about: dict[str, Any] = {"format": FORMAT, "title": study.title, "source": code}
    about |= {"tuned": tuned, "tables": list(tables)}
    about |= {"readings": {reading.name: reading.choices for reading in findings.evidence}}
    about |= {"versions": versions(), "experiments": sources}
    _write_json(folder / "provenance.json", about)
    draw_study(study, folder)
    return tables


def sample_rows(results: pd.DataFrame) -> pd.DataFrame:
    """One row a method, which the tests recompute so that records cannot drift from the code."""
    first = results.candidate == results.groupby("method").candidate.transform("first")
    rows = results[first & (results.split == 0)].groupby("method", sort=False).tail(1)
    return rows[["method", "candidate", "setting", "dimension", "rate", "seconds"]]


def read_tables(folder: Path) -> Tables:
    """The tables of the last run in a study's folder, by name."""
    about = json.loads((folder / "provenance.json").read_text("utf-8"))
    if about["format"] > FORMAT:
        raise ValueError(f"A later release wrote {folder}. Upgrade to read it.")
    # Format 1 does not list its tables.
    names = about.get("tables") or sorted(file.stem for file in folder.glob("*.csv"))
    return {name: pd.read_csv(folder / f"{name}.csv") for name in names}


def draw_study(study: Study, folder: Path) -> None:
    """Draw a study's figures from its saved tables, and describe each in words."""
    from replicate.display.canvas import alt_text, png, style

    with style():
        figures = study.draw(read_tables(folder))
        for name, figure in figures.items():
            write_whole(folder / f"{name}.png", png(figure, small=True))
    _write_json(folder / "captions.json", {name: alt_text(each) for name, each in figures.items()})


def _write_json(file: Path, content: dict[str, Any]) -> None:
    write_whole(file, (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode())


def _measure(function: Callable[..., pd.DataFrame], faces: list[Faces]) -> pd.DataFrame:
    with one_thread():  # as for fits; and an idle thread that spins would count as processor time
        return function(*faces)
