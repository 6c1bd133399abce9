"""Tables 1 to 4 and Figures 1, 4, 5 and 6: every method, by dimension, on each database."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from replicate.data import Faces
from replicate.display.graph import reading_curves
from replicate.experiments.claims import Claim, Reading
from replicate.experiments.dlrrp.claims import (
    AR,
    DISTINCT_FERET,
    FERET,
    FRONTAL_PIE,
    LOOSE_AR,
    PIE,
    YALE_B,
    Evidence,
)
from replicate.experiments.dlrrp.readings import (
    BATCHES,
    RAW,
    READINGS,
    TUNABLE,
    UNCENTRED,
    UNIT_IMAGES,
    Batch,
    rows_under,
)
from replicate.experiments.dlrrp.variants import (
    Principal,
    SweptCRP,
    SweptDLRRP,
    SweptLDA,
    SweptLPP,
    SweptSPP,
    SweptSupervisedLPP,
    inspect_fit,
)
from replicate.experiments.evaluation import Sweep
from replicate.experiments.intervals import paired_interval
from replicate.experiments.judging import judge
from replicate.experiments.protocol import Protocol
from replicate.experiments.selection import summarise
from replicate.experiments.splits import FirstSplit, RandomSplit
from replicate.experiments.study import Experiment, Findings, Study, Tables
from replicate.solvers.eigen import SCALINGS

LAMS, GAMMAS = (0.001, 0.01, 0.1, 1, 10, 100, 1000), (0.01, 0.1, 1)


def methods(people: int, batch: Batch, one_split: bool = False) -> dict[str, Any]:
    """The paper's seven methods as the readings need them, whitened PCA, and two controls.

    The grid is the paper's, without the values of lam that repeat a graph. CRP's rate hardly
    moves, so it gets every other value. SPP's two smallest are slow. On raw pixels it already
    rebuilds each image at 0.1. At unit length they are its best only where there is ``one_split``,
    on AR and FERET, so elsewhere the tunable batch alone has them.
    """
    sweep, raw = partial(Sweep, directions=batch.directions), batch.pixels == RAW
    dlrrp, lams = partial(SweptDLRRP, n_clusters=people), LAMS[: 4 if raw else 5]
    sparse_lams = LAMS[2:] if raw else LAMS[:5] if one_split or batch == TUNABLE else LAMS[2:5]
    chosen = {
        "PCA": PCA(),
        "Whitened PCA": PCA(whiten=True),
        "LDA": sweep(SweptLDA()),
        "LPP": sweep(SweptLPP(), n_neighbors=(1, 2, 5, 10)),
        "SPP": sweep(SweptSPP(), lam=sparse_lams),
        "CRP": sweep(SweptCRP(), lam=LAMS[::2]),
        "LRRP": sweep(SweptDLRRP(gamma=0), lam=lams),
        "DLRRP": sweep(dlrrp(), lam=lams, gamma=GAMMAS),
        "DLRRP (true labels)": sweep(dlrrp(gamma=1, clusters="true"), lam=lams[-2:]),
        "DLRRP (random clusters)": sweep(dlrrp(gamma=1, clusters="random"), lam=lams[-2:]),
    }
    if batch == TUNABLE:
        unit = partial(Sweep, directions=["unit"])
        chosen["DLRRP (angular)"] = unit(dlrrp(affinity="angular"), lam=lams, gamma=GAMMAS)
        chosen["LPP (supervised)"] = unit(SweptSupervisedLPP())
    return chosen


def protocol(split: Any, repeats: int = 1, **changes: Any) -> Protocol:
    """Unit-length images, PCA to 98% of the energy, and every tenth dimension."""
    plan = Protocol(split, repeats, reduce=Principal(), dimensions=range(10, 610, 10))
    plan = replace(plan, inspect=inspect_fit, validation_folds=3 if repeats == 1 else 1)
    return replace(plan, **changes)


def in_batches(
    name: str, database: str, methods: Callable[[Batch], Any], plan: Protocol, **rest: Any
) -> list[Experiment]:
    """An experiment for each batch, where ``plan`` is that of the tunable one."""
    experiments, setting = [], rest.pop("setting", {})
    for batch in BATCHES:
        each = plan if batch == TUNABLE else replace(plan, validation_folds=0)
        each = replace(each, unit_length=batch.pixels == UNIT_IMAGES)
        if batch.pixels == UNCENTRED:
            each = replace(each, reduce=Principal("unit after PCA", centred=False))
        about = setting | {"pixels": batch.pixels}
        experiments.append(Experiment(name, database, methods(batch), each, setting=about, **rest))
    return experiments


def first_hundred(faces: Faces) -> Faces:
    """The first 100 people."""
    return faces.take(np.isin(faces.labels, pd.unique(faces.labels)[:100]))


def frontal(faces: Faces) -> Faces:
    """Each person's last 24 images in PIE's frontal pose, which differ in their light."""
    faces = faces.take(faces.meta["pose"] == "C27")
    return faces.take(faces.meta.groupby(faces.labels).cumcount(ascending=False) < 24)


def gather(rows: pd.DataFrame) -> tuple[dict[Reading, Evidence], Evidence | None]:
    """The evidence under each reading, and that for tuning, where the scaling is chosen too."""
    evidence = {reading: Evidence(rows_under(reading, rows)) for reading in READINGS}
    if "validation" not in rows:
        return evidence, None
    tunable = rows.directions.fillna("unit").isin(SCALINGS) & (rows.pixels == UNIT_IMAGES)
    return evidence, Evidence(rows[tunable], "training")


def by_name(evidence: Mapping[Reading, Evidence], tuned: Evidence | None) -> dict[str, Evidence]:
    """The same, under the names that a table's ``reading`` column holds."""
    named = {reading.name: seen for reading, seen in evidence.items()}
    return named if tuned is None else named | {"tuned": tuned}


