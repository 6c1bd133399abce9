"""The claims that the paper makes of its four tables and their figures."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from replicate.experiments.claims import (
    CLOSE,
    CONTRADICTED,
    INCONCLUSIVE,
    SUPPORTED,
    Claim,
    Judgement,
    best,
    close,
    matches,
)
from replicate.experiments.selection import choose

UNSUPERVISED = ("PCA", "LPP", "SPP", "CRP", "LRRP")
LOW = 20  # our reading of "low dimension"
NEAR = 1.0  # points below its peak, within which a curve has as good as reached it
Rule = Callable[[pd.DataFrame], Judgement]


@dataclass(frozen=True)
class Evidence:
    """Every candidate's results, and whether to choose among them ``on`` "test" or "training"."""

    rows: pd.DataFrame
    on: str = "test"

    @cached_property
    def chosen(self) -> pd.DataFrame:
        """Each method at its best parameters and dimension."""
        return choose(self.rows, self.on)

    @cached_property
    def low(self) -> pd.DataFrame:
        """Each method at its best parameters for the low dimension."""
        return choose(self.rows[self.rows.dimension == LOW], self.on)


def slightly_above(results: pd.DataFrame, a: str, b: str) -> Judgement:
    """Supported if a's lead is above 0 and at most 2; contradicted if none of its interval is."""
    judged = close(results, a, b)
    lead = judged.interval
    missed = CONTRADICTED if lead.high < 0 or lead.low > CLOSE else INCONCLUSIVE
    return replace(judged, verdict=SUPPORTED if 0 < round(lead.estimate, 9) <= CLOSE else missed)


def near_or_above(results: pd.DataFrame, a: str, b: str) -> Judgement:
    """Supported unless a is over 2 points behind b; contradicted if the whole interval is."""
    judged = close(results, a, b)
    return replace(judged, verdict=SUPPORTED) if judged.interval.estimate > CLOSE else judged


def leads_by(results: pd.DataFrame, a: str, rivals: tuple[str, ...], printed: float) -> Judgement:
    """One figure for several rivals is the least lead. Ours may be 2 points less, or any more."""
    leads = [matches(results, a, printed, over=rival) for rival in rivals]
    least = min(leads, key=lambda judged: judged.interval.estimate)
    return replace(least, verdict=SUPPORTED) if least.interval.estimate > printed else least


def peaks_before(seen: Evidence, a: str, rivals: tuple[str, ...]) -> Judgement:
    """Supported if a peaks at fewer dimensions than any rival.

    If it does not, but is within a point of its peak by then, that is inconclusive.
    """
    peaks = seen.chosen.groupby("method").dimension.median()
    rival = str(peaks[list(rivals)].idxmin())
    curve = seen.rows[seen.rows.method == a].groupby(["dimension", "candidate"]).rate.mean()
    short = seen.chosen.rate[seen.chosen.method == a].mean() - curve.loc[: peaks[rival]].max()
    missed = INCONCLUSIVE if short <= NEAR else CONTRADICTED
    note = f"{a} peaks at {peaks[a]:.0f} dimensions and {rival} at {peaks[rival]:.0f}."
    return Judgement(SUPPORTED if peaks[a] < peaks[rival] else missed, note=note)


def _claim(text: str, rule: Rule, low: bool = False, **about: Any) -> Claim:
    def on_evidence(seen: Evidence) -> Judgement:
        return rule(seen.low if low else seen.chosen)

    text = f"At {LOW} dimensions, {text}" if low else text
    table = "curves" if low else "rates"
    return Claim(text, on_evidence, on_evidence, figure="dimension", table=table, **about)


def above(where: str, a: str, *rivals: str, **about: Any) -> Claim:
    """The claim that a beats each of the rivals."""
    names = " and ".join(filter(None, [", ".join(rivals[:-1]), rivals[-1]]))
    return _claim(f"{a} beats {names} on {where}", partial(best, a=a, rivals=rivals), **about)


