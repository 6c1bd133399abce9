from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from replicate import KDA, L21GKDA, evaluate, l21_regression
from replicate.display.regression import side_by_side
from replicate.experiments.l21gkda import (
    DATABASES,
    METHODS,
    PAPER,
    READINGS,
    claims,
    figures,
    findings,
    protocol,
    studies,
)
from replicate.experiments.l21gkda.protocols import PaperDatabase, experiments, subset_rates
from replicate.experiments.l21gkda.readings import (
    KINDEST,
    PAIR,
    label,
    method_under,
    published_method,
    response_length,
)
from replicate.experiments.record import load_record
from replicate.experiments.runner import run_study
from replicate.experiments.study import Experiment
from replicate.methods.base import unit_rows
from replicate.methods.regression_base import class_responses

HOLDS, NEARLY, FAILS = "supported", "inconclusive", "contradicted"


def splits_of(study, name):
    runs = [run for run in study.experiments if run.name == name]
    return {(m, run.setting["n_train"]): run.protocol.repeats for run in runs for m in run.methods}


@pytest.mark.parametrize("database", DATABASES, ids=lambda each: each.title)
def test_figure_2_and_the_tables_but_for_pie_have_the_papers_50_splits(database):
    by_name = {study.name: study for study in PAPER.studies}
    tables = splits_of(by_name[f"tables_{database.title.lower()}"], "paper")
    assert set(tables) == {
        (label(r, m), n) for r in READINGS for m in METHODS for n in database.sizes
    }
    kindest = {tables[label(KINDEST, m), n] for m in METHODS for n in database.sizes}
    assert kindest == {20 if database.title == "PIE" else 50}
    figure2 = splits_of(by_name[f"curves_{database.title.lower()}"], "mu")
    assert figure2[label(KINDEST, "L21GKDA"), database.default] == 50


@pytest.mark.parametrize("ordered", [False, True])
def test_readings_share_a_label_only_where_they_share_a_fit(ordered):
    fits = {}
    for reading in READINGS:
        for method in METHODS:
            fit = (
                method_under(reading, method, 5, ordered).get_params(),
                reading.choices["image scaling"],
            )
            assert fits.setdefault(label(reading, method), fit) == fit


def test_the_literal_reading_is_the_iteration_on_longer_responses(orl):
    X, y = unit_rows(orl.vectors[:40]), np.arange(40) // 10
    K, Y = (X @ X.T + 1) ** 2, np.sqrt(10) * class_responses(y)
    typed = l21_regression(K, Y, 0.01, solver="paper")
    model = method_under(READINGS[0], "L21GKDA", 10).fit(X, y)
    assert model.n_iter_ == pytest.approx(len(typed.history), abs=1)
    assert 10 * model.objective_ == pytest.approx(typed.objective, rel=0.01)


def test_the_docstrings_call_is_the_published_method(orl):
    X, y = orl.vectors[:40], orl.labels[:40]
    ours = L21GKDA(solver="paper", basis="gram-schmidt").fit_transform(X, y)
    np.testing.assert_allclose(ours, published_method("L21GKDA").fit_transform(unit_rows(X), y))


def test_sharing_the_kernel_changes_no_rate(orl):
    methods = {name: METHODS[name] for name in ("L21GKDA", "KDA")}
    options = {"repeats": 2, "validation_folds": 1}
    (run,) = experiments("paper", DATABASES[0], methods, 3, **options)
    shared = evaluate(run.methods, orl, run.protocol)
    apart = evaluate(methods, orl, protocol(3, **options))
    columns = ["method", "rate", "validation", "iterations"]
    pd.testing.assert_frame_equal(shared[columns], apart[columns])


def test_a_subset_of_every_image_is_ridge_kda(orl):
    methods = {"all": published_method("L21GKDA")}  # the paper's iteration drops no row
    (run,) = experiments("kept", DATABASES[0], methods, 3, repeats=1, inspect=subset_rates)
    row = evaluate(run.methods, orl, run.protocol).iloc[0]
    ridge = evaluate({"KDA": KDA(mu=0.01)}, orl, protocol(3, 1)).rate[0]
    assert (row.kept, row.refitted, row.random) == (120, pytest.approx(ridge), pytest.approx(ridge))


def verdict(words, seen):
    every = [*claims.of_tables("ORL"), *claims.of_curves("ORL"), *claims.OF_PEAKS, *claims.OF_ROWS]
    (claim,) = [claim for claim in every if words in claim.text]
    return claim.rule(seen).verdict


def pair(x, places, y, kernel, linear):
    lines = {"L21GKDA": kernel, "L21FLDA": linear}
    return pd.concat(pd.DataFrame({"method": m, x: places, y: v}) for m, v in lines.items())


@pytest.mark.parametrize(
    ("ours", "kda", "expected"),
    [((0, 0, 5), (0, 0, 0), HOLDS), ((0, 0, 5), (0, 0, 3), NEARLY), ((0, 0, 0), (0, 0, 0), FAILS)],
)
def test_figure_3_needs_short_rows_that_kda_lacks_on_any_database(ours, kda, expected):
    counts = pd.DataFrame({"database": ["ORL", "AR", "PIE"] * 2, "near_zero": [*ours, *kda]})
    counts["method"] = np.repeat(["L21GKDA", "KDA"], 3)
    assert verdict("rows near zero", counts) == expected


