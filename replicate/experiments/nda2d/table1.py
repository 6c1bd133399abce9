"""The paper's one experiment: eight training images a person on ORL, 20 × 20 features."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer

from replicate.display import colour, panels
from replicate.display.plots import RATE
from replicate.experiments.claims import Claim, Judgement, beats, best, close, matches, shown_rows
from replicate.experiments.evaluation import Sweep
from replicate.experiments.nda2d.readings import (
    READINGS,
    SCALING,
    STANDARDISED,
    rows_under,
    standardised,
)
from replicate.experiments.nda2d.swept import SweptFisherfaces, SweptNDA2D
from replicate.experiments.protocol import Protocol
from replicate.experiments.scoring import CLASSIFIERS
from replicate.experiments.selection import summarise, tuned_choice
from replicate.experiments.splits import RandomSplit
from replicate.experiments.study import Experiment, Findings, Study, Tables
from replicate.methods.classic import Fisherfaces
from replicate.methods.two_sided import LDA2D, MPCA, NDA2D
from replicate.solvers.eigen import SCALINGS

PROTOCOL = Protocol(RandomSplit(8), repeats=50, unit_length=False)
METHODS = {
    "2DNDA": NDA2D(20),
    "2DLDA": LDA2D(20),
    "MPCA": MPCA(20),
    "Fisherfaces": Fisherfaces(),
    "Pixels": FunctionTransformer(),
}
RIVALS = ("2DLDA", "MPCA")
ROUNDS = {f"{n} rounds": SweptNDA2D(20, n_iter=n) for n in (3, 20)}
GRID = Sweep(SweptNDA2D(20, scaling="constraint"), k1=[1, 2, 4, 7], k2=[1, 2, 7], alpha=[2, 16])
# Sixteen candidates each.
TUNED = {
    "2DNDA": Sweep(SweptNDA2D(), n_components=[6, 10, 14, 20], k1=[2, 6], scaling=SCALINGS),
    "2DLDA": Sweep(LDA2D(), n_components=range(6, 21, 2), scaling=SCALINGS),
    "MPCA": Sweep(MPCA(), n_components=range(5, 21)),
    "Fisherfaces": Sweep(
        SweptFisherfaces(), pca_components=[40, 50, 60, 80, 100, 140, 200, 280], scaling=SCALINGS
    ),
    "Pixels": FunctionTransformer(),
}
#: The eight runs that the paper prints.
PRINTED = pd.DataFrame(
    {
        "2DNDA": [96.25, 96.25, 98.75, 97.50, 93.75, 98.75, 96.25, 95.00],
        "2DLDA": [96.25, 95.00, 96.25, 95.00, 93.75, 97.50, 95.00, 92.50],
        "MPCA": [96.25, 96.25, 95.00, 93.75, 93.75, 95.00, 93.75, 93.75],
    }
)


def with_parameters(methods: dict[str, Any], **parameters: Any) -> dict[str, Any]:
    """Copies of the methods, each with those of these parameters that it has."""
    copies = {name: clone(method) for name, method in methods.items()}
    for method in copies.values():
        method.set_params(**{k: v for k, v in parameters.items() if k in method.get_params()})
    return copies


def _experiment(
    scaling: str, methods: dict[str, Any], protocol: Protocol, **setting: str
) -> Experiment:
    methods = with_parameters(methods, scaling=scaling)
    setting["scaling"] = SCALING[scaling]
    return Experiment("paper", "orl32", methods, protocol, setting=setting)


def _claim(text: str, rule: Any, paper: float | None = None, central: bool = False) -> Claim:
    return Claim(text, rule, rule, paper, central=central, figure="readings", table="rates")


def _lead(a: str, b: str) -> float:
    return float((PRINTED[a] - PRINTED[b]).mean())


def _few_rounds(results: pd.DataFrame) -> Judgement:
    return replace(close(results, *ROUNDS), note="The rate after 3 rounds, less that after 20.")


CLAIMS = [
    *(
        _claim(f"{name} reaches its printed rate on ORL", partial(matches, a=name, printed=r), r)
        for name, r in zip(PRINTED.columns, PRINTED.mean(), strict=True)
    ),
    *(
        _claim(f"2DNDA beats {b} on ORL", partial(beats, a="2DNDA", b=b), _lead("2DNDA", b), True)
        for b in RIVALS
    ),
    _claim(
        "2DNDA is the best of the three on ORL", partial(best, a="2DNDA", rivals=RIVALS), None, True
    ),
    _claim("2DLDA and MPCA are close on ORL", partial(close, a="2DLDA", b="MPCA"), _lead(*RIVALS)),
    _claim(
        "2DNDA beats ordinary LDA (Fisherfaces) on ORL",
        partial(beats, a="2DNDA", b="Fisherfaces"),
        central=True,
    ),
    Claim("A few rounds of 2DNDA suffice on ORL", _few_rounds, table="rates"),
]


def _runs(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each split, and a column for each method."""
    return results.pivot_table("rate", "split", "method")[list(METHODS)].reset_index()


def _summarise(results: Tables) -> Findings:
    evidence = {reading: rows_under(reading, results) for reading in READINGS}
    named = {reading.name: rows for reading, rows in evidence.items()}
    tuned = tuned_choice(results.get("tuned"))
    if tuned is not None:
        named["tuned"] = tuned
    rates = pd.concat(summarise(rows).assign(reading=name) for name, rows in named.items())
    runs = pd.concat(_runs(rows).assign(reading=name) for name, rows in named.items())
    tables = {"rates": rates.assign(paper=rates.method.map(PRINTED.mean())), "runs": runs}
    return Findings(tables, CLAIMS, evidence, tuned)


