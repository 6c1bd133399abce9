"""The MMC-L1 paper's claims, and the tables of each of its figures under every reading.

The equations are our reconstruction, so no claim is on ``own_data``.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from replicate.experiments.claims import (
    CLOSE,
    INCONCLUSIVE,
    Claim,
    Judgement,
    Reading,
    beats,
    best,
    close,
    observed,
)
from replicate.experiments.mmcl1.methods import ALPHAS, AXES, NAMES, OURS
from replicate.experiments.mmcl1.readings import (
    ALL_AXES,
    BASE,
    NOT_IN_FIGURE_1,
    ONLY_IN_FIGURE_1,
    OTHER,
    RAW,
    READINGS,
    UNIT_LENGTH,
    best_candidate,
    figure1_axes,
    fits,
    shared,
    under,
)
from replicate.experiments.selection import choose, summarise, tuned_choice
from replicate.experiments.study import Findings, Tables

TUNED = "tuned"
Rule = Callable[[pd.DataFrame], Judgement]
leads_all = partial(best, a=OURS)


def moves(change: float, seen: str) -> Judgement:
    """A curve's move in the direction claimed. One of under 2 points either way settles nothing."""
    seen += f" The condition is a move of over {CLOSE:g} points."
    if abs(change) <= CLOSE:
        return Judgement(INCONCLUSIVE, note=seen)
    return observed(change > 0, seen)


def mmc_rises(rows: pd.DataFrame) -> Judgement:
    """MMC's rate at the largest α, against that at the smallest."""
    curve = _curves(rows, "alpha")["MMC"]
    return moves(curve.iloc[-1] - curve.iloc[0], _outline(curve))


def arches(rows: pd.DataFrame) -> Judgement:
    """MMC-L1's peak, against the higher end of its curve."""
    curve = _curves(rows, "alpha")[OURS]
    return moves(curve.max() - max(curve.iloc[0], curve.iloc[-1]), _outline(curve))


def all_rise(rows: pd.DataFrame) -> Judgement:
    """The least gain of any method under any classifier, from the first axis to the last."""
    lines = [column for column in ("classifier", "method") if column in rows]
    curves = rows.pivot_table("rate", "dimension", lines)
    rise = curves.iloc[-1] - curves.iloc[0]
    return moves(rise.min(), f"From the first axis to the last, rates gain {_span(rise)}.")


def all_level_off(rows: pd.DataFrame) -> Judgement:
    """Each curve's slope over its last five axes, as a share of its mean slope."""
    curves = _curves(rows, "dimension")
    rise, late = curves.iloc[-1] - curves.iloc[0], curves.iloc[-1] - curves.iloc[-6]
    seen = (
        f"Rates gain {_span(rise)} in all, and {_span(late)} over the last five axes. "
        f"The condition is over {CLOSE:g} in all, and at most {CLOSE:g} at the end."
    )
    if rise.min() <= CLOSE or late.abs().max() <= CLOSE:
        return observed(rise.min() > CLOSE, seen)
    slowing = (late / 5 < rise / (len(curves) - 1)).all()  # so they may level off further on
    return Judgement(INCONCLUSIVE, note=seen) if slowing else observed(False, seen)


def all_fall(rows: pd.DataFrame) -> Judgement:
    """The least loss of any method, from the smallest block to the largest."""
    curves = _curves(rows, "percent")
    fall = curves.iloc[0] - curves.iloc[-1]
    return moves(fall.min(), f"From the smallest block to the largest, rates lose {_span(fall)}.")


def best_with_svm(rows: pd.DataFrame) -> Judgement:
    """MMC-L1 under the SVM, against itself under the other classifiers."""
    own = _along(rows[rows.method == OURS], "dimension")
    return best(own.assign(method=own.classifier), "SVM")


def _curves(rows: pd.DataFrame, x: str) -> pd.DataFrame:
    return rows.pivot_table("rate", x, "method")


def _span(values: pd.Series) -> str:
    return f"{values.min():.1f} to {values.max():.1f} points"


