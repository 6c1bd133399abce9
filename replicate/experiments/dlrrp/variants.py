"""The estimators as the experiments run them, with the choices that the readings make.

``directions`` says how a method's eigenproblem, A a = λ B a, is solved:

- "unit" or "constraint": by the public estimator, with that scaling and seeded ties;
- "eigh": typed as printed into SciPy's symmetric solver, which scales by the constraint;
- "rescaled": the same, and then each direction is given unit length;
- "inverse": typed as ``eig(inv(B) @ A)``, which gives unit lengths, and in a tie any basis at all;
- "qz": typed as ``eig(A, B)``, with the largest entry of each direction at 1, as in LAPACK's ggev.

In the last four, rounding chooses among tied directions, so rates differ between machines.
A sweep meets the same graph many times, so these share recent results. They also keep quiet about
a degenerate lam, which the paper's grid includes.
"""

import warnings
from typing import Any, Self

import numpy as np
from scipy.linalg import eig, eigh
from sklearn.metrics import normalized_mutual_info_score

from replicate.checks import Array
from replicate.experiments.protocol import Fold
from replicate.methods.base import Projection, unit_rows
from replicate.methods.classic import Fisherfaces
from replicate.methods.graph import CRP, DLRRP, LPP, SPP, SupervisedLPP
from replicate.methods.graph_base import DegenerateGraphWarning, GraphProjection
from replicate.solvers.eigen import SCALINGS, sample_span
from replicate.solvers.scatter import class_deviations
from replicate.solvers.sharing import new_store, sharing

# Enough for a split's spans, graphs and clusterings: five values of lam on each of four folds.
_RECENT = new_store(64)
_SCALING = dict.fromkeys(["unit", "rescaled", "inverse", "qz"], "unit")
_SCALING |= dict.fromkeys(["constraint", "eigh"], "constraint")


class Principal(Projection):
    """The paper's first step, PCA to 98% of the energy, with the choices that it leaves open.

    ``pixels`` is "0 to 255" to multiply them by 255, or "unit after PCA" to scale the result.
    """

    supervised = False

    def __init__(self, pixels: str = "", centred: bool = True, energy: float = 0.98) -> None:
        self.pixels, self.centred, self.energy = pixels, centred, energy

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the principal axes."""
        X, _ = self._training_data(X, None)
        self.mean_ = X.mean(axis=0) * self.centred
        self.components_ = sample_span(X - X.mean(axis=0), self.energy)[2]
        return self

    def transform(self, X: Any) -> Array:
        """The samples' coordinates along them."""
        X = super().transform(X) * (255 if self.pixels == "0 to 255" else 1)
        return unit_rows(X) if self.pixels == "unit after PCA" else X


def _scaled(rows: Array, directions: str) -> Array:
    if directions == "qz":
        return np.asarray(rows / np.abs(rows).max(axis=1, keepdims=True))
    return unit_rows(rows) if directions == "rescaled" else rows