def rate_table(chosen: pd.DataFrame) -> pd.DataFrame:
    """A row for each method: its rate, its usual choices, and its lead over whitened PCA."""
    table = summarise(chosen).set_index("method")
    groups = chosen.groupby("method")
    table["dimension"] = groups.dimension.median()
    table["candidate"] = groups.candidate.agg(lambda choices: choices.mode()[0])
    for column in chosen.columns.intersection(["nmi", "found"]):
        table[column] = groups[column].mean()
    leads = [paired_interval(chosen, method, "Whitened PCA") for method in table.index]
    table[["lead", "low", "high"]] = leads
    return table.reset_index()


def curve_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each method's best mean rate at each dimension, so that its peak is the one in the table.

    How many dimensions there are varies with the split: "all" is placed at the most of any.
    """
    most = rows.groupby(["method", "split"]).dimension.transform("max")
    whole = rows[rows.dimension == most]
    whole = whole.assign(dimension=whole.groupby("method").dimension.transform("max"))
    rows = pd.concat([rows, whole]).drop_duplicates(["method", "candidate", "split", "dimension"])
    means = summarise(rows, "candidate", "dimension")
    means = means[means.splits == means.splits.max()]
    return means.loc[means.groupby(["method", "dimension"], sort=False).rate.idxmax()].round(3)


def _summarise(claims: Sequence[Claim], repeated: Sequence[Claim], results: Tables) -> Findings:
    rows = results["rates"]
    evidence, tuned = gather(rows)
    named = by_name(evidence, tuned).items()
    tables = {
        "rates": pd.concat(rate_table(seen.chosen).assign(reading=name) for name, seen in named),
        "curves": pd.concat(
            curve_table(e.rows).assign(reading=r.name) for r, e in evidence.items()
        ),
        "range": rows.groupby("pixels")[["lam_low", "lam_high"]].mean().reset_index(),
    }
    if repeated:  # on a second copy: judged for comparison, and not counted twice
        tables["second_opinion"] = judge(repeated, evidence)["verdicts"]
    return Findings(tables, claims, evidence, tuned)


def _summarise_demo(results: Tables) -> Findings:
    rows = results["rates"]
    named = {each: Evidence(rows[rows.directions.fillna(each) == each]) for each in SCALINGS}
    rates = pd.concat(summarise(seen.chosen).assign(reading=name) for name, seen in named.items())
    lines = pd.concat(curve_table(seen.rows).assign(reading=name) for name, seen in named.items())
    return Findings({"rates": rates[["method", "reading", "rate"]], "curves": lines})


def shown_panel(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """A table with a ``reading`` column, and the reading that a title should quote."""
    if "reading" not in table:  # format 1 has two scalings, with ties ordered by variance
        table = table.rename(columns={"scaling": "reading"})
    shown = next(reading.name for reading in READINGS if reading.shown)
    return table, shown if shown in set(table.reading) else "unit"


def _draw(where: str, tables: Tables) -> dict[str, Any]:
    lines, shown = shown_panel(tables["curves"])
    lines = lines[~lines.method.str.contains("(", regex=False)]
    peaks = lines[lines.reading == shown].groupby("method").rate.max()
    title = (
        f"{where}, {shown} reading: DLRRP peaks at {peaks['DLRRP']:.1f}%, LRRP at "
        f"{peaks['LRRP']:.1f}%, SPP at {peaks['SPP']:.1f}% and LDA at {peaks['LDA']:.1f}%"
    )
    return {"dimension": reading_curves(lines, "dimension", title, shown, xlabel="dimensions kept")}


def _study(
    database: str,
    title: str,
    claims: Sequence[Claim],
    people: int,
    plan: Protocol,
    repeated: Sequence[Claim] = (),
    **faces: Any,
) -> Study:
    plan = replace(plan, validation_folds=0) if repeated else plan
    rivals = partial(methods, people, one_split=plan.repeats == 1)
    experiments = in_batches("rates", database, rivals, plan, **faces)
    summary, draw = partial(_summarise, claims, repeated), partial(_draw, title.split(": ")[1])
    return Study(database, title, experiments, summary, draw)


_AR, _FERET = protocol(FirstSplit(13)), protocol(FirstSplit(6))
_YALE_B, _PIE = protocol(RandomSplit(32), 20), protocol(RandomSplit(8), 10)
_ON_ANY_AR = [claim for claim in AR if "cropped" not in claim.text]
_ON_ANY_FERET = [claim for claim in FERET if "repeats" not in claim.text]
_ON_ANY_PIE = [claim for claim in PIE if "pose" not in claim.text]
STUDIES = [
    _study("ar100", "Table 1, Fig. 1: AR", AR, 100, _AR),
    _study(
        "ar120",
        "Table 1, Fig. 1: AR, loose crop",
        LOOSE_AR,
        100,
        _AR,
        _ON_ANY_AR,
        select=first_hundred,
    ),
    _study("yaleb", "Table 2, Fig. 4: Yale B", YALE_B, 38, _YALE_B, size=(40, 40)),
    _study("feret", "Table 3, Fig. 5: FERET", FERET, 200, _FERET, size=(40, 40)),
    _study(
        "feret200", "Table 3, Fig. 5: FERET, no repeats", DISTINCT_FERET, 200, _FERET, _ON_ANY_FERET
    ),
    _study("pie_c09", "Table 4, Fig. 6: PIE", PIE, 68, _PIE, size=(32, 32)),
    replace(
        _study(
            "pie",
            "Table 4, Fig. 6: PIE, frontal",
            FRONTAL_PIE,
            68,
            _PIE,
            _ON_ANY_PIE,
            size=(32, 32),
            select=frontal,
        ),
        name="pie_c27",
    ),
]
_scaled = partial(Sweep, directions=SCALINGS)
_FEW = {
    "PCA": PCA(),
    "Whitened PCA": PCA(whiten=True),
    "LDA": _scaled(SweptLDA()),
    "LPP": _scaled(SweptLPP(), n_neighbors=(2, 5)),
    "SPP": _scaled(SweptSPP(), lam=(0.01, 0.1)),
    "CRP": _scaled(SweptCRP(), lam=(0.1, 1)),
    "LRRP": _scaled(SweptDLRRP(gamma=0), lam=(1, 3)),
    "DLRRP": _scaled(SweptDLRRP(n_clusters=40), lam=(1, 3), gamma=(0.1, 1)),
}
DEMO = Study(
    "demo",
    "A demonstration on ORL, which the paper does not use: best rates under two readings",
    [Experiment("rates", "orl", _FEW, protocol(RandomSplit(5), 3, validation_folds=0), (32, 32))],
    _summarise_demo,
    partial(_draw, "ORL"),
)
