"""What the paper claims or plans and does not test: noise, an unknown class count, a kernel."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, KernelPCA
from sklearn.pipeline import make_pipeline

from replicate.checks import Array
from replicate.data.corrupt import gaussian_noise, occluding_block
from replicate.display import intervals, panels
from replicate.experiments.dlrrp.claims import Evidence, above
from replicate.experiments.dlrrp.readings import RAW, TUNABLE, Batch
from replicate.experiments.dlrrp.tables import (
    by_name,
    gather,
    in_batches,
    methods,
    protocol,
    rate_table,
)
from replicate.experiments.dlrrp.variants import Principal, SweptDLRRP
from replicate.experiments.evaluation import Sweep
from replicate.experiments.splits import FirstSplit, RandomSplit
from replicate.experiments.study import Experiment, Findings, Study, Tables
from replicate.solvers.eigen import SCALINGS

_NAMES = {"ar100": "AR", "feret": "FERET", "pie_c09": "PIE"}
ROBUST = replace(above("damaged Yale B", "LRRP", "SPP", "CRP", central=True), figure="")


def occlude_some(images: Array, random_state: np.random.Generator) -> Array:
    """Cover 30% of a quarter of the images: the kind of damage that the L2,1 norm is made for."""
    damaged = occluding_block(images, 0.3, random_state)
    return np.where(random_state.random((len(images), 1, 1)) < 0.25, damaged, images)


def _rates_by(column: str, named: dict[str, Evidence]) -> pd.DataFrame:
    return pd.concat(
        rate_table(part).assign(panel=panel, reading=name)
        for name, seen in named.items()
        for panel, part in seen.chosen.groupby(column, sort=False)
    )


def _summarise_noise(results: Tables) -> Findings:
    rows = results["rates"]
    tables = {"rates": _rates_by("damage", by_name(*gather(rows)))}
    return Findings(tables, [ROBUST], *gather(rows[rows.damage != "clean"]))


def _summarise_future(results: Tables) -> Findings:
    rows = results["rates"]
    named = {"best on the test set": Evidence(rows)}
    if "validation" in rows:
        named["tuned"] = Evidence(rows, "training")
    return Findings({"rates": _rates_by("database", named)})


def _draw(subject: str, tables: Tables) -> dict[str, Any]:
    rates, reading = tables["rates"].query("method != 'Whitened PCA'"), "tuned"
    if "reading" in rates:  # format 1 has the tuned rows alone
        reading = "tuned" if "tuned" in set(rates.reading) else rates.reading.iloc[0]
        rates = rates[rates.reading == reading]
    ours = rates[rates.method.str.contains("LRRP")]
    title = (
        f"{subject}: the low-rank methods lie {ours.lead.min():+z.1f} to {ours.lead.max():+z.1f} "
        "points from whitened PCA"
    )
    parts = rates[rates.method != "PCA"].groupby("panel", sort=False)
    figure, _ = panels(len(parts), title=title, height=2.7, fit=True, sharey=True, sharex=True)
    for ax, (name, part) in zip(figure.axes, parts, strict=True):
        leads = part[["lead", "low", "high"]]
        intervals(ax, list(part.method), leads, title=_NAMES.get(str(name), name))
        ax.axvline(0, color="0.2", linewidth=1)
    how = "tuned on training data" if reading == "tuned" else reading
    figure.supxlabel(f"lead in points, with its 95% interval; {how}", fontsize=10)
    return {"leads": figure}


def _future(people: int) -> dict[str, Any]:
    def kernel(last: Any, **values: Any) -> Sweep:
        steps = make_pipeline(KernelPCA(300, kernel="rbf"), Principal(), last)
        return Sweep(steps, kernelpca__gamma=(0.3, 1, 3), **values)

    known = SweptDLRRP(lam=None, gamma=1, n_clusters=people)
    return {
        "Whitened PCA": PCA(whiten=True),
        "Whitened PCA (kernel)": kernel(PCA(whiten=True)),
        "DLRRP": Sweep(known, directions=SCALINGS),
        "DLRRP (count unknown)": Sweep(SweptDLRRP(lam=None, gamma=1), directions=SCALINGS),
        "DLRRP (kernel)": kernel(known, sweptdlrrp__directions=SCALINGS),
    }


def _rivals(batch: Batch) -> dict[str, Any]:
    wanted = ("Whitened PCA", "SPP", "CRP", "LRRP")
    rivals = {name: each for name, each in methods(38, batch).items() if name in wanted}
    if batch == TUNABLE or batch.pixels == RAW:  # their least lam is slow on noisy images
        rivals["SPP"].values["lam"] = rivals["SPP"].values["lam"][1:]
    return rivals


_NOISE = partial(gaussian_noise, variance=0.002)
_DAMAGE = {"clean": None, "a quarter occluded": occlude_some, "Gaussian noise": _NOISE}
STUDIES = [
    Study(
        "noise",
        "Robustness: Yale B with damaged training images",
        [
            experiment
            for name, damage in _DAMAGE.items()
            for experiment in in_batches(
                "rates",
                "yaleb",
                _rivals,
                protocol(RandomSplit(12), 10, corrupt_train=damage),
                size=(32, 32),
                setting={"damage": name},
            )
        ],
        _summarise_noise,
        partial(_draw, "Damaged training images"),
    ),
    Study(
        "future",
        "The paper's future work: an unknown number of clusters, and a kernel",
        [
            Experiment("rates", "ar100", _future(100), protocol(FirstSplit(13))),
            Experiment("rates", "feret", _future(200), protocol(FirstSplit(6)), (40, 40)),
            Experiment(
                "rates",
                "pie_c09",
                _future(68),
                protocol(RandomSplit(8), 10),
                (32, 32),
            ),
        ],
        _summarise_future,
        partial(_draw, "The paper's future work"),
    ),
]
