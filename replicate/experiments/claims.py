"""Readings of a paper, its claims, and the rules that judge a claim under one reading."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from replicate.checks import Array
from replicate.experiments.intervals import (
    Interval,
    SampleSize,
    mean_interval,
    person_rates,
    proportion_interval,
    sample_size,
)

SUPPORTED, DEPENDS, CONTRADICTED = "supported", "depends on a reading", "contradicted"
INCONCLUSIVE, NOT_REPRODUCED = "inconclusive", "not reproduced on our copy"
CLOSE = 2.0  # percentage points
NO_INTERVAL = Interval(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Judgement:
    """A verdict, the measurement behind it, a sentence on it, and what the interval rests on."""

    verdict: str
    interval: Interval = NO_INTERVAL
    note: str = ""
    people: dict[str, Array] = field(default_factory=dict)  # each method's person rates
    size: SampleSize | None = None
    measure: str = ""  # what the interval is of: a "rate" or a "lead"

    def on_our_copy(self) -> "Judgement":
        """Soften a contradiction that different data or a reconstructed equation could explain."""
        return replace(self, verdict=NOT_REPRODUCED) if self.verdict == CONTRADICTED else self


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to settle every choice that a paper leaves open, or that our text of it has lost."""

    name: str
    #: Each choice and how it is settled, in words that fit "depends on the ...".
    #: For example, {"scaling": "unit length"}.
    choices: Mapping[str, str]
    shown: bool = False  # in the lesson's tables, as the one under which most claims hold


@dataclass(frozen=True)
class Claim:
    """A paper's claim, and the rule that judges it on the evidence under any one reading."""

    text: str  # stands alone, so it names its database
    rule: Callable[[Any], Judgement]
    tuned: Callable[[Any], Judgement] | None = None  # the rule after tuning, if there is a choice
    paper: float | None = None  # the value that the paper prints
    own_data: bool = False  # we have the paper's data and equations, so it can be contradicted
    central: bool = False  # the paper's abstract or conclusion rests on it
    figure: str = ""  # the study's figure that shows it, if any
    table: str = ""  # and the table that holds its numbers
    ignores: Sequence[str] = ()  # the readings' choices that cannot touch it


def _measured(results: pd.DataFrame, a: str, b: str | None) -> Judgement:
    """a's lead over b, or with no b its rate, still without a verdict."""
    people = person_rates(results, a) if b is None else person_rates(results, a, b)
    size = sample_size(results, a)
    if b is None:
        return Judgement("", proportion_interval(people[a], size), "", people, size, "rate")
    return Judgement("", mean_interval(people[a] - people[b], size), "", people, size, "lead")


def beats(results: pd.DataFrame, a: str, b: str) -> Judgement:
    """Supported if the interval of a's lead is above zero, contradicted if it is below."""
    measured = _measured(results, a, b)
    lead = measured.interval
    verdict = SUPPORTED if lead.low > 0 else CONTRADICTED if lead.high < 0 else INCONCLUSIVE
    return replace(measured, verdict=verdict)


def close(results: pd.DataFrame, a: str, b: str) -> Judgement:
    """Supported if the two are within 2 points, contradicted if the whole interval is beyond."""
    measured = _measured(results, a, b)
    lead = measured.interval
    apart = CONTRADICTED if max(lead.low, -lead.high) > CLOSE else INCONCLUSIVE
    return replace(measured, verdict=SUPPORTED if abs(lead.estimate) <= CLOSE else apart)


def matches(results: pd.DataFrame, a: str, printed: float, over: str | None = None) -> Judgement:
    """Supported if a's rate, or its lead ``over`` a rival, is within 2 points of the paper's."""
    measured = _measured(results, a, over)
    near = abs(measured.interval.estimate - printed) <= CLOSE
    return replace(measured, verdict=SUPPORTED if near else NOT_REPRODUCED)


def best(results: pd.DataFrame, a: str, rivals: Sequence[str] | None = None) -> Judgement:
    """Supported if a beats every rival, on average over the settings.

    The rivals are by default all other methods. The interval is that of the lead which decides.
    """
    rivals = rivals or [name for name in results.method.unique() if name != a]
    duels = {rival: beats(results, a, rival) for rival in rivals}
    order = [CONTRADICTED, INCONCLUSIVE, SUPPORTED]
    worst = min(duels, key=lambda r: (order.index(duels[r].verdict), duels[r].interval.estimate))
    note = f"Lead over {worst}."
    means = results.pivot_table("rate", "setting", "method").round(9)
    if len(means) > 1:
        won = (means[a] > means[list(rivals)].max(axis=1)).sum()
        note += f" Highest at {won} of {len(means)} settings."
    return replace(duels[worst], note=note, people=person_rates(results, a, *rivals))


def observed(holds: bool | np.bool_, seen: str) -> Judgement:
    """For the shape of a curve: a computed condition, and a sentence that says what is seen."""
    return Judgement(SUPPORTED if holds else CONTRADICTED, note=seen)


def shown_rows(table: pd.DataFrame, readings: Sequence[Reading]) -> pd.DataFrame:
    """A table's rows under the reading that is shown; or all of it, if it has only one."""
    if "reading" not in table:
        return table
    return table[table.reading.isin([reading.name for reading in readings if reading.shown])]
