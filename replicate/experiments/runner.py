"""Running a study, and writing its folder of tables, figures and provenance."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Memory

from replicate.data import Faces, find_database, load_faces
from replicate.experiments.cache import versions
from replicate.experiments.judging import judge
from replicate.experiments.report import ARRAYS
from replicate.experiments.schedule import Run, run_all
from replicate.experiments.study import Experiment, Measurement, Study, Tables
from replicate.experiments.trial import describe
from replicate.files import check_writable, write_whole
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
    runs = {
        number: Run(each, faces_for(each, loaded) if each.database else None, memory, tuned)
        for number, each in enumerate(study.experiments)
        if tuned or isinstance(each, Measurement) or not each.for_tuning
    }
    parts, samples, sources = defaultdict(list), [], []
    for number, table in run_all(runs, study.name if progress else None).items():
        each, faces = runs[number].experiment, runs[number].faces
        source: dict[str, Any] = {"name": each.name, "setting": describe(each.setting)}
        source |= {"database": each.database, "pixels": None if faces is None else faces.digest}
        if isinstance(each, Experiment):
            source |= {"seed": each.protocol.seed, "splits": each.protocol.repeats}
            samples.append(sample_rows(table).assign(experiment=number))
            setting = (source["setting"] + ", " + table.setting).str.strip(", ")
            table = table.assign(setting=setting)
        parts[each.name].append(table.assign(**each.setting, database=each.database))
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