def _draw_runs(ax: Any, runs: pd.DataFrame, printed: pd.DataFrame | None, label: str) -> None:
    """Bubbles whose areas count the runs at each value, and a bar at their mean."""
    for x, name in enumerate(runs):
        sides: list[tuple[pd.Series, float, str]] = [(runs[name], 0.0, colour(str(name)))]
        if printed is not None and name in printed:
            sides = [(runs[name], -0.2, colour(str(name))), (printed[name], 0.2, "none")]
        for values, shift, fill in sides:
            at, counts = np.unique(values.round(6), return_counts=True)
            area, edge = 500 * counts / len(values), colour(str(name))
            ax.scatter(np.full(len(at), x + shift), at, area, facecolor=fill, edgecolor=edge)
            ax.hlines(values.mean(), x + shift - 0.18, x + shift + 0.18, "black", linewidth=1.5)
    ax.set(xticks=range(runs.shape[1]), xticklabels=list(runs), ylabel=label)
    ax.set_xlim(-0.6, runs.shape[1] - 0.4)
    ax.margins(y=0.08)
    ax.grid(axis="y")


def _draw(tables: Tables) -> dict[str, Any]:
    runs = shown_rows(tables["runs"], READINGS)
    reading = f"\nunder the reading “{runs.reading.iloc[0]}”" if "reading" in runs else ""
    runs = runs[[*PRINTED, "Pixels"]]
    leads = [t[["2DLDA", "MPCA"]].rsub(t["2DNDA"], axis=0) for t in (runs, PRINTED)]
    ours, printed = (lead["2DLDA"].mean() for lead in leads)
    title = f"Table 1: 2DNDA less 2DLDA is {printed:+z.2f} points in the paper, {ours:+z.2f} here"
    figure, (left, right) = panels(2, title=title + reading, height=3.8, width_ratios=[2, 1])
    _draw_runs(left, runs, PRINTED, RATE)
    _draw_runs(right, leads[0], leads[1], "2DNDA's lead (points)")
    left.set_title(f"Filled: our {len(runs)} splits. Hollow: the paper's 8. Bar: mean")
    right.set_title("The lead in each run")
    right.axhline(0, color="black", linewidth=0.6)
    if "reading" not in tables["rates"]:  # format 1 has one reading
        return {"table1": figure}
    return {"table1": figure, "readings": _draw_readings(tables["rates"])}


def _draw_readings(rates: pd.DataFrame) -> Any:
    """Each method's mean rate under each reading, below the paper's."""
    means = rates.pivot_table("rate", "reading", "method", sort=False)
    means = pd.concat([PRINTED.mean().to_frame("the paper").T, means])
    title = "Which method is ahead depends on the reading"
    figure, ax = panels(title=title, width=8, height=3.8, fit=True)
    floor = 80  # a rate below it is written at the edge, so that the others can be told apart
    for shift, name, marker in zip(np.linspace(-0.24, 0.24, 4), METHODS, "os^D", strict=False):
        heights = np.arange(len(means)) + shift
        ax.plot(means[name], heights, marker, color=colour(name), label=name, markersize=6)
        for height, rate in zip(heights, means[name], strict=True):
            if rate < floor:
                ax.text(floor, height, f" ← {rate:.1f}", color=colour(name), va="center")
    ax.set_yticks(range(len(means)), means.index)
    ax.set(xlim=(floor, 100), ylim=(len(means) - 0.5, -0.5), xlabel=f"mean {RATE}")
    ax.hlines(np.arange(len(means) - 1) + 0.5, floor, 100, "#E6E6E6", linewidth=0.8)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _draw_demo(tables: Tables) -> dict[str, Any]:
    figure, ax = panels(title="Demonstration on built-in ORL, which is not aligned")
    _draw_runs(ax, tables["runs"].drop(columns="split"), None, RATE)
    ax.set_title("Area: the share of splits at that rate. Bar: mean")
    return {"rates": figure}


_NEIGHBOUR = {"classifier": CLASSIFIERS[0]}
STUDY = Study(
    "table1",
    "Table 1: rates on ORL",
    [
        _experiment("unit", METHODS | ROUNDS, replace(PROTOCOL, classifiers=CLASSIFIERS)),
        _experiment("unit", standardised(METHODS | ROUNDS), PROTOCOL, classifier=STANDARDISED),
        _experiment("constraint", METHODS | ROUNDS, PROTOCOL, **_NEIGHBOUR),
        Experiment("grid", "orl32", {"2DNDA": GRID}, PROTOCOL, setting=_NEIGHBOUR),
        Experiment("tuned", "orl32", TUNED, replace(PROTOCOL, validation_folds=3), for_tuning=True),
    ],
    _summarise,
    _draw,
)
DEMO = Study(
    "demo",
    "Demonstration: Table 1's protocol on built-in ORL, which is not aligned as the paper's is",
    [Experiment("paper", "orl", METHODS, replace(PROTOCOL, repeats=8), size=(32, 32))],
    lambda results: Findings(
        {"rates": summarise(results["paper"]), "runs": _runs(results["paper"])}
    ),
    _draw_demo,
)