def _slightly(where: str, a: str, b: str, paper: float | None = None, **about: Any) -> Claim:
    """If the paper prints the lead, that is what ours must match."""
    rule = partial(slightly_above, a=a, b=b)
    if paper is not None:
        rule = partial(matches, a=a, printed=paper, over=b)
    return _claim(f"{a} is slightly above {b} on {where}", rule, paper=paper, **about)


def _prints(where: str, a: str, value: float, over: str | None = None) -> Claim:
    text = f"{a} leads {over} by {value:g} points" if over else f"{a} reaches {value:g}%"
    rule = partial(matches, a=a, printed=value, over=over)
    return _claim(f"{text} on {where}", rule, paper=value)


def _peaks(text: str, a: str, *rivals: str) -> Claim:
    rule = partial(peaks_before, a=a, rivals=rivals)
    return Claim(text, rule, rule, figure="dimension", table="rates")


def _against_lda(where: str) -> list[Claim]:
    """The paper does not give AR's crop, and these turn on it, so each crop has its own."""
    return [
        above(where, "LDA", "LRRP"),
        _claim(f"DLRRP nears or passes LDA on {where}", partial(near_or_above, a="DLRRP", b="LDA")),
        _slightly(where, "DLRRP", "LDA", paper=78.38 - 76.67),
    ]


def _by_copy(where: str) -> list[Claim]:
    """One copy of FERET enters six people twice. These turn on that, so each copy has its own."""
    return [
        above(where, "LRRP", "SPP", "CRP", central=True),
        _slightly(where, "LRRP", "DLRRP"),
        above(where, "LRRP", "LDA"),
    ]


def _by_pose(where: str) -> list[Claim]:
    """The paper does not name PIE's pose. These turn on it, so each of two poses has its own."""
    return [
        _peaks(f"DLRRP peaks at the fewest dimensions on {where}", "DLRRP", "LDA", *UNSUPERVISED),
        above(where, "DLRRP", "PCA", "SPP", "CRP", "LRRP", low=True),
    ]


LOOSE_AR = _against_lda("loosely cropped AR")
AR = [
    above("AR", "LRRP", "SPP", "CRP", central=True),
    above("AR", "DLRRP", "LRRP", central=True),
    *_against_lda("tightly cropped AR"),
    _prints("AR", "DLRRP", 78.38),
    _prints("AR", "LDA", 76.67),
    _peaks("LDA peaks at fewer dimensions than DLRRP on AR", "LDA", "DLRRP"),
]
# Our Yale B should be the paper's. But its DLRRP is not ours: we chose the clustering algorithm.
YALE_B = [
    above("Yale B", "LRRP", "SPP", "CRP", central=True, own_data=True),
    above("Yale B", "DLRRP", "LRRP", central=True),
    _slightly("Yale B", "LDA", "LRRP", own_data=True),
    _slightly("Yale B", "DLRRP", "LDA"),
    above("Yale B", "LRRP", "SPP", "CRP", low=True, own_data=True),
    above("Yale B", "DLRRP", "LRRP", low=True),
    above("Yale B", "DLRRP", "LDA", low=True),
]
DISTINCT_FERET = _by_copy("FERET without repeats")
FERET = [
    *_by_copy("FERET with repeats"),
    _claim(
        "LRRP leads SPP and CRP by 12 points or more on FERET",
        partial(leads_by, a="LRRP", rivals=("SPP", "CRP"), printed=12),
        paper=12,
    ),
    *(above("FERET", "LRRP", rival) for rival in ("PCA", "LPP")),
]
PIE = [
    above("PIE", "LRRP", "SPP", "CRP"),
    above("PIE", "DLRRP", "LRRP", central=True),
    _prints("PIE", "DLRRP", 3.78, over="LRRP"),
    *_by_pose("PIE's pose C09"),
]
FRONTAL_PIE = _by_pose("PIE's frontal pose")
