import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from replicate import MMC, MMCL1, evaluate
from replicate.experiments.claims import CONTRADICTED, INCONCLUSIVE, SUPPORTED
from replicate.experiments.mmcl1 import PAPER, findings, optimum, readings
from replicate.experiments.mmcl1.methods import ASCENT, OURS, margins
from replicate.experiments.mmcl1.occluder import picture_block
from replicate.experiments.mmcl1.studies import ORL
from replicate.experiments.protocol import Protocol
from replicate.experiments.record import load_record
from replicate.experiments.runner import draw_study, run_study

STUDIES = {study.name: study for study in PAPER.studies}


def test_sharing_a_basis_and_reducing_first_change_no_rate(orl):
    faces = orl.take(np.arange(350))
    quick = Protocol(ORL.split, 2, unit_length=False, reduce=ORL.reduce)
    plain = {OURS: MMCL1(30, alpha=5), "MMC": MMC(30, alpha=5)}
    expected = evaluate(plain, faces, Protocol(ORL.split, 2, unit_length=False))
    assert evaluate(margins([5], []), faces, quick).rate.tolist() == expected.rate.tolist()


def candidates(more):
    """Constructed rates, each different, and all raised by ``more``."""
    rows = [
        (method, f"alpha={alpha}", alpha, rate)
        for method, pair in {OURS: (40, 50), "MMC": (45, 20)}.items()
        for alpha, rate in zip((0.5, 5), pair, strict=True)
    ]
    rows += [
        (f"{ASCENT}, α = {alpha}", f"alpha={alpha}, gamma={gamma}", alpha, rate)
        for alpha, gamma, rate in [(0.5, 0.1, 10), (0.5, 0.001, 35), (5, 0.001, 15)]
    ]
    sizes = {None: 30, 0.95: 33, 40: 59}
    rows += [("LDA", f"pca_components={size}", np.nan, rate) for size, rate in sizes.items()]
    table = pd.DataFrame(rows, columns=["method", "candidate", "alpha", "rate"])
    return table.assign(rate=table.rate + more)


@pytest.mark.parametrize(
    ("reading", "rates"),
    [
        (readings.BASE, [50, 20, 30]),
        (readings.LITERAL, [35, 45, 30]),
        (readings.UNIT_LENGTH, [51, 21, 31]),
        (readings.SMALL_PCA, [50, 20, 33]),
        (readings.ONE_ALPHA, [40, 45, 30]),
        (readings.OTHER_DAMAGE, [52, 22, 32]),
    ],
)
def test_a_reading_picks_one_candidate_of_each_method(reading, rates):
    names = [readings.RAW, readings.UNIT, readings.OTHER]
    chosen = readings.under({name: candidates(i) for i, name in enumerate(names)}, reading)
    assert chosen.method.tolist() == [OURS, "MMC", "LDA"]
    assert chosen.rate.tolist() == rates


def test_after_figure_1_every_reading_is_one_choice_away_from_our_solver():
    for reading in set(PAPER.readings) - {readings.BASE}:
        changed = dict(reading.choices.items() - readings.BASE.choices.items())
        assert len(changed.keys() - {"axes in Figure 1"}) == 1
        assert reading.choices["axes in Figure 1"] == f"{readings.figure1_axes(reading)} axes"


def test_the_axes_of_figure_1_decide_two_of_its_claims_and_no_other():
    verdicts = load_record("mmcl1").verdicts()
    decided = verdicts[verdicts.depends_on.str.contains("axes", na=False)]
    assert decided[["study", "number", "depends_on", "holds_with"]].to_numpy().tolist() == [
        ["weight", number, "axes in Figure 1", "“95% PCA” and “other damage” (5 axes)"]
        for number in (1, 3)
    ]


def test_a_picture_block_holds_the_same_picture_wherever_it_lies():
    covered = picture_block(np.ones((2, 32, 32)), 0.25, random_state=0)
    first, second = (image[image < 1] for image in covered)
    assert len(first) == 256 and first.std() > 0.05
    assert np.array_equal(first, second) and not np.array_equal(*covered)


def curve(x, rates, method=OURS):
    return pd.DataFrame({x: range(1, len(rates) + 1), "rate": rates, "method": method})


