"""A test of "no Gaussian assumption", on images built so that the right answer is known."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from replicate.checks import Array
from replicate.data import Faces
from replicate.display import curves, panels
from replicate.experiments.claims import Claim, Judgement, Reading, beats, shown_rows
from replicate.experiments.evaluation import evaluate
from replicate.experiments.nda2d.readings import READINGS, SCALING, STANDARDISED, standardised
from replicate.experiments.protocol import Protocol
from replicate.experiments.selection import summarise
from replicate.experiments.splits import RandomSplit
from replicate.experiments.study import Findings, Measurement, Study, Tables
from replicate.methods.two_sided import LDA2D, MPCA, NDA2D

CLASSES, SIZE, SIDE, BLOCK = 20, 30, 10, 3
KINDS = {"one Gaussian": 1, "two opposite clusters": -1}
NOISE = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)


def constructed_faces(kind: str, noise: float, seed: int) -> Faces:
    """10 × 10 images that are noise, but for a corner of 3 × 3 which tells the class.

    Each class has a pattern, of deviation 1, which its images show with a jitter of 0.3. In "two
    opposite clusters" half of them show it negated, so that all class means are zero.
    """
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(CLASSES), SIZE)
    images = noise * rng.standard_normal((len(labels), SIDE, SIDE))
    patterns = rng.standard_normal((CLASSES, BLOCK, BLOCK))[labels]
    patterns[::2] *= KINDS[kind]
    images[:, :BLOCK, :BLOCK] = patterns + 0.3 * rng.standard_normal(patterns.shape)
    return Faces((images - images.min()) / np.ptp(images), labels, "constructed")


def _corner(X: Array) -> Array:
    return X.reshape(-1, SIDE, SIDE)[:, :BLOCK, :BLOCK].reshape(len(X), -1)


def _measure(kind: str, noise: float, scaling: str, standardise: bool) -> pd.DataFrame:
    methods = {"2DNDA": NDA2D(BLOCK, scaling=scaling), "2DLDA": LDA2D(BLOCK, scaling=scaling)}
    methods |= {"MPCA": MPCA(BLOCK), "The corner (known)": FunctionTransformer(_corner)}
    methods = standardised(methods) if standardise else methods
    protocol = Protocol(RandomSplit(SIZE // 2), repeats=1, unit_length=False)
    draws = [
        evaluate(methods, constructed_faces(kind, noise, seed), protocol, n_jobs=1).assign(
            split=seed
        )
        for seed in range(10)
    ]
    return pd.concat(draws).assign(kind=kind, noise=noise, setting=f"{kind}, {noise}")


def _copes(results: pd.DataFrame) -> Judgement:
    judged = beats(results[results.kind == "two opposite clusters"], "2DNDA", "2DLDA")
    note = "Lead over 2DLDA on constructed two-cluster classes, averaged over the noise levels."
    return replace(judged, note=note)


def _variant(reading: Reading) -> tuple[str, bool]:
    """A reading's scaling, and whether it standardises. Its other choices do not apply.

    A centroid or a linear SVM would itself take each class for one cluster, so the classifier is
    always a nearest neighbour.
    """
    scaling = next(key for key, words in SCALING.items() if words == reading.choices["scaling"])
    return scaling, reading.choices["classifier"] == STANDARDISED


def _summarise(results: Tables) -> Findings:
    # Each draw has new classes, but class i of all the draws together is one independent unit.
    ours = results["constructed"].assign(database="constructed", faces_id="constructed")
    groups = dict(list(ours.groupby(["scaling", "standardised"])))
    evidence = {reading: groups[_variant(reading)] for reading in READINGS}
    rates = [summarise(e, "kind", "noise").assign(reading=r.name) for r, e in evidence.items()]
    text = "2DNDA copes with classes that are not Gaussian"
    claim = Claim(text, _copes, central=True, figure="constructed", table="rates")
    return Findings({"rates": pd.concat(rates)}, [claim], evidence)


def _draw(tables: Tables) -> dict[str, Any]:
    rates = shown_rows(tables["rates"], READINGS)
    title = "2DNDA copes with two-cluster classes until noise hides the neighbours"
    figure, axes = panels(2, title=title, sharey=True)
    for ax, (kind, rows) in zip(axes, rates.groupby("kind", sort=False), strict=True):
        labels: Any = {"xlabel": "deviation of the noise (the pattern's is 1)", "ylim": (0, 103)}
        curves(ax, rows, "noise", title=f"Each class is {kind}", **labels)
    axes[1].get_legend().remove()
    return {"constructed": figure}


STUDY = Study(
    "constructed",
    "Classes that are not Gaussian",
    [
        Measurement(
            "constructed",
            None,
            partial(_measure, kind, noise, scaling, standardise),
            setting={"scaling": scaling, "standardised": standardise},
        )
        for scaling, standardise in dict.fromkeys(map(_variant, READINGS))
        for kind in KINDS
        for noise in NOISE
    ],
    _summarise,
    _draw,
)
