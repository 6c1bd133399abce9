"""Six readings of what the MMC-L1 paper leaves open, and the results that each one picks."""

import pandas as pd

from replicate.experiments.claims import Reading
from replicate.experiments.mmcl1.methods import ASCENT, AXES, ENERGY, OURS
from replicate.experiments.study import Tables

#: The ways to prepare the images. Each needs its own fits, and names their experiments.
RAW, UNIT, OTHER = "raw pixels", "unit length", "picture blocks and test-only noise"
ALL_AXES = "C − 1 axes"  # not among the readings; the studies of damage report it beside them
FIXED_ALPHA = 0.5  # where MMC-L1 peaks in our Figure 1
FEW_AXES = 5  # the paper does not say how many Figure 1 has, and its claims need few

_CHOICES = {
    "solver": "our solver",
    "scaling": RAW,
    "PCA before LDA": "PCA to n − C dimensions",
    "choice of α": "the best α for each figure",
    "form of damage": "dotted blocks and noise in all images",
    "axes in Figure 1": f"{AXES} axes",
}
ONLY_IN_FIGURE_1 = ("axes in Figure 1",)
NOT_IN_FIGURE_1 = ("PCA before LDA", "choice of α", "form of damage")
# Each of the others differs from BASE in one choice. Two whose choice does not touch Figure 1 also
# give it few axes: if only one did, no verdict could tell its two choices apart.
_FEW = _CHOICES | {"axes in Figure 1": f"{FEW_AXES} axes"}
BASE = Reading("our solver", _CHOICES)
LITERAL = Reading("paper's ascent", _CHOICES | {"solver": "the paper's ascent"})
UNIT_LENGTH = Reading("unit length", _CHOICES | {"scaling": UNIT}, shown=True)
SMALL_PCA = Reading("95% PCA", _FEW | {"PCA before LDA": "PCA to 95% of the energy"})
ONE_ALPHA = Reading("α = 0.5", _CHOICES | {"choice of α": "α = 0.5 throughout"})
OTHER_DAMAGE = Reading("other damage", _FEW | {"form of damage": OTHER})
READINGS = (LITERAL, BASE, UNIT_LENGTH, SMALL_PCA, ONE_ALPHA, OTHER_DAMAGE)


def figure1_axes(reading: Reading) -> int:
    """The number of axes on which the reading takes Figure 1 to be measured."""
    return FEW_AXES if reading in (SMALL_PCA, OTHER_DAMAGE) else AXES


def fits(results: Tables, reading: Reading) -> pd.DataFrame:
    """All candidates on the reading's images, with MMC-L1 by the reading's solver alone."""
    name = {UNIT_LENGTH: UNIT, OTHER_DAMAGE: OTHER}.get(reading, RAW)
    rows = results.get(name, results[RAW])  # clean faces have no other damage
    by_ascent = rows.method.str.startswith(ASCENT)
    if reading is not LITERAL:
        return rows[~by_ascent]
    return rows.assign(method=rows.method.mask(by_ascent, OURS))[rows.method != OURS]


def under(results: Tables, reading: Reading) -> pd.DataFrame:
    """One candidate of each method, as the reading chooses them."""
    alpha = FIXED_ALPHA if reading is ONE_ALPHA else None
    return shared(fits(results, reading), alpha, ENERGY if reading is SMALL_PCA else None)


def shared(
    rows: pd.DataFrame, alpha: float | None = None, pca: float | None = None
) -> pd.DataFrame:
    """The paper's protocol: one α for MMC and MMC-L1, and one size of PCA for the two LDAs.

    Unless given, α is the one at which MMC-L1 has its best mean test rate; so is the ascent's γ.
    """
    own = rows[rows.method == OURS]
    own = best_candidate(own if alpha is None else own[own.alpha == alpha])
    mmc = (rows.method == "MMC") & (rows.alpha == own.alpha.iloc[0])
    return pd.concat([own, rows[mmc | rows.candidate.isin(["", f"pca_components={pca}"])]])


def best_candidate(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of one method's first candidate with the best mean test rate."""
    means = rows.groupby("candidate", sort=False).rate.mean().round(9)
    return rows[rows.candidate == means.idxmax()]
