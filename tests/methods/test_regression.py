import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import pdist
from sklearn.datasets import make_circles
from sklearn.metrics.pairwise import kernel_metrics
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from replicate import KDA, L21FLDA, L21GKDA, SparseDA, load_faces
from replicate.experiments.scoring import nearest_by_dimension
from replicate.methods.base import unit_rows
from replicate.methods.regression_base import class_responses
from replicate.solvers.scatter import class_deviations

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

FAMILY = [KDA, L21GKDA, L21FLDA, SparseDA]


@pytest.fixture(scope="module")
def few(orl):
    return orl.vectors[:80], orl.labels[:80]


def test_the_responses_are_gram_schmidts():
    codes = np.array([2, 0, 1, 2, 3, 2, 0, 3])
    Q, R = np.linalg.qr(np.c_[np.ones(8), np.eye(4)[codes][:, :-1]])
    np.testing.assert_allclose(class_responses(codes), (Q * np.sign(np.diag(R)))[:, 1:], atol=1e-12)


def test_centred_kda_has_the_directions_of_the_regularised_fisher_criterion(few):
    X, y = few
    K = (unit_rows(X) @ unit_rows(X).T + 1) ** 2
    Hb, Hw = class_deviations(K, np.unique(y, return_inverse=True)[1])
    fisher = eigh(Hb.T @ Hb, Hw.T @ Hw + 0.01 * np.eye(80))[1][:, ::-1]
    A = KDA(mu=0.01, center=True, scaling="unit").fit(X, y).dual_coef_
    for k in range(7):
        assert subspace_angles(A[:, [k]], fisher[:, [k]]).max() < 1e-6
    np.testing.assert_allclose(np.diag(A.T @ K @ A), 1)


def test_without_a_penalty_each_person_becomes_a_point(few):
    X, y = few
    features = L21GKDA(mu=0, basis="gram-schmidt").fit_transform(X, y)
    np.testing.assert_allclose(features, class_responses(np.arange(80) // 10), atol=1e-8)
    np.testing.assert_allclose(pdist(KDA().fit_transform(X, y)), pdist(features), atol=1e-8)


@pytest.fixture(scope="module")
def cais_split():
    """His input: ORL at 28 × 23, the first five images to train. Counts the test images named."""
    images = load_faces("orl").images.reshape(400, 28, 4, 23, 4).mean(axis=(2, 4))
    X, y, train = unit_rows(images.reshape(400, -1)), np.arange(400) // 10, np.arange(400) % 10 < 5
    K = (X @ X[train].T + 1) ** 2

    def right(A):
        nearest = nearest_by_dimension(K[train] @ A, K[~train] @ A, [5, 10, 20, 39])
        return np.sum(y[train][nearest] == y[~train], axis=1)

    def counts(**options):
        return right(KDA(kernel="precomputed", **options).fit(K[train], y[train]).dual_coef_)

    return K[train], y[train], right, counts


def test_kda_as_an_eigenproblem_agrees_with_deng_cais(cais_split):
    """His KDA.m names 74, 116, 140 and 176 of the 200 at 5, 10, 20 and 39 features.

    All 39 eigenvalues tie, so his counts are of whichever basis his SVD returns, each direction
    then scaled to unit length. Ours are drawn at random. Gram–Schmidt order is far below both.
    """
    *_, counts = cais_split
    cai = np.array([74, 116, 140, 176])
    drawn = np.array([counts(basis="random", scaling="unit", random_state=i) for i in range(100)])
    assert (np.abs(np.median(drawn, axis=0) - cai) <= [10, 10, 20, 3]).all()
    assert drawn[:, -1].min() <= 176 <= drawn[:, -1].max()
    assert {counts(basis="random", random_state=i)[-1] for i in range(5)} == {180}
    assert (counts(basis="gram-schmidt")[:3] < cai[:3] - 40).all()
    assert counts().tolist() == [127, 152, 166, 180]


@pytest.mark.parametrize("basis", ["random", "oblique"])
def test_without_a_ridge_every_basis_solves_the_eigenproblem(cais_split, basis):
    K, y, *_ = cais_split
    model = KDA(kernel="precomputed", basis=basis, scaling="unit", random_state=0)
    A = model.fit(K, y).dual_coef_
    np.testing.assert_allclose((y[:, None] == y) / 5 @ K @ A, K @ A, atol=1e-8)
    np.testing.assert_allclose(np.diag(A.T @ K @ A), 1)
    assert np.linalg.matrix_rank(A) == 39
    np.testing.assert_array_equal(model.fit(K, y).dual_coef_, A)


def test_the_oblique_basis_harms_kda_no_more_than_a_general_eigensolver_does(cais_split):
    K, y, right, counts = cais_split
    values, V = np.linalg.eig(np.linalg.solve(K @ K, K @ ((y[:, None] == y) / 5) @ K))
    V = np.where(values.imag < 0, V.imag, V.real)[:, np.argsort(-values.real)[:39]]
    stock = right(V / np.linalg.norm(V, axis=0))[-1]
    drawn = np.median(
        [counts(basis="oblique", scaling="unit", random_state=i)[-1] for i in range(20)]
    )
    assert stock <= drawn < 180 - 4


def test_transform_touches_only_the_images_kept(few):
    calls = []

    def kernel(a, b):
        calls.append(1)
        return (a @ b + 1) ** 2

    X, y = few
    model = L21GKDA(mu=0.3, kernel=kernel).fit(X, y)
    calls.clear()
    features = model.transform(X[:1])
    assert len(calls) == len(model.support_) < 40
    K = (unit_rows(X[:1]) @ unit_rows(X).T + 1) ** 2
    np.testing.assert_allclose(features, K @ model.dual_coef_, atol=1e-10)


@pytest.mark.parametrize("method", [KDA, L21GKDA])
@pytest.mark.parametrize("kernel", sorted(kernel_metrics()))
def test_every_scikit_learn_kernel_recognises_faces(few, method, kernel):
    X, y = few
    gamma = 0.1 if kernel in ("laplacian", "sigmoid") else 1.0
    model = make_pipeline(method(mu=1e-4, kernel=kernel, gamma=gamma), KNeighborsClassifier(1))
    assert model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.85


def test_a_precomputed_kernel_cross_validates_like_a_named_one(few):
    X, y = few
    K = (unit_rows(X) @ unit_rows(X).T + 1) ** 2
    named, given = (
        cross_val_score(make_pipeline(L21GKDA(2, mu=0.1, kernel=k), KNeighborsClassifier(1)), Z, y)
        for k, Z in (("poly", X), ("precomputed", K))
    )
    np.testing.assert_array_equal(named, given)


def test_the_papers_kernel_separates_rings():
    X, y = make_circles(100, noise=0.05, factor=0.4, random_state=0)
    feature = L21GKDA(normalize=False).fit_transform(X, y).ravel()
    assert abs(np.corrcoef(feature > 0, y)[0, 1]) == pytest.approx(1)


@pytest.mark.parametrize("method", FAMILY)
def test_leading_features_do_not_depend_on_names_or_order(few, method):
    X, y = few
    order = np.random.default_rng(0).permutation(80)
    renamed = np.array([f"p{7 * int(c) % 11}" for c in y])
    first, second = method(3).fit(X, y), method(3).fit(255 * X[order], renamed[order])
    np.testing.assert_allclose(first.transform(X), second.transform(X), atol=1e-5)


@pytest.mark.parametrize("method", FAMILY)
@given(seed=st.integers(0, 999), scale=st.sampled_from([1e-100, 1, 1e100]))
def test_hard_data_give_finite_features_without_warnings(method, seed, scale):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(4), [1, 2, 5, 12])
    X = rng.random((20, rank := rng.integers(3, 30))) ** 3 @ rng.random((rank, 30)) ** 3
    X[:, :3], X[4], X[9], X[10], X[11] = 0.5, 0, X[8], X[8] + 1e-7 * rng.random(30), X[3]
    features = method().fit_transform(scale * X, y)
    assert features.shape == (20, 3)
    assert 0 < np.abs(features).max() < 10


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SparseDA(mu=1e3), "no direction.*mu=1000 is too large"),
        (KDA(mu=-1), "mu must be"),
        (KDA(8), "more than the 7"),
        (L21GKDA(basis="random"), "basis must be"),
        *((method(scaling="whitened"), "scaling must be") for method in FAMILY),
        (KDA(kernel=lambda a, b: -a @ b, scaling="unit"), "no length under this kernel"),
        (KDA(kernel="cubic"), "metric"),
        (KDA(degree=500, normalize=False), "overflows"),
        (SparseDA(max_nonzero=0), "max_nonzero must be"),
    ],
)
def test_bad_settings_are_named(few, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*few)


