"""Discriminant analysis as regression onto class responses: KDA, L21GKDA, L21FLDA and SparseDA."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from replicate.checks import Array, check_number
from replicate.methods.base import unit_rows
from replicate.methods.regression_base import ClassRegression, KernelRegression, ResponseRegression
from replicate.solvers.eigen import fix_signs
from replicate.solvers.l21 import L21Problem
from replicate.solvers.l21_ridge import WeightedRidge, least_squares, row_lengths
from replicate.solvers.optimal_scoring import sparse_optimal_scoring


class L21GKDA(KernelRegression):
    """Kernel discriminant analysis that keeps only some of the training images.

    It minimises ``‖KA − Y‖²_F + mu Σᵢ ‖Aᵢ‖₂`` for the kernel matrix K and C − 1 class responses Y,
    and maps x to ``Aᵀk(x)``. ``L21GKDA(solver="paper", basis="gram-schmidt")`` is the method of
    Fu, Chen and Ge (2017) as published, taking images and responses to have unit length. Responses
    s times as long come to the same as ``mu / s`` with ``tol / s**2``.

    Parameters
    ----------
    n_components : int, optional
        Features to keep; by default all C − 1.
    mu : float
        The penalty. A larger one keeps fewer images; 0 gives least squares.
    kernel : str or callable
        Any kernel of ``sklearn.metrics.pairwise_kernels``, ``"precomputed"`` included.
    degree, gamma, coef0 : float
        The parameters of a named kernel. The defaults give the paper's ``(xᵀx′ + 1)²``.
    center : bool
        Fit an intercept too, which makes the criterion Fisher's for uncentred features.
    basis : {"ranked", "gram-schmidt"}
        Rotate the features so that the best fitted comes first, or leave one for each of the
        paper's responses, which follow the order of the labels. With all C − 1 features the
        distances are the same, unless the directions are then rescaled.
    scaling : {"responses", "unit"}
        Leave each feature as it was fitted, or give its direction unit length in feature space.
    normalize : bool
        Scale each sample to unit length. Turn it off for points in the plane.
    solver, tol, max_iter
        As in `l21_regression`.

    Attributes
    ----------
    dual_coef_ : ndarray of shape (n_samples, n_components)
        A, with a row for each training image.
    support_ : ndarray of int
        The images whose rows are not zero. ``transform`` uses no others.
    support_vectors_ : ndarray of shape (n_support, n_features)
    objective_, gap_ : float
    history_ : list of float
    n_iter_ : int

    Examples
    --------
    >>> from replicate import L21GKDA, load_faces
    >>> faces = load_faces("orl", size=(32, 32))
    >>> model = L21GKDA(mu=0.3).fit(faces.vectors, faces.labels)
    >>> model.transform(faces.vectors).shape, len(model.support_) < 200
    ((400, 39), True)
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        mu: float = 0.01,
        kernel: str | Callable[..., float] = "poly",
        degree: float = 2,
        gamma: float | None = 1.0,
        coef0: float = 1.0,
        center: bool = False,
        basis: str = "ranked",
        scaling: str = "responses",
        normalize: bool = True,
        solver: str = "fast",
        tol: float | None = None,
        max_iter: int | None = None,
    ) -> None:
        self.n_components, self.mu, self.basis, self.normalize = n_components, mu, basis, normalize
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.center, self.scaling = center, scaling
        self.solver, self.tol, self.max_iter = solver, tol, max_iter