class _Swept(GraphProjection):
    """A graph method on samples that ``Principal`` has prepared."""

    directions: str
    energy, normalize, ties = 1.0, False, "random"
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the directions."""
        self.scaling = _SCALING[self.directions]
        with (
            sharing(_RECENT),
            warnings.catch_warnings(action="ignore", category=DegenerateGraphWarning),
        ):
            return super().fit(X, y) if self.directions in SCALINGS else self._fit_as_typed(X, y)

    def _fit_as_typed(self, X: Any, y: Any) -> Self:
        X, self._classes = self._training_data(X, y)
        self.mean_ = np.zeros(X.shape[1])
        self._eigenproblem(*sample_span(X)[:2])  # for its graph
        A, B = self._printed(X)
        if self.directions == "inverse":
            values, vectors = np.linalg.eig(np.linalg.inv(B) @ A)
        else:
            values, vectors = eig(A, B) if self.directions == "qz" else eigh(A, B)
        best_first = vectors[:, np.argsort(-values.real, kind="stable")].real.T
        self.components_ = _scaled(best_first, self.directions)
        return self

    def _printed(self, X: Array) -> tuple[Array, Array]:
        """A and B of eqs. 6 and 13, whose largest eigenvalues are wanted."""
        XZ = X.T @ self.graph_
        return XZ @ X + X.T @ XZ.T - XZ @ XZ.T, X.T @ X


class _SweptLocality(_Swept):
    n_components, weights = None, "heat"

    def _printed(self, X: Array) -> tuple[Array, Array]:
        """Eq. 3, with its sign changed."""
        B = X.T * self.graph_.sum(axis=1) @ X
        return X.T @ self.graph_ @ X - B, B


class SweptLPP(_SweptLocality, LPP):
    """LPP."""

    def __init__(self, n_neighbors: int = 5, directions: str = "unit") -> None:
        self.n_neighbors, self.directions = n_neighbors, directions


class SweptSupervisedLPP(_SweptLocality, SupervisedLPP):
    """LPP with labels."""

    def __init__(self, directions: str = "unit") -> None:
        self.directions = directions


class _SweptRebuilding(_Swept):
    n_components = None

    def __init__(self, lam: float | None = None, directions: str = "unit") -> None:
        self.lam, self.directions = lam, directions


class SweptSPP(_SweptRebuilding, SPP):
    """SPP."""


class SweptCRP(_SweptRebuilding, CRP):
    """CRP."""

    def _printed(self, X: Array) -> tuple[Array, Array]:
        """Eq. 8, whose B is the total scatter even if the samples are not centred."""
        deviations = X - X.mean(axis=0)
        return super()._printed(X)[0], deviations.T @ deviations


class SweptLDA(Fisherfaces):
    """Fisherfaces. Its eigenvalues do not tie, so only the scaling tells the solvers apart."""

    def __init__(self, directions: str = "unit") -> None:
        self.n_components, self.pca_components, self.directions = None, None, directions

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the directions."""
        self.scaling = _SCALING[self.directions]
        self.components_ = _scaled(super().fit(X, y).components_, self.directions)
        return self


class SweptDLRRP(_Swept, DLRRP):
    """DLRRP; at ``gamma=0``, LRRP.

    ``clusters`` is "found"; "true", which reads the labels; "random", the found ones shuffled; or
    "unsorted", where H is block-diagonal as printed but the images are not reordered to match.
    ``equation`` is "corrected", or "printed" for the quadratic form of eq. 16 as it stands.
    """

    def __init__(
        self,
        lam: float | None = 1,
        gamma: float = 0.1,
        n_clusters: int | None = None,
        affinity: str = "absolute",
        directions: str = "unit",
        clusters: str = "found",
        equation: str = "corrected",
        centred: bool = True,
        random_state: int | None = None,
    ) -> None:
        super().__init__(lam=lam, gamma=gamma, energy=1.0, normalize=False)
        self.n_clusters, self.affinity, self.random_state = n_clusters, affinity, random_state
        self.clusters, self.equation, self.centred = clusters, equation, centred
        self.directions = directions

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the directions. Only ``clusters="true"`` uses y."""
        self._centred, self._labels = self.centred, y
        return super().fit(X)

    def _cluster(self, V: Array, W: Array) -> Array:
        if self.gamma == 0:
            return np.zeros(len(V), dtype=int)
        if self.clusters == "true":
            return np.unique(self._labels, return_inverse=True)[1]
        found = super()._cluster(V, W)
        if self.clusters == "random":
            return np.random.default_rng(self.random_state).permutation(found)
        return np.sort(found) if self.clusters == "unsorted" else found

    def _cost(self, V: Array, W: Array) -> Array:
        cost = super()._cost(V, W)
        return cost - 2 * W @ W.T if self.equation == "printed" else cost

    def _printed(self, X: Array) -> tuple[Array, Array]:
        """Eq. 13, less the scatter of eq. 14."""
        A, B = super()._printed(X)
        if self.equation == "printed":
            A += 2 * X.T @ self.graph_ @ self.graph_.T @ X
        within = class_deviations(X, self.clusters_)[1]
        return A - self.gamma * within.T @ within, B


def inspect_fit(fitted: Any, fold: Fold) -> dict[str, float]:
    """The ends of lam's usable range, the number of clusters, and their NMI with the people."""
    fitted = fitted[-1] if hasattr(fitted, "steps") else fitted
    if not isinstance(fitted, DLRRP):
        return {}
    seen = dict(zip(("lam_low", "lam_high"), fitted.lam_range_, strict=True))
    if fitted.gamma > 0:
        nmi = normalized_mutual_info_score(fold.train_people, fitted.clusters_)
        seen |= {"nmi": nmi, "found": fitted.n_clusters_}
    return seen