@pytest.mark.parametrize("method", FAMILY)
def test_unit_scaling_changes_only_the_directions_lengths(few, method):
    def directions(scaling):
        model = method(scaling=scaling)
        if not hasattr(model, "kernel"):
            return model.fit(*few).components_
        return model.set_params(kernel="linear").fit(*few).dual_coef_.T @ unit_rows(few[0])

    assert directions("unit") == pytest.approx(unit_rows(directions("responses")), abs=1e-8)


@pytest.mark.parametrize("scaling", ["responses", "unit"])
@pytest.mark.parametrize("method", [L21GKDA, L21FLDA])
def test_a_penalty_that_keeps_nothing_says_where_the_limit_is(few, method, scaling):
    with pytest.warns(UserWarning, match="keeps nothing") as caught:
        assert not method(mu=1e3, scaling=scaling).fit_transform(*few).any()
    limit = float(str(caught[0].message).split()[-1].rstrip("."))
    assert len(method(mu=0.98 * limit).fit(*few).support_) > 0


@pytest.mark.parametrize("method", FAMILY)
@pytest.mark.parametrize("mu", [0, 0.01])
def test_classes_with_equal_means_are_named_as_the_cause(few, method, mu):
    X = few[0][:10]
    with pytest.raises(ValueError, match="every class has the same mean"):
        method(mu=mu).fit(np.r_[X, X[::-1]], np.repeat([0, 1], 10))


def test_equal_means_stop_only_the_linear_methods():
    X, y = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]]), [0, 0, 1, 1]
    for linear in (L21FLDA(), SparseDA(), KDA(kernel="linear")):
        with pytest.raises(ValueError, match="same mean"):
            linear.fit(X, y)
    np.testing.assert_allclose(KDA().fit_transform(X, y).ravel(), [0.5, 0.5, -0.5, -0.5])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "count"), [(KDA, 4000), (L21GKDA, 4000), (L21FLDA, 11_554), (SparseDA, 11_554)]
)
def test_thousands_of_images(database, method, count):
    faces = database("pie")
    rows = np.random.default_rng(0).permutation(len(faces.labels))
    model = make_pipeline(method(), KNeighborsClassifier(1))
    model.fit(faces.vectors[rows[:count]], faces.labels[rows[:count]])
    assert model.score(faces.vectors[rows[-500:]], faces.labels[rows[-500:]]) > 0.9
