"""What the regression family shares: the class responses, the order of features, and kernels."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.metrics import pairwise_kernels
from sklearn.utils import Tags, gen_batches

from replicate.checks import Array, check_number, check_option
from replicate.methods.base import Projection
from replicate.solvers.eigen import fix_signs, order_ties
from replicate.solvers.l21 import l21_regression
from replicate.solvers.l21_ridge import row_lengths
from replicate.solvers.scatter import class_means

SAME_MEAN = 1e-13  # means this close, as a share of the largest value, differ by rounding alone
SAME_FIT = 1e-8  # and so do shares fitted this close: solving with K loses half the digits


def class_responses(codes: Array) -> Array:
    """C − 1 orthonormal columns that sum to zero and are constant within each class.

    They are what Gram–Schmidt makes of the class indicators after the all-ones vector: column c
    sets class c against all later classes.

    Examples
    --------
    >>> class_responses(np.array([0, 0, 1, 1])).ravel()
    array([ 0.5,  0.5, -0.5, -0.5])
    """
    counts = np.bincount(codes)
    later = len(codes) - np.cumsum(counts)[:-1]
    shape = (len(counts), len(later))
    scores = np.eye(*shape) / counts[:-1] - np.tri(*shape, k=-1) / later
    return (scores / np.sqrt(1 / counts[:-1] + 1 / later))[codes]


class ClassRegression(Projection):
    """A regression onto values that are constant within each class."""

    normalize: bool
    scaling: str

    def _wants_unit_length(self) -> bool:
        check_option(self.scaling, "scaling", ("responses", "unit"))
        return self.scaling == "unit"

    def _check_class_means(self, K: Array, codes: Array, where: str = "") -> None:
        """Refuse classes that no column of K tells apart: any fit to them is 0, or rounding."""
        if np.ptp(class_means(K, codes)[0], axis=0).max() <= SAME_MEAN * max(K.max(), -K.min()):
            unit = self.normalize and getattr(self, "kernel", None) != "precomputed"
            scaled = ", once each sample has unit length" if unit else ""
            raise ValueError(
                f"{self._name} finds no direction in these data (n_features="
                f"{self.n_features_in_}): every class has the same mean{where}{scaled}."
            )


class ResponseRegression(ClassRegression):
    """Features that are fitted to the class responses, by default with the L2,1 penalty."""

    n_components: int | None
    mu: float
    basis: str
    solver: str
    tol: float | None
    max_iter: int | None
    _bases: ClassVar[tuple[str, ...]] = ("ranked", "gram-schmidt")

    def _coefficients(self, K: Array, codes: Array) -> Array:
        """The coefficients of the features kept, with a row for each column of K."""
        check_number(self.mu, "mu", 0)
        check_option(self.basis, "basis", self._bases)
        k = self._count(self.n_components, int(codes.max()), "C classes have C − 1 responses")
        Y = class_responses(codes)
        A = self._regress(K, Y)
        self.support_ = np.flatnonzero(A.any(axis=1))
        if not len(self.support_):
            limit = 2 * row_lengths(K.T @ Y).max()
            message = (
                f"{self._name} keeps nothing, so every feature is 0. Set mu below {limit:.3g}."
            )
            warnings.warn(message, stacklevel=3)
            return A[:, :k]
        return self._in_basis(A, K, Y)[:, :k]

    def _in_basis(self, A: Array, K: Array, Y: Array) -> Array:
        if self.basis == "gram-schmidt":
            return A
        # Any rotation of Y is as good. These axes come in order of how much of them is fitted,
        # and where all are fitted exactly, in order of how small their coefficients are.
        fitted, axes = np.linalg.eigh(Y.T @ (K @ A))
        return fix_signs(order_ties(fitted[::-1], A @ axes[:, ::-1], SAME_FIT * fitted[-1]))

    def _regress(self, K: Array, Y: Array) -> Array:
        found = l21_regression(K, Y, self.mu, self.tol, solver=self.solver, max_iter=self.max_iter)
        self.objective_, self.gap_, self.history_ = found.objective, found.gap, found.history
        self.n_iter_ = max(len(found.history), 1)
        return found.coef


class KernelRegression(ResponseRegression):
    """The same on a kernel matrix, whose columns are the training images."""

    max_samples = 6_000
    _square_matrices = 7

    kernel: str | Callable[..., float]
    degree: float
    gamma: float | None
    coef0: float
    center: bool

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the features from samples X, one a row, and their labels y."""
        X, codes = self._training_data(X, y)
        K = self._kernel(X, X)
        self._check_class_means(K, codes, " in the kernel's feature space")
        mean = K.mean(axis=0) if self.center else np.zeros(len(K))
        self.dual_coef_ = self._scaled(self._coefficients(K - mean if self.center else K, codes), K)
        self.intercept_ = -mean @ self.dual_coef_
        self.support_vectors_ = X[self.support_]
        return self

    def transform(self, X: Any) -> Array:
        """Map samples, one a row, to their features, by comparing them with the images kept."""
        X = self._new_data(X)
        if self.kernel == "precomputed":
            return X @ self.dual_coef_ + self.intercept_
        A = self.dual_coef_[self.support_]
        if not len(A):
            return np.zeros((len(X), A.shape[1]))
        batches = gen_batches(len(X), 2048)  # so that the kernel values take bounded memory
        features = [self._kernel(X[rows], self.support_vectors_) @ A for rows in batches]
        return np.vstack(features) + self.intercept_

    def _scaled(self, A: Array, K: Array) -> Array:
        if not self._wants_unit_length():
            return A
        squares = np.where(A.any(axis=0), np.sum(A * (K @ A), axis=0), 1)
        if not (squares > 0).all():
            raise ValueError(
                "A direction has no length under this kernel, which may not be positive definite. "
                'Use scaling="responses".'
            )
        return A / np.sqrt(squares)

    def _kernel(self, X: Array, others: Array) -> Array:
        named = {"degree": self.degree, "gamma": self.gamma, "coef0": self.coef0}
        options = {} if callable(self.kernel) else named
        with np.errstate(over="ignore", invalid="ignore"):
            K = pairwise_kernels(X, others, metric=self.kernel, filter_params=True, **options)
        if not max(K.max(), -K.min()) < 1e100:  # so that K can be squared
            raise ValueError("The kernel overflows or is undefined. Check degree and normalize.")
        return K

    def _normalized(self, X: Array) -> Array:
        return X if self.kernel == "precomputed" else super()._normalized(X)

    @property
    def _n_features_out(self) -> int:
        return self.dual_coef_.shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