class KDA(KernelRegression):
    """Kernel discriminant analysis: `L21GKDA` with a ridge in place of the L2,1 penalty.

    It minimises ``‖KA − Y‖²_F + mu ‖A‖²_F``. KDA is usually posed as an eigenproblem instead, and
    this regression finds the same directions:

    - ``KDA(mu=0.001, center=True, scaling="unit")`` gives the eigenvectors of the kernel Fisher
      criterion with that ridge on the within-class scatter, best first.
    - With no ridge and an invertible K, all C − 1 eigenvalues tie, and rounding chooses the basis.
      ``KDA(basis="random", scaling="unit")`` draws one such as a symmetric solver returns, as in
      Deng Cai's ``KDA.m``.

    Other parameters, and the attributes ``dual_coef_``, ``support_`` and ``support_vectors_``, are
    those of `L21GKDA`.

    Parameters
    ----------
    basis : {"ranked", "gram-schmidt", "random", "oblique"}
        The first two are as in `L21GKDA`. "random" is a random rotation of the responses.
        "oblique" mixes them at random without keeping them uncorrelated, as a general eigensolver
        does with tied eigenvectors. That distorts distances, and is for replicating it.
    random_state : int, optional
        Seeds the last two bases.

    Examples
    --------
    >>> from replicate import KDA, load_faces
    >>> faces = load_faces("orl", size=(32, 32))
    >>> KDA(mu=0.001).fit_transform(faces.vectors, faces.labels).shape
    (400, 39)
    """

    _bases = ("ranked", "gram-schmidt", "random", "oblique")

    def __init__(
        self,
        n_components: int | None = None,
        *,
        mu: float = 0.0,
        kernel: str | Callable[..., float] = "poly",
        degree: float = 2,
        gamma: float | None = 1.0,
        coef0: float = 1.0,
        center: bool = False,
        basis: str = "ranked",
        scaling: str = "responses",
        normalize: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_components, self.mu, self.basis, self.normalize = n_components, mu, basis, normalize
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.center, self.scaling, self.random_state = center, scaling, random_state

    def _regress(self, K: Array, Y: Array) -> Array:
        if self.mu == 0:
            return least_squares(K, Y)
        ridge = WeightedRidge(L21Problem(K, Y, self.mu), np.ones(len(K)))
        ridge.refine(accuracy=1e-8)  # forming KᵀK can lose most of the digits
        return ridge.A

    def _in_basis(self, A: Array, K: Array, Y: Array) -> Array:
        if self.basis not in ("random", "oblique"):
            return super()._in_basis(A, K, Y)
        mix = check_random_state(self.random_state).normal(size=(A.shape[1], A.shape[1]))
        return A @ (np.linalg.qr(mix).Q if self.basis == "random" else mix / row_lengths(mix.T))


class L21FLDA(ResponseRegression):
    """Linear discriminant analysis that keeps only some of the pixels.

    It is the regression of `L21GKDA` with centred pixels in place of the kernel matrix, and has
    the same parameters, less those of the kernel. ``L21FLDA(solver="paper",
    basis="gram-schmidt")`` is our reading of the rival that Fu, Chen and Ge cite from Shi and
    co-authors (2014).

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
    mean_ : ndarray of shape (n_features,)
    support_ : ndarray of int
        The pixels that are used.
    objective_, gap_, history_, n_iter_
        As in `L21GKDA`.

    Examples
    --------
    >>> from replicate import L21FLDA, load_faces
    >>> faces = load_faces("orl", size=(32, 32))
    >>> len(L21FLDA(mu=0.1).fit(faces.vectors, faces.labels).support_) < 512
    True
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        mu: float = 0.01,
        basis: str = "ranked",
        scaling: str = "responses",
        normalize: bool = True,
        solver: str = "fast",
        tol: float | None = None,
        max_iter: int | None = None,
    ) -> None:
        self.n_components, self.mu, self.basis, self.normalize = n_components, mu, basis, normalize
        self.scaling, self.solver, self.tol, self.max_iter = scaling, solver, tol, max_iter

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the directions from samples X, one a row, and their labels y."""
        X, codes = self._training_data(X, y)
        self._check_class_means(X, codes)
        self.mean_ = X.mean(axis=0)
        directions = self._coefficients(X - self.mean_, codes).T
        self.components_ = unit_rows(directions) if self._wants_unit_length() else directions
        return self


class SparseDA(ClassRegression):
    """Sparse discriminant analysis (Clemmensen, Hastie, Witten and Ersbøll, 2011).

    Each direction is an elastic-net regression onto class scores, which are fitted in turn with
    it. So each uses few pixels, but not the same ones as the others.

    Parameters
    ----------
    n_components : int, optional
        Directions to find; by default all that there are, at most C − 1.
    max_nonzero : int
        The most pixels that a direction may use. Its L1 penalty is raised to keep to this.
    mu : float
        The least L1 penalty.
    ridge : float
        The L2 penalty.
    scaling : {"responses", "unit"}
        Leave each direction as it was fitted, or give it unit length.
    normalize : bool
        Scale each sample to unit length.
    tol : float
        A direction is finished when its scores, a unit vector, move by less than this.
    max_iter : int
        The most rounds for one direction.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
    mean_ : ndarray of shape (n_features,)
    n_iter_ : int
        The most rounds that a direction took.

    Examples
    --------
    >>> from replicate import SparseDA, load_faces
    >>> faces = load_faces("orl", size=(32, 32))
    >>> model = SparseDA(3, max_nonzero=20).fit(faces.vectors, faces.labels)
    >>> bool(((model.components_ != 0).sum(axis=1) <= 20).all())
    True
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_nonzero: int = 50,
        mu: float = 0.0,
        ridge: float = 1e-6,
        scaling: str = "responses",
        normalize: bool = True,
        tol: float = 0.01,
        max_iter: int = 1000,
    ) -> None:
        self.n_components, self.max_nonzero, self.mu = n_components, max_nonzero, mu
        self.ridge, self.scaling, self.normalize = ridge, scaling, normalize
        self.tol, self.max_iter = tol, max_iter

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the directions from samples X, one a row, and their labels y."""
        for name in ("mu", "ridge", "tol"):
            check_number(getattr(self, name), name, 0)
        for name in ("max_nonzero", "max_iter"):
            check_number(getattr(self, name), name, 1, integer=True)
        X, codes = self._training_data(X, y)
        self._check_class_means(X, codes)
        k = self._count(self.n_components, len(self.classes_) - 1, "C classes have C − 1 scores")
        self.mean_ = X.mean(axis=0)
        directions, _, self.n_iter_ = sparse_optimal_scoring(
            X - self.mean_,
            codes,
            k,
            mu=self.mu,
            ridge=self.ridge,
            max_nonzero=self.max_nonzero,
            tol=self.tol,
            max_iter=self.max_iter,
        )
        reason = f"the class means span no more (n_features={X.shape[1]})"
        if self.mu > 0:
            reason = f"mu={self.mu:g} is too large, or {reason}"
        self._count(self.n_components, len(directions), reason)
        directions = fix_signs(directions.T).T
        self.components_ = unit_rows(directions) if self._wants_unit_length() else directions
        return self
