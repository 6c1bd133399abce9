"""The experiments' stand-ins are the public estimators, and readings and rules what they say."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import eigh, lapack, subspace_angles

from replicate import CRP, DLRRP, LPP, LRRP, SPP, Fisherfaces, RandomSplit, SupervisedLPP
from replicate.experiments.agreement import side_by_side
from replicate.experiments.dlrrp import PAPER, choices, tables
from replicate.experiments.dlrrp.claims import (
    AR,
    Evidence,
    leads_by,
    near_or_above,
    peaks_before,
    slightly_above,
)
from replicate.experiments.dlrrp.readings import BATCHES, READINGS, rows_under
from replicate.experiments.dlrrp.variants import (
    Principal,
    SweptCRP,
    SweptDLRRP,
    SweptLDA,
    SweptLPP,
    SweptSPP,
    SweptSupervisedLPP,
)
from replicate.experiments.evaluation import candidates
from replicate.experiments.record import load_record
from replicate.experiments.runner import read_tables, run_study
from replicate.methods.base import unit_rows


@pytest.fixture(scope="module")
def data(orl):
    X = unit_rows(orl.vectors[:100])
    return X, Principal().fit_transform(X), orl.labels[:100]


@pytest.mark.parametrize(
    ("directions", "scaling"),
    [(each, "unit") for each in ("unit", "rescaled", "inverse")]
    + [(each, "constraint") for each in ("constraint", "eigh")],
)
def test_without_ties_every_solver_gives_the_public_estimators(data, directions, scaling):
    X, reduced, y = data
    for public, swept in [
        (LRRP(lam=3), SweptDLRRP(3, gamma=0)),
        (DLRRP(lam=3, n_clusters=10), SweptDLRRP(3, n_clusters=10, random_state=0)),
        (SPP(lam=0.01), SweptSPP(0.01)),
        (CRP(lam=0.1), SweptCRP(0.1)),
        (LPP(n_neighbors=5), SweptLPP(5)),
        (SupervisedLPP(), SweptSupervisedLPP()),
    ]:
        expected = np.abs(public.set_params(scaling=scaling).fit_transform(X, y))[:, :9]
        for _ in range(2):  # the second fit is from memory
            ours = swept.set_params(directions=directions).fit_transform(reduced, y)
            assert np.abs(ours[:, :9]) == pytest.approx(expected, abs=1e-6), public


def test_the_qz_reading_scales_every_method_as_lapack_does(data):
    _, X, y = data
    fit = SweptCRP(0.1, "qz").fit(X)
    real, _, scale, _, vectors, *_ = lapack.dggev(*fit._printed(X))
    raw = vectors[:, np.argsort(-real / scale)].T
    assert np.abs(fit.components_[:9]) == pytest.approx(np.abs(raw[:9]), abs=1e-6)
    assert np.abs(SweptLDA("qz").fit(X, y).components_).max(axis=1) == pytest.approx(1)


def test_a_stock_solver_turns_an_empty_graph_into_pca(data):
    _, X, _ = data
    empty = SweptSPP(10, "rescaled").fit(X)
    assert not empty.graph_.any()
    assert np.abs(empty.transform(X)) == pytest.approx(np.abs(X), abs=1e-9)


def test_crp_whitens_the_total_scatter_of_uncentred_samples(data):
    X = Principal("unit after PCA", centred=False).fit_transform(data[0])
    features = SweptCRP(0.1, "eigh").fit_transform(X)
    assert 99 * np.cov(features.T) == pytest.approx(np.eye(X.shape[1]), abs=1e-8)


def test_true_labels_past_the_usable_range_give_lda(data):
    _, X, y = data
    oracle = SweptDLRRP(1000, clusters="true").fit(X, y).components_[:9]
    assert subspace_angles(oracle.T, Fisherfaces().fit(X, y).components_.T).max() < 1e-6


@pytest.mark.parametrize("clusters", ["found", "random", "unsorted"])
def test_no_other_variant_uses_labels(data, clusters):
    _, X, y = data
    variant = SweptDLRRP(n_clusters=10, clusters=clusters, random_state=0)
    assert np.array_equal(variant.fit_transform(X, y), variant.fit_transform(X))


def test_the_printed_variant_maximises_equation_16(data):
    _, X, _ = data
    fit = SweptDLRRP(3, n_clusters=10, equation="printed", random_state=0).fit(X)
    S, same = fit.graph_, fit.clusters_[:, None] == fit.clusters_
    printed = X.T @ (2 * S + S @ S.T - 0.1 * (np.eye(100) - same / same.sum(axis=1))) @ X
    gains = eigh((printed + printed.T) / 2, X.T @ X)[0][::-1]
    assert 1 - fit.eigenvalues_ == pytest.approx(gains, abs=1e-8)


@pytest.mark.parametrize("reading", READINGS, ids=lambda reading: reading.name)
def test_a_reading_has_every_method_once_and_treats_all_alike(reading):
    fits = pd.DataFrame(
        {"pixels": batch.pixels, "method": name, "source": name, **point}
        for batch in BATCHES
        for name, method in tables.methods(10, batch).items()
        for point, _ in candidates(method)
    )
    rows = rows_under(reading, fits)
    assert set(rows.method) == set(tables.methods(10, BATCHES[1]))
    assert rows.pixels.nunique() == rows.directions.nunique() == 1
    swapped = set(rows.source[rows.source != rows.method])
    assert swapped == (
        {"DLRRP (angular)", "LPP (supervised)"} if reading.name == "angular" else set()
    )
    assert rows.groupby("method").source.nunique().max() == 1


def constructed(**curves):
    """Results in which every person has a method's rate, at 10, 20, ... dimensions."""
    rows = pd.DataFrame(
        {"method": method, "dimension": 10 * place, "rate": float(rate)}
        for method, rates in curves.items()
        for place, rate in enumerate(rates, 1)
    )
    rows = rows.assign(database="", setting="", split=0, n_train=1, candidate="")
    rows = rows.assign(split_id="", protocol_id="p", estimator_id="e", faces_id="", damage_id="")
    rows["test_people"] = [np.repeat(np.arange(4), 10_000)] * len(rows)
    rows["test_photographs"] = [np.arange(40_000)] * len(rows)
    rows["person_rates"] = [np.full(4, rate) for rate in rows.rate]
    return rows