@pytest.mark.parametrize(
    ("rule", "rows", "verdict"),
    [
        (findings.mmc_rises, curve("alpha", [50, 51, 55], "MMC"), SUPPORTED),
        (findings.mmc_rises, curve("alpha", [50, 55, 49], "MMC"), INCONCLUSIVE),
        (findings.mmc_rises, curve("alpha", [50, 55, 45], "MMC"), CONTRADICTED),
        (findings.arches, curve("alpha", [50, 55, 45]), SUPPORTED),
        (findings.arches, curve("alpha", [50, 51, 45]), INCONCLUSIVE),
        (findings.all_fall, curve("percent", [90, 80]), SUPPORTED),
        (findings.all_fall, curve("percent", [80, 90]), CONTRADICTED),
        (findings.all_rise, curve("dimension", [80, 90]), SUPPORTED),
        (findings.all_level_off, curve("dimension", [10, 40] + [50] * 8), SUPPORTED),
        (findings.all_level_off, curve("dimension", [10, 40, *range(50, 58)]), INCONCLUSIVE),
        (findings.all_level_off, curve("dimension", np.arange(10) ** 2), CONTRADICTED),
        (findings.all_level_off, curve("dimension", [50] * 10), CONTRADICTED),
    ],
)
def test_the_shape_of_a_curve(rule, rows, verdict):
    judged = rule(rows)
    assert judged.verdict == verdict and "The condition is" in judged.note


def test_one_flat_curve_is_enough_to_leave_a_fall_of_all_unsettled():
    rows = pd.concat([curve("percent", [90, 50]), curve("percent", [99, 99], "LDA")])
    assert findings.all_fall(rows).verdict == INCONCLUSIVE


@pytest.mark.parametrize(
    ("shares", "verdict"),
    [([95, 0, 0, 92], SUPPORTED), ([95, 99, 0, 20], INCONCLUSIVE), ([5, 0, 0, 20], CONTRADICTED)],
)
def test_the_ascent_is_judged_by_its_best_step_size_at_each_alpha(shares, verdict):
    stops = pd.DataFrame({"alpha": [1, 1, 5, 5], "converged": shares})
    assert optimum.converges(stops).verdict == verdict


def test_a_reading_is_judged_at_its_own_alpha_and_without_our_line_search():
    runs = pd.DataFrame(
        [("ascent, γ = 0.1", 0.5, 0), ("ascent, γ = 0.1", 5, 9), ("ascent, line search", 5, 0)],
        columns=["method", "alpha", "gain"],
    )
    found = optimum.findings({"runs": runs.assign(people=4, shortfall=0)})
    verdicts = {r: optimum.converges(seen).verdict for r, seen in found.evidence.items()}
    assert verdicts.pop(readings.ONE_ALPHA) == SUPPORTED
    assert set(verdicts.values()) == {INCONCLUSIVE}


def test_no_local_method_passes_the_global_optimum_and_alternation_never_stalls(orl):
    runs = optimum.shortfalls(orl, draws=1)
    assert runs.shortfall.min() > -1e-4
    assert runs[runs.method.str.startswith("alternation")].gain.max() < optimum.HIT
    assert runs[runs.method.str.startswith("ascent")].gain.max() > optimum.NEAR


def test_a_comparison_is_judged_and_drawn_without_its_tuned_column(tmp_path):
    kept = [
        replace(each, size=(16, 16), protocol=replace(each.protocol, repeats=1))
        for each in STUDIES["noise"].experiments
        if each.setting["kind"] == "Gaussian noise"
        and each.setting.get("level") in (0.001, 0.1, None)
    ]
    tables = run_study(replace(STUDIES["noise"], experiments=kept), tmp_path, tuned=False)
    assert set(tables["rates"].reading) == {reading.name for reading in PAPER.readings}
    assert len(tables["by_reading"]) == 4 * 6 and not any(tables["verdicts"].tuned_verdict)
    assert (tmp_path / "figure5.png").exists()


@pytest.mark.parametrize(
    ("study", "figure"), [("weight", "figure1"), ("noise", "figure5"), ("optimum", "optimum")]
)
def test_a_format_1_folder_redraws(tmp_path, study, figure):
    shutil.copytree(Path(__file__).parent / "format_1/mmcl1" / study, tmp_path / study)
    draw_study(STUDIES[study], tmp_path / study)
    assert (tmp_path / study / f"{figure}.png").exists()


def test_reconstructed_equations_contradict_nothing():
    record = load_record("mmcl1")
    assert CONTRADICTED not in {*record.by_reading().verdict, *record.verdicts().tuned_verdict}


@pytest.mark.parametrize("study", ["size", "axes"])
def test_figures_2_and_3_both_try_an_alpha_of_one_half(study):
    choices = load_record("mmcl1").table(study, "choices").query("reading == 'α = 0.5'")
    assert set(choices[choices.method.isin([OURS, "MMC"])].candidate) == {"alpha=0.5"}


def test_the_lead_over_lda_l1_in_heavy_gaussian_noise_does_not_need_our_solver():
    rows = load_record("mmcl1").by_reading("noise").set_index(["claim", "reading"])
    claim = "On ORL in heavy Gaussian noise, MMC-L1 beats LDA-L1"
    assert rows.verdict[claim, readings.LITERAL.name] == SUPPORTED