@pytest.mark.parametrize(
    ("rates", "expected"),
    [([90, 91, 93, 92], HOLDS), ([90, 91, 92, 93], NEARLY), ([80, 85, 90, 93], FAILS)],
)
def test_a_peak_that_is_just_missed_is_inconclusive(rates, expected):
    seen = {"mu": pair("mu", [0, 0.001, 0.01, 0.1], "rate", rates, 0)}
    assert verdict("L21GKDA peaks", seen) == expected


def test_the_peak_is_that_of_the_mean_in_which_databases_count_alike():
    curves = {"orl32": ([90, 92, 90], 1), "ar120": ([91, 90, 80], 9)}  # rates, and splits
    rows = [
        (label(reading, method), database, 4, mu / response_length(reading, 4), rate)
        for reading in (*READINGS[:3], READINGS[4])  # the others share these fits
        for method in PAIR
        for database, (rates, splits) in curves.items()
        for mu, rate in [*zip([0, 0.01, 0.1], rates, strict=True)] * splits
    ]
    results = pd.DataFrame(rows, columns=["method", "database", "n_train", "mu", "rate"])
    found = findings.peaks({"mu": results})
    assert found.tables["figure2"].rate.tolist() == [90.5, 91, 85] * 12
    assert {verdict("L21GKDA peaks", seen) for seen in found.evidence.values()} == {HOLDS}


def test_on_the_uncropped_images_the_penalty_helps_l21flda():
    verdicts = load_record("l21gkda").verdicts("mu_uncropped").set_index("claim")
    gain = verdicts.loc["L21FLDA does better at μ = 0.01 than at 0 on uncropped ORL"]
    assert gain.low > 0 and gain.ours == pytest.approx(2.45, abs=0.2)


@pytest.mark.parametrize(
    ("seconds", "expected"), [([1, 2.2, 99], HOLDS), ([2, 2.2, 0], NEARLY), ([3, 3, 0], FAILS)]
)
def test_time_is_summed_over_the_sizes_below_1024_images(seconds, expected):
    seen = {"times": pair("images", [300, 700, 1100], "seconds", seconds, 2)}
    assert verdict("fits sooner", seen) == expected


@pytest.mark.parametrize(
    ("counts", "fewer", "even"),
    [([5, 6, 7], HOLDS, HOLDS), ([4, 7, 11], NEARLY, NEARLY), ([4, 9, 14], FAILS, FAILS)],
)
def test_the_rules_on_iterations(counts, fewer, even):
    seen = {"rates": pair("n_train", [3, 5, 7], "iterations", counts, 7)}
    assert (verdict("fewer iterations", seen), verdict("barely changes", seen)) == (fewer, even)


@pytest.mark.parametrize(("fall", "expected"), [(0.5, HOLDS), (1.5, NEARLY), (5, FAILS)])
def test_the_rules_on_rising_and_flat_curves(fall, expected):
    rates = pair("dimension", [1, 2, 3], "rate", [50, 90, 90 - fall], 60)
    shares = pair("iteration", [1, 10, 50], "objective", [1, 0.8, 0.8 - fall / 100], 1)
    assert verdict("Every rate rises", {"dimensions": rates}) == expected
    assert verdict("flat after 10", {"objectives": shares}) == expected


def test_a_duel_uses_the_splits_that_both_methods_have():
    rows = pd.DataFrame({"method": list("aaabbccc"), "split": [0, 1, 2, 0, 1, 0, 1, 2]})
    assert claims.paired(rows, "a", "b").split.tolist() == [0, 1, 0, 1]
    assert len(claims.paired(rows, "a", "c")) == 6


def test_without_tuning_the_tables_are_still_judged_and_drawn(tmp_path):
    study = studies._tables(2, PaperDatabase("ORL", "orl", 40, (2, 3), 2))
    small = [
        replace(run, protocol=replace(run.protocol, repeats=2))
        if isinstance(run, Experiment)
        else run
        for run in study.experiments
    ]
    small = [replace(run, size=(8, 8), select=lambda faces: faces.take(range(80))) for run in small]
    tables = run_study(replace(study, experiments=small), tmp_path, tuned=False)
    assert set(tables["rates"].reading) == {reading.name for reading in READINGS}
    assert "picks" not in tables
    assert not tables["verdicts"].tuned_verdict.any()
    assert (tmp_path / "rates.png").exists()


def test_a_stored_table_is_drawn_under_its_own_readings():
    table = load_record("l21gkda").table("tables_orl", "rates")
    table = table.replace({"reading": {"unit directions": "regression KDA"}})  # as in 0.2.0
    panels = figures.draw("ORL", ["rates"], {"rates": table})["rates"].axes
    assert len(panels) == 6 and all(panel.lines for panel in panels)
    assert panels[4].get_title() == "“regression KDA”"


def test_the_record_has_the_rows_that_50_iterations_shrink():
    rows = load_record("l21gkda").table("pictures", "rows").query("reading == 'kindest'")
    near = rows.pivot_table("near_zero", "method", "database")[["ORL", "AR", "PIE"]]
    assert near.loc["L21GKDA"].tolist() == [0, 23, 52]
    assert not near.loc["KDA"].any()


def test_verdicts_line_up_by_claim_across_the_databases():
    record = load_record("l21gkda")
    verdicts = {name: record.verdicts(f"tables_{name.lower()}") for name in ("ORL", "AR")}
    html = side_by_side(verdicts)._repr_html_()
    assert html.count("<tr>") == 1 + len(verdicts["AR"])
    assert ">L21GKDA beats KDA</td>" in html