@pytest.mark.parametrize(
    ("lead", "slightly", "near"),
    [
        (5, "contradicted", "supported"),
        (1, "supported", "supported"),
        (0, "inconclusive", "supported"),
        (-1, "contradicted", "supported"),
        (-5, "contradicted", "contradicted"),
    ],
)
def test_slightly_above_and_near_or_above(lead, slightly, near):
    results = constructed(A=[80 + lead], B=[80])
    assert slightly_above(results, "A", "B").verdict == slightly
    assert near_or_above(results, "A", "B").verdict == near


@pytest.mark.parametrize(
    ("lead", "printed", "unprinted"),
    [
        (1.71, "supported", "supported"),
        (3, "supported", "inconclusive"),
        (-1, "not reproduced on our copy", "inconclusive"),
    ],
)
def test_a_slight_lead_can_pass_though_its_interval_is_wide(lead, printed, unprinted):
    results = constructed(DLRRP=[80 + lead], LDA=[80])
    results.at[0, "person_rates"] = results.person_rates[0] + [5, -5, 5, -5]
    [claim] = [claim for claim in AR if "slightly" in claim.text]
    judged = claim.rule(Evidence(results))
    assert judged.interval.low < 0 and judged.verdict == printed
    assert slightly_above(results, "DLRRP", "LDA").verdict == unprinted


@pytest.mark.parametrize(
    ("curve", "verdict"),
    [([90, 80, 80], "supported"), ([70, 89.5, 90], "inconclusive"), ([70, 80, 90], "contradicted")],
)
def test_a_peak_that_is_nearly_reached_in_time_is_inconclusive(curve, verdict):
    seen = Evidence(constructed(A=curve, B=[50, 60, 55]))
    assert peaks_before(seen, "A", ("B",)).verdict == verdict


@pytest.mark.parametrize(
    ("step", "verdict"), [(3, "supported"), (0, "inconclusive"), (-3, "contradicted")]
)
def test_a_flat_curve_neither_supports_nor_contradicts_a_peak(step, verdict):
    assert choices.decline(pd.Series({0.1: 70 + step, 1: 70})).verdict == verdict


@pytest.mark.parametrize(
    ("rate", "verdict"),
    [(75, "supported"), (69, "supported"), (65, "inconclusive"), (55, "contradicted")],
)
def test_a_relatively_high_rate_need_not_be_the_best(rate, verdict):
    by_lam = pd.Series([60, 60, 50, rate, 70, 60, 60], tables.LAMS)
    assert choices.high_lam(by_lam).verdict == verdict


@pytest.mark.parametrize(("lead", "holds"), [(9, False), (11, True), (23, True)])
def test_one_printed_lead_over_two_rivals_is_the_least(lead, holds):
    judged = leads_by(constructed(A=[60 + lead], B=[20], C=[60]), "A", ("B", "C"), 12)
    assert (judged.verdict == "supported", judged.interval.estimate) == (holds, lead)


def test_a_gain_must_be_large():
    verdicts = [choices.early_gain(pd.Series({0: 70, 0.1: r})).verdict for r in (73, 71.5, 70.2)]
    assert verdicts == ["supported", "inconclusive", "contradicted"]


@pytest.mark.parametrize("study", [study.name for study in tables.STUDIES])
def test_each_recorded_curve_peaks_at_the_rate_in_its_table(study):
    record, keys = load_record("dlrrp"), ["reading", "method"]
    peaks = record.table(study, "curves").groupby(keys).rate.max()
    rates = record.table(study, "rates").set_index(keys).rate
    assert peaks.to_numpy() == pytest.approx(rates[peaks.index].to_numpy(), abs=1e-3)


def test_on_yale_b_lrrp_as_printed_is_no_longer_pca():
    rates = load_record("dlrrp").table("yaleb", "rates").pivot_table("rate", "reading", "method")
    unit = rates.loc["angular"]
    assert unit.LRRP > unit.PCA + 20
    assert abs(unit.LRRP - unit.SPP) < 2 and abs(unit.LRRP - unit.DLRRP) < 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["yaleb", "noise", "future"])
def test_skipping_the_tuned_column_changes_nothing_else(name, tmp_path):
    study = next(study for study in PAPER.studies if study.name == name)
    small = []
    for each in study.experiments[-1 if name == "future" else -len(BATCHES) :]:
        plan = replace(each.protocol, split=RandomSplit(7), repeats=1)
        plan = replace(plan, validation_folds=min(plan.validation_folds, 1))
        small.append(replace(each, database="orl", size=(12, 10), protocol=plan))
    for tuned in True, False:
        run_study(replace(study, experiments=small), tmp_path / str(tuned), tmp_path, tuned=tuned)
    quick, whole = read_tables(tmp_path / "False"), read_tables(tmp_path / "True")
    assert side_by_side(quick, whole, tuned=False).agrees.all()
    assert "tuned" in set(whole["rates"].reading) - set(quick["rates"].reading)
