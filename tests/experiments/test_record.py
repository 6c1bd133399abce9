"""The results in figures/ are whole, and are what the code gives today."""

import io
import json
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from replicate import evaluate
from replicate.display.canvas import png, style
from replicate.experiments.evaluation import candidates, describe
from replicate.experiments.intervals import SampleSize, mean_interval
from replicate.experiments.judging import combined
from replicate.experiments.record import RECORDED, load_record
from replicate.experiments.runner import FORMAT, faces_for, missing, read_tables, sample_rows
from replicate.experiments.study import PAPERS, REPLICATIONS, Experiment, load_paper

STUDIES = {f"{name}/{s.name}": s for name in PAPERS for s in load_paper(name).studies}
RATED = [k for k, s in STUDIES.items() if any(isinstance(e, Experiment) for e in s.experiments)]


def provenance(key):
    return json.loads((RECORDED / key / "provenance.json").read_text("utf-8"))


@pytest.mark.parametrize("key", STUDIES)
def test_the_record_is_of_todays_experiments(key):
    about = provenance(key)
    assert about["format"] == FORMAT
    assert len(about["source"]) == 64 and about["tuned"]
    assert set(about["tables"]) == {file.stem for file in (RECORDED / key).glob("*.csv")}
    for recorded, each in zip(about["experiments"], STUDIES[key].experiments, strict=True):
        assert (recorded["name"], recorded["database"]) == (each.name, each.database)
        assert recorded["setting"] == describe(each.setting)
        if isinstance(each, Experiment):
            assert recorded["splits"] == each.protocol.repeats


def changed_pixels(key, tables):
    """For each figure drawn from these tables, how many pixels differ from the recorded one's."""
    if provenance(key)["versions"]["matplotlib"] != version("matplotlib"):
        pytest.skip("another Matplotlib drew the record, and may place text differently")
    counts = {}
    with style():
        for name, figure in STUDIES[key].draw(tables).items():
            files = io.BytesIO(png(figure)), RECORDED / key / f"{name}.png"
            new, old = (np.asarray(Image.open(file).convert("RGB"), dtype=int) for file in files)
            counts[name] = np.sum(np.abs(new - old).max(axis=2) > 48)  # the record has 256 colours
    return counts


@pytest.mark.parametrize("key", STUDIES)
def test_recorded_tables_give_the_recorded_figures(key):
    recorded = [file.stem for file in (RECORDED / key).glob("*.png")]
    assert changed_pixels(key, read_tables(RECORDED / key)) == dict.fromkeys(recorded, 0)


def test_one_rate_out_by_a_point_would_show_in_its_figure():
    tables = read_tables(RECORDED / "nda2d/dimension")
    tables["rates"].loc[5, "rate"] -= 1
    assert changed_pixels("nda2d/dimension", tables)["dimension"] > 0


@pytest.mark.parametrize("key", RATED)
def test_a_sample_of_rows_recomputes(key):
    study = STUDIES[key]
    if absent := missing(study):
        pytest.skip(f"needs the databases {absent}: set REPLICATE_DATA to their folder")
    sample = pd.read_csv(RECORDED / key / "sample.csv", keep_default_na=False)
    # A stock eigensolver leaves tied directions to rounding, which differs between processors.
    sample = sample[~sample.candidate.str.contains("directions=(?:eigh|rescaled|inverse|qz)")]
    rows = sample[sample.experiment == sample.groupby("experiment").seconds.sum().idxmin()]
    number = rows.experiment.iloc[0]
    experiment = study.experiments[number]
    faces = faces_for(experiment, {})
    if faces.digest != provenance(key)["experiments"][number]["pixels"]:
        pytest.skip(f"different copy of {experiment.database}")
    rows = rows[rows.seconds <= max(1, rows.seconds.min())]
    methods = {name: candidates(experiment.methods[name])[0][1] for name in rows.method}
    protocol = replace(experiment.protocol, repeats=1, validation_folds=0)
    ours = sample_rows(evaluate(methods, faces, protocol))
    assert ours.dimension.tolist() == rows.dimension.tolist()
    assert ours.rate.tolist() == pytest.approx(rows.rate.tolist(), abs=0.5)


def test_intervals_follow_from_the_recorded_people():
    record = load_record("nda2d")
    claim = record.verdicts("table1").set_index("claim").loc["2DNDA beats 2DLDA on ORL"]
    people = record.table("table1", "people").query(
        f"number == {claim.number} and reading == @claim.reading"
    )
    a, b = people.filter(like="person_").to_numpy()
    size = SampleSize(*people[["photographs", "tests"]].iloc[0])
    assert np.allclose(mean_interval(a - b, size), [claim.ours, claim.low, claim.high])


@pytest.mark.parametrize("paper", REPLICATIONS)
def test_every_claim_is_judged_under_every_reading(paper):
    readings, record = load_paper(paper).readings, load_record(paper)
    verdicts, by_reading = record.verdicts().set_index("claim"), record.by_reading()
    assert verdicts.index.is_unique and 5 <= verdicts.central.sum() <= 8
    for claim, rows in by_reading.groupby("claim"):
        assert rows.reading.tolist() == [reading.name for reading in readings]
        assert combined(rows.verdict.tolist()) == verdicts.verdict[claim]
    for study in verdicts.study.unique():
        assert provenance(f"{paper}/{study}")["readings"] == {r.name: r.choices for r in readings}


@pytest.mark.parametrize("paper", REPLICATIONS)
def test_the_reading_that_is_shown_is_the_one_under_which_most_claims_hold(paper):
    [shown] = [reading.name for reading in load_paper(paper).readings if reading.shown]
    rows = load_record(paper).by_reading()
    assert (rows.verdict == "supported").groupby(rows.reading, sort=False).sum().idxmax() == shown
    assert set(load_record(paper).verdicts().reading) == {shown}


@pytest.mark.parametrize("paper", REPLICATIONS)
def test_every_claim_names_the_files_that_back_it(paper):
    record = load_record(paper)
    for row in record.verdicts().itertuples():
        assert (record.folders[row.study] / f"{row.table}.csv").exists(), row.claim
        assert pd.isna(row.figure) or (record.folders[row.study] / f"{row.figure}.png").exists()


def test_figures_stay_small():
    assert 0 < sum(file.stat().st_size for file in RECORDED.rglob("*.*")) < 15e6