def _outline(curve: pd.Series) -> str:
    peak = f"{curve.max():.1f}% at its peak (α = {curve.idxmax():g})"
    return f"{curve.iloc[0]:.1f}% at first, {peak}, {curve.iloc[-1]:.1f}% at α = 10."


def _along(results: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Make each value of these columns a setting."""
    return results.assign(setting=results[list(columns)].astype(str).agg(", ".join, axis=1))


def _claim(figure: int, text: str, rule: Rule, where: str = "", **options: Any) -> Claim:
    """A claim about a figure, judged on the rows that the query ``where`` picks."""

    def judged(rows: pd.DataFrame) -> Judgement:
        return rule(rows.query(where) if where else rows)

    options.setdefault("tuned", judged)
    options["ignores"] = NOT_IN_FIGURE_1 if figure == 1 else ONLY_IN_FIGURE_1
    return Claim(text, judged, figure=f"figure{figure}", table="rates", **options)


def _compared(
    claims: Sequence[Claim], results: Tables, by: list[str], others: Tables | None = None
) -> Findings:
    """A comparison under each reading and tuned; and, outside the verdicts, under other choices."""
    results = {name: _along(rows, *by) for name, rows in results.items()}
    evidence = {reading: under(results, reading) for reading in READINGS}
    chosen = {reading.name: rows for reading, rows in evidence.items()}
    tunable = results.get("validated", results[RAW])
    tuned = tuned_choice(tunable[tunable.validation.notna()] if "validation" in tunable else None)
    if tuned is not None:
        chosen[TUNED] = tuned
    rates = pd.concat(summarise(rows, *by).assign(reading=name) for name, rows in chosen.items())
    choices = pd.concat(
        rows.groupby(["method", "candidate"]).size().reset_index(name="times").assign(reading=name)
        for name, rows in chosen.items()
    )
    means = pd.DataFrame({name: r.groupby("method").rate.mean() for name, r in chosen.items()})
    tables = {"means": means.T[NAMES].reset_index(names="reading"), "rates": rates}
    tables["choices"] = choices[choices.candidate != ""]
    others = {name: shared(_along(rows, *by)) for name, rows in (others or {}).items()}
    if ALL_AXES in results:
        others[ALL_AXES] = shared(results[ALL_AXES])
    tables["other_choices"] = _other_choices(claims, fits(results, BASE), others)
    return Findings(tables, claims, evidence, tuned)


def _other_choices(claims: Sequence[Claim], rows: pd.DataFrame, others: Tables) -> pd.DataFrame:
    """Each claim with our solver at every shared α, with MMC at its own, and on ``others``."""
    tried = {f"α = {a:g}": shared(rows, a) for a in rows[rows.method == OURS].alpha.unique()}
    mmc = best_candidate(rows[(rows.method == "MMC") & rows.alpha.isin(ALPHAS)])
    tried["each its own α"] = pd.concat([shared(rows).query("method != 'MMC'"), mmc])
    return _judged(claims, tried | others)


def _judged(claims: Sequence[Claim], tried: Tables) -> pd.DataFrame:
    """Each claim under each of these choices, outside the verdicts."""
    table = []
    for number, claim in enumerate(claims, 1):
        for name, chosen in tried.items():
            judged = claim.rule(chosen).on_our_copy()
            table.append((number, name, judged.verdict, *judged.interval))
    return pd.DataFrame(table, columns=["number", "choice", "verdict", "ours", "low", "high"])


def weight(results: Tables) -> Findings:
    """Figure 1. The ascent takes its best step size at each α."""

    def on_axes(count: int) -> Tables:
        return {name: rows[rows.dimension == count] for name, rows in results.items()}

    def by_alpha(reading: Reading, count: int) -> pd.DataFrame:
        return choose(_along(fits(on_axes(count), reading), "alpha"), "test")

    evidence = {r: by_alpha(r, figure1_axes(r)) for r in READINGS}
    higher = "On AR, MMC-L1 is above MMC for α below 10"
    claims = [
        _claim(1, "On AR, MMC's rate rises with α", mmc_rises, tuned=None),
        _claim(1, "On AR, MMC-L1's rate rises with α, then falls", arches, tuned=None),
        _claim(1, higher, leads_all, "alpha < 10", tuned=leads_all),
    ]
    rates = [summarise(rows, "alpha").assign(reading=r.name) for r, rows in evidence.items()]
    climbed = on_axes(AXES)[RAW].dropna(subset="gamma")
    tables = {"rates": pd.concat(rates), "steps": climbed[["alpha", "gamma", "rate"]]}
    others = {
        f"{r.choices['scaling']}, {count} axes": by_alpha(r, count)
        for r in (BASE, UNIT_LENGTH)
        for count in range(5, AXES + 1, 5)
    }
    tables["other_choices"] = _judged(claims, others)
    return Findings(tables, claims, evidence, tuned_choice(on_axes(AXES).get("validated")))


def training_size(results: Tables) -> Findings:
    """Figure 2."""
    results = {name: rows[rows.dimension == AXES] for name, rows in results.items()}
    claim = _claim(2, "On AR, MMC-L1 is best at every training size", leads_all, central=True)
    return _compared([claim], results, ["n_train"])


def axes(results: Tables) -> Findings:
    """Figure 3."""
    claims = [
        _claim(3, "On AR, every rate rises with the axes, and levels off", all_level_off),
        _claim(3, "On AR, MMC-L1 is best at every number of axes", leads_all),
    ]
    return _compared(claims, results, ["dimension"])


def noise(results: Tables) -> Findings:
    """Figure 5. Light noise is the three lowest levels, and heavy noise the two highest."""
    near, above = partial(close, a=OURS, b="LDA-L1"), partial(beats, a=OURS, b="LDA-L1")
    above_rest = partial(best, a=OURS, rivals=["MMC", "LDA", "PCA-L1", "PCA"])
    claims = []
    for kind in results[RAW].kind.unique():
        every = f"kind == '{kind}'"
        light, heavy = f"{every} and level <= 0.001", f"{every} and level >= 0.05"
        rest = f"On ORL, MMC-L1 beats MMC, LDA and both PCAs at every level of {kind}"
        claims += [
            _claim(5, f"On ORL in light {kind}, MMC-L1 is close to LDA-L1", near, light),
            _claim(5, f"On ORL in heavy {kind}, MMC-L1 beats LDA-L1", above, heavy),
            _claim(5, rest, above_rest, every),
            _claim(5, f"On ORL in heavy {kind}, MMC-L1 is best", leads_all, heavy, central=True),
        ]
    tests = results[OTHER]
    noisy = {name: rows[rows.condition == "noisy"] for name, rows in results.items()}
    noisy[OTHER] = tests.assign(level=tests.condition.astype(float))
    clean_tests = {"noise in training only": fits(results, BASE).query("condition == 'clean'")}
    return _compared(claims, noisy, ["kind", "level"], clean_tests)


def blocks(results: Tables) -> Findings:
    """Figure 7."""
    claims = []
    for kind in results[RAW].kind.unique():
        where, lead = (
            f"kind == '{kind}'",
            f"On Yale B, MMC-L1 is best with {kind} blocks of any size",
        )
        claims += [
            _claim(7, f"On Yale B, every rate falls as {kind} blocks grow", all_fall, where),
            _claim(7, lead, leads_all, where, central=True),
        ]
    other = pd.concat([results[RAW].query("kind == 'missing'"), results[OTHER]])
    return _compared(claims, results | {OTHER: other}, ["kind", "percent"])


def classifiers(results: Tables) -> Findings:
    """Figure 8."""
    claims = [_claim(8, "On Yale B, every rate rises with the axes", all_rise)]
    for name in results[RAW].classifier.unique():
        text = f"On Yale B, MMC-L1 is best under the {name}"
        claims.append(_claim(8, text, leads_all, f"classifier == '{name}'"))
    claims.append(_claim(8, "On Yale B, the SVM is MMC-L1's best classifier", best_with_svm))
    return _compared(claims, results, ["classifier", "dimension"])


def demonstration(results: Tables) -> Findings:
    """Rates, and no verdict."""
    return Findings({"rates": summarise(results["rates"], "level")})
