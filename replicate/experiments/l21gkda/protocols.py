"""The paper's databases and protocol, and what we measure beside the rates."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.metrics.pairwise import polynomial_kernel

from replicate.checks import Array
from replicate.data import Faces
from replicate.experiments.evaluation import Sweep
from replicate.experiments.protocol import Fold, Protocol
from replicate.experiments.scoring import nearest_by_dimension
from replicate.experiments.splits import RandomSplit
from replicate.experiments.study import Experiment
from replicate.methods.regression import SparseDA
from replicate.methods.regression_base import class_responses
from replicate.solvers.l21 import L21Problem
from replicate.solvers.l21_ridge import WeightedRidge, row_lengths

SPLITS = 50


class PaperDatabase(NamedTuple):
    """One of the paper's databases, and its training images a person. The middle is the default."""

    title: str
    name: str
    people: int
    sizes: tuple[int, ...]
    few_splits: int  # for fits that only the less kind readings need
    table_splits: int = SPLITS
    whole_figure5: bool = False  # all 50 splits and iterations; otherwise few splits

    @property
    def default(self) -> int:
        """The training size of the figures."""
        return self.sizes[len(self.sizes) // 2]


DATABASES = (
    PaperDatabase("ORL", "orl32", 40, (3, 4, 5, 6, 7), 20, whole_figure5=True),
    PaperDatabase("AR", "ar120", 120, (3, 6, 9, 12, 15), 5),
    # A split of PIE is slow, and tests over 8,000 images, so its mean settles sooner.
    PaperDatabase("PIE", "pie", 68, (5, 10, 20, 30, 40), 5, table_splits=20),
)
#: The images that the paper cites, shrunk whole. The ORL above is Cai's aligned crops of them.
UNCROPPED = DATABASES[0]._replace(title="uncropped ORL", name="orl")
SIZE = (32, 32)
MUS = (0.0, 0.001, 0.01, 0.03, 0.1)  # our text has lost the paper's grid


def protocol(n_train: int, repeats: int = SPLITS, **changes: Any) -> Protocol:
    """The paper's protocol: random splits, unit length, all features, nearest neighbour."""
    return replace(Protocol(RandomSplit(n_train), repeats, inspect=solver_statistics), **changes)


class KernelColumns(BaseEstimator):
    """Replace each image by the paper's kernel values against the training images."""

    def fit(self, X: Array, y: Any = None) -> Self:
        """Keep the training images."""
        self.train_ = X
        return self

    def transform(self, X: Array) -> Array:
        """(xᵀx′ + 1)² for each row x, and each training image x′."""
        return np.asarray(polynomial_kernel(X, self.train_, degree=2, gamma=1.0))


def experiments(
    name: str, database: PaperDatabase, methods: Mapping[str, Any], n_train: int, **changes: Any
) -> list[Experiment]:
    """The methods on the same splits. The kernel ones share each split's kernel, to save time."""
    on_kernel, on_pixels = {}, {}
    for label, method in methods.items():
        sweep = method if isinstance(method, Sweep) else Sweep(method)
        if hasattr(sweep.estimator, "kernel"):
            precomputed = clone(sweep.estimator).set_params(kernel="precomputed")
            on_kernel[label] = Sweep(precomputed, **sweep.values)
        else:
            on_pixels[label] = sweep
    plain, setting = protocol(n_train, **changes), {"n_train": n_train}
    groups = [(on_kernel, replace(plain, reduce=KernelColumns())), (on_pixels, plain)]
    return [
        Experiment(name, database.name, group, plan, SIZE, setting=setting)
        for group, plan in groups
        if group
    ]


def solver_statistics(model: Any, fold: Fold) -> dict[str, float]:
    """An L2,1 fit's iterations, its duality gap, and how many rows it kept."""
    if not hasattr(model, "gap_"):
        return {}
    return {"iterations": model.n_iter_, "gap": model.gap_, "kept": len(model.support_)}


def subset_rates(model: Any, fold: Fold) -> dict[str, float]:
    """The rates of one ridge regression on the images kept, and on as many drawn at random."""
    K, n = fold.train, len(fold.train)
    Y, kept = class_responses(fold.train_people), len(model.support_)
    drawn = np.random.default_rng([kept, int(K.sum())]).choice(n, kept, replace=False)
    rates = {}
    for name, columns in (("refitted", model.support_), ("random", drawn)):
        eta = np.isin(np.arange(n), columns).astype(float)
        A = WeightedRidge(L21Problem(K, Y, 0.01), eta).A
        nearest = nearest_by_dimension(K @ A, fold.tests[None] @ A, [Y.shape[1]])[0]
        rates[name] = 100 * float(np.mean(fold.train_people[nearest] == fold.test_people))
    return solver_statistics(model, fold) | rates


def on_first_split(
    measure: Callable[[Any, Array, Array], pd.DataFrame],
    methods: Mapping[str, Any],
    n_train: int,
    unit_length: bool,
    faces: Faces,
) -> pd.DataFrame:
    """``measure(method, X, y)`` for each method, on the training images of the first split."""
    plan = protocol(n_train, unit_length=unit_length)
    X, y, *_ = plan.folds(faces, 0)[0]
    return pd.concat(
        measure(plan.filled_in(method, 0, ()), X, y).assign(method=name, n_train=n_train)
        for name, method in methods.items()
    )


def fitting_time(model: Any, X: Array, y: Array) -> pd.DataFrame:
    """The processor time of a whole fit, its kernel included.

    Where a claim rests on it, with fewer images than pixels, it is the least of three: other work
    on the machine can only add to it.
    """
    if isinstance(model, SparseDA):
        SparseDA(1).fit(X, y)  # compiles the lasso
    seconds = []
    for _ in range(3 if len(X) < X.shape[1] else 1):
        start = time.process_time()
        model.fit(X, y)
        seconds.append(time.process_time() - start)
    return pd.DataFrame({"seconds": [min(seconds)], "images": len(X)})


def objectives(model: Any, X: Array, y: Array) -> pd.DataFrame:
    """The objective after each of the paper's 50 iterations."""
    history = model.set_params(tol=0).fit(X, y).history_
    return pd.DataFrame({"iteration": range(1, len(history) + 1), "objective": history})


def coefficients(model: Any, X: Array, y: Array) -> pd.DataFrame:
    """Each row of Figure 3's matrix, after all 50 iterations of an L2,1 method.

    It has its length and the share of directions that use it. The 20 rows round the shortest
    also have their last 12 entries.
    """
    if isinstance(model, SparseDA):
        A = model.fit(X, y).components_.T
    else:
        A = (model.set_params(tol=0) if hasattr(model, "tol") else model).fit(X, y).dual_coef_
    table = pd.DataFrame({"length": row_lengths(A), "used": np.mean(A != 0, axis=1)})
    first = np.clip(table.length.argmin() - 10, 0, len(A) - 20)
    return table.join(pd.DataFrame(A[:, -12:]).add_prefix("column_")[first : first + 20])
