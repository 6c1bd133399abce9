"""A claim's verdict, from its judgement under every reading of the paper."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import pandas as pd

from replicate.experiments.claims import (
    CONTRADICTED,
    DEPENDS,
    INCONCLUSIVE,
    NOT_REPRODUCED,
    SUPPORTED,
    Claim,
    Judgement,
    Reading,
)

MOST_READINGS = 6  # with more, some reading would support anything


def judge(
    claims: Sequence[Claim], evidence: Mapping[Reading, Any], tuned: Any = None
) -> dict[str, pd.DataFrame]:
    """The tables ``verdicts``, ``by_reading``, and the ``people`` rates behind their intervals.

    ``evidence`` is what the claims' rules are given under each reading, and ``tuned`` the same
    with every choice made on training data.
    """
    if not claims:
        return {}
    shown = _shown(list(evidence))
    verdicts, by_reading, people = [], [], []
    for number, claim in enumerate(claims, 1):
        judged = {r: _softened(claim.rule(seen), claim) for r, seen in evidence.items()}
        honest = Judgement("")
        if claim.tuned and tuned is not None:
            honest = _softened(claim.tuned(tuned), claim)
        for reading, each in judged.items():
            by_reading.append({"number": number, "reading": reading.name} | _columns(each))
            people += _people(each, number=number, reading=reading.name, tuned=False)
        people += _people(honest, number=number, reading="", tuned=True)

        verdict = combined([each.verdict for each in judged.values()])
        holds = {reading: each.verdict == SUPPORTED for reading, each in judged.items()}
        choice, values = deciding_choice(holds, claim.ignores) if verdict == DEPENDS else ("", "")
        estimates = pd.Series([each.interval.estimate for each in judged.values()], dtype=float)
        row: dict[str, Any] = {"number": number, "claim": claim.text, "paper": claim.paper}
        row |= _columns(judged[shown]) | {"verdict": verdict, "reading": shown.name}
        row |= {"depends_on": choice, "holds_with": values}
        row |= {"least": estimates.min(), "most": estimates.max()}
        row |= {"measure": judged[shown].measure, "central": claim.central}
        row |= {"figure": claim.figure, "table": claim.table}
        verdicts.append(row | _columns(honest, "tuned_"))
    tables = {"verdicts": verdicts, "by_reading": by_reading, "people": people}
    return {name: pd.DataFrame(rows) for name, rows in tables.items() if rows}


def combined(verdicts: Sequence[str]) -> str:
    """A claim's verdict, given its verdict under each reading."""
    if SUPPORTED in verdicts:
        return SUPPORTED if set(verdicts) == {SUPPORTED} else DEPENDS
    if INCONCLUSIVE in verdicts:
        return INCONCLUSIVE
    return CONTRADICTED if set(verdicts) == {CONTRADICTED} else NOT_REPRODUCED


def deciding_choice(holds: Mapping[Reading, bool], ignores: Sequence[str] = ()) -> tuple[str, str]:
    """The fewest choices that tell where a claim holds, and the readings under which it does.

    Telling them apart is not enough: a choice that differs in every reading always does. Two
    readings must also disagree while differing in nothing else. Rival answers are joined by "or".
    """
    names = [name for name in next(iter(holds)).choices if name not in ignores]
    passing = [reading for reading in holds if holds[reading]]
    differences = [
        {name for name in names if a.choices[name] != b.choices[name]}
        for a, b in product(passing, holds.keys() - passing)
    ]
    for size in range(1, len(names) + 1):
        enough = [
            choices
            for choices in combinations(names, size)
            if all(differing.intersection(choices) for differing in differences)
            and any(differing.issubset(choices) for differing in differences)
        ]
        if enough:
            where = _listed([f"“{reading.name}”" for reading in passing])
            values = {reading.choices[name] for reading in passing for name in enough[0]}
            where += f" ({values.pop()})" if len(values) == 1 else ""
            return ", or the ".join(map(_listed, enough)), where
    raise ValueError("Two readings make the same choices, and yet their verdicts differ.")


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _shown(readings: Sequence[Reading]) -> Reading:
    if not 1 <= len(readings) <= MOST_READINGS:
        raise ValueError(f"Give evidence under 1 to {MOST_READINGS} readings, not {len(readings)}.")
    if len({tuple(reading.choices) for reading in readings}) > 1:
        raise ValueError("Every reading must settle the same choices.")
    shown = [reading for reading in readings if reading.shown]
    if len(shown) != 1:
        raise ValueError(f"Exactly one reading must be shown, not {len(shown)}.")
    return shown[0]


def _softened(judged: Judgement, claim: Claim) -> Judgement:
    return judged if claim.own_data else judged.on_our_copy()


def _columns(judged: Judgement, prefix: str = "") -> dict[str, Any]:
    names, values = ("verdict", "ours", "low", "high"), (judged.verdict, *judged.interval)
    row = dict(zip(names, values, strict=True)) | {"note": judged.note}
    return {prefix + name: value for name, value in row.items()}


def _people(judged: Judgement, **head: Any) -> list[dict[str, Any]]:
    size = judged.size._asdict() if judged.size else {}
    return [
        head | {"method": method} | size | {f"person_{i}": r for i, r in enumerate(rates, 1)}
        for method, rates in judged.people.items()
    ]
