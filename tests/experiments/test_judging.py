"""Verdicts over the readings, on results built so that the right verdict is known."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pytest

from replicate.display.verdicts import LOOKS, show_verdicts, summary_lines
from replicate.experiments import claims
from replicate.experiments.claims import Claim, Reading, beats, observed
from replicate.experiments.judging import combined, deciding_choice, judge

READINGS = [
    Reading(f"{scaling}/{ties}", {"scaling": scaling, "ties": ties}, shown=number == 1)
    for number, (scaling, ties) in enumerate(product(("unit", "constraint"), ("random", "ranked")))
]
RULE = partial(beats, a="a", b="b")


def results(lead):
    """Six people, on whom a leads b by this much, give or take a point."""
    base, wobble = np.array([60.0, 70, 80, 90, 75, 85]), np.array([1.0, -1, 1, -1, 1, -1])
    tested = {"test_people": np.arange(60_000) % 6, "test_photographs": np.arange(60_000)}
    people = {"a": base + lead + wobble, "b": base}
    rows = [{"method": m, "rate": r.mean(), "person_rates": r} | tested for m, r in people.items()]
    ids = dict.fromkeys(["faces_id", "split_id", "damage_id", "protocol_id", "estimator_id"], "x")
    same = {"database": "d", "setting": "", "split": 0, "candidate": "", "dimension": 1}
    return pd.DataFrame(rows).assign(n_train=5, **same, **ids)


def judged(leads, tuned=None, text="a beats b", **options):
    evidence = dict(zip(READINGS, map(results, leads), strict=True))
    return judge([Claim(text, RULE, RULE, **options)], evidence, tuned)


@pytest.mark.parametrize(
    ("leads", "own_data", "verdict"),
    [
        ((5, 5, 4, 9), False, "supported"),
        ((5, 5, 5, 0), False, "depends on a reading"),
        ((-5, -5, -5, 5), True, "depends on a reading"),
        ((0, 0, 0, 0), True, "inconclusive"),
        ((-5, -5, -5, 0), True, "inconclusive"),
        ((-5, -5, -5, -9), True, "contradicted"),
        ((-5, -5, -5, -9), False, "not reproduced on our copy"),
    ],
)
def test_the_verdict_over_the_readings(leads, own_data, verdict):
    tables = judged(leads, own_data=own_data)
    [row] = tables["verdicts"].itertuples()
    assert row.verdict == verdict
    assert (row.ours, row.least, row.most) == pytest.approx((leads[1], min(leads), max(leads)))
    assert bool(row.depends_on) == (verdict == claims.DEPENDS)
    each = tables["by_reading"]
    assert list(each)[:6] == ["number", "reading", "verdict", "ours", "low", "high"]
    assert each.reading.tolist() == [reading.name for reading in READINGS]
    assert each.ours.tolist() == pytest.approx(leads)
    assert own_data or claims.CONTRADICTED not in set(each.verdict)


def test_a_printed_number_that_is_missed_is_never_a_contradiction():
    assert combined([claims.CONTRADICTED, claims.NOT_REPRODUCED]) == claims.NOT_REPRODUCED


@pytest.mark.parametrize(
    ("holds", "expected"),
    [
        ((1, 1, 0, 0), ("scaling", "“unit/random” and “unit/ranked” (unit)")),
        ((0, 1, 0, 1), ("ties", "“unit/ranked” and “constraint/ranked” (ranked)")),
        ((0, 0, 0, 1), ("scaling and ties", "“constraint/ranked”")),
        ((1, 0, 0, 1), ("scaling and ties", "“unit/random” and “constraint/ranked”")),
    ],
)
def test_the_choice_that_decides(holds, expected):
    assert deciding_choice(dict(zip(READINGS, map(bool, holds), strict=True))) == expected


def test_choices_that_change_together_are_both_named():
    assert deciding_choice({READINGS[0]: True, READINGS[3]: False})[0] == "scaling and ties"


def test_a_choice_that_cannot_touch_a_claim_is_not_named():
    assert deciding_choice({READINGS[0]: True, READINGS[3]: False}, ["ties"])[0] == "scaling"


def test_a_choice_that_differs_in_every_reading_is_not_blamed_for_what_another_does():
    settled = [("raw", "eigh"), ("raw", "inverse"), ("unit", "seeded")]
    readings = [Reading(how, {"pixels": scale, "solver": how}) for scale, how in settled]
    assert deciding_choice({r: r.name != "seeded" for r in readings})[0] == "pixels and solver"
    assert deciding_choice({r: r.name != "inverse" for r in readings})[0] == "solver"


def test_the_tuned_verdict_stands_apart_and_can_be_skipped():
    [row] = judged((5, 5, 5, 5), results(-5))["verdicts"].itertuples()
    assert (row.verdict, row.tuned_verdict) == ("supported", "not reproduced on our copy")
    assert judged((5, 5, 5, 5))["verdicts"].tuned_verdict.tolist() == [""]


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ([Reading(str(i), {"k": str(i)}, i == 0) for i in range(7)], "1 to 6"),
        ([READINGS[1], Reading("other", {"scaling": "unit"})], "same choices"),
        (READINGS[2:], "must be shown"),
    ],
)
def test_faulty_readings_are_refused(readings, message):
    with pytest.raises(ValueError, match=message):
        judge([Claim("c", lambda _: observed(True, ""))], dict.fromkeys(readings))


def test_a_verdict_shows_with_its_reason_and_its_words_stay_text():
    verdicts = judged((5, 4, 0, -3), text="<b>a</b> beats b")["verdicts"].assign(study="table1")
    shown = show_verdicts(verdicts)
    assert "<b>" not in shown.html and "&lt;b&gt;a" in shown.html
    for form in shown.html, " ".join(repr(shown).split()):
        assert "the scaling: holds with “unit/random” and “unit/ranked” (unit)" in form
        assert "Under “unit/ranked”: 4.00 [" in form and "-3.00 to 5.00" in form
    assert "(study: table1)" in repr(shown)
    assert summary_lines(verdicts) == "  ◐ <b>a</b> beats b: depends on the scaling"


def test_the_five_verdicts_look_different():
    names = claims.SUPPORTED, claims.DEPENDS, claims.INCONCLUSIVE, claims.NOT_REPRODUCED
    assert list(LOOKS) == [*names, claims.CONTRADICTED]
    assert len({look.mark for look in LOOKS.values()}) == 5
    assert len({look.paper for look in LOOKS.values()}) == 5
