import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

from replicate import l1_margin_direction, l1_margin_direction_reference
from replicate.solvers.l1_margin import convex_step
from replicate.solvers.l1_margin_ascent import ascend
from replicate.solvers.l1_margin_global import l1_margin_global
from replicate.solvers.l1_margin_many import in_turn, together
from replicate.solvers.l1_margin_problem import MarginProblem, margin, margin_rows

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
seeds = st.integers(0, 10**6)
alphas = st.sampled_from([0, 0.01, 0.3, 1, 3, 30])


def rows(seed, d, classes=4, each=5):
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(classes), each)
    return margin_rows(
        rng.normal(size=(classes, d))[codes] + rng.normal(size=(len(codes), d)), codes
    )


@pytest.fixture(scope="module")
def face_rows(orl):
    return margin_rows(orl.vectors[:80], np.arange(80) // 10)


@given(seeds, st.sampled_from([2, 5, 16, 40]), alphas)
def test_convex_step_agrees_with_cvxpy(seed, d, alpha):
    B, H = rows(seed, d)
    signs = [1, -1, -1, 1]
    reference = l1_margin_direction_reference(B, H, alpha, signs)
    step = convex_step(B.T @ signs, H, alpha)
    assert step.objective == pytest.approx(reference.objective, rel=1e-6, abs=1e-6)
    assert signs @ B @ step.coef - alpha * abs(H @ step.coef).sum() == pytest.approx(step.objective)


@pytest.mark.parametrize("alpha", [0.1, 5, 1000])
def test_convex_step_agrees_with_cvxpy_on_faces(face_rows, alpha):
    problem = MarginProblem.of_rows(*face_rows)
    signs = np.resize([1, -1], 8)
    reference = l1_margin_direction_reference(problem.B, problem.H, alpha, signs)
    step = convex_step(problem.B.T @ signs, problem.H, alpha)
    assert step.objective == pytest.approx(reference.objective, rel=1e-6)


@given(seeds, st.sampled_from([2, 3, 8, 40]), alphas, st.sampled_from([1e-160, 1, 1e160]))
def test_alternation_never_falls_and_ends_at_a_local_maximum(seed, d, alpha, scale):
    B, H = rows(seed, d)
    rng = np.random.default_rng(seed)
    found = l1_margin_direction(scale * B, scale * H, alpha, start=rng.normal(size=d))
    J = margin(B, H, alpha, found.coef)
    assert np.all(np.diff(found.history) > 0)
    assert np.linalg.norm(found.coef) == pytest.approx(1)
    assert found.objective / scale == pytest.approx(J)
    near = found.coef[:, None] + 1e-4 * np.vstack([B, H]).T @ rng.normal(size=(24, 200))
    near /= np.linalg.norm(near, axis=0)
    assert margin(B, H, alpha, near).max() <= J + 1e-6 * margin(B, H, -alpha, found.coef)


def test_climbs_within_the_span_where_the_margin_is_negative_everywhere():
    B, H = (np.c_[M, np.zeros(len(M))] for M in rows(0, 2))
    found = l1_margin_direction(B, H, 30, start=[1, 1, 5])
    assert found.history[0] < found.objective < 0
    assert found.coef[2] == 0


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("alpha", [0, 0.5, 2, 20])
@pytest.mark.parametrize("seed", range(3))
def test_global_search_agrees_with_a_fine_grid(d, alpha, seed):
    B, H = rows(seed, d)
    angle = np.linspace(0, np.pi, 20_000 if d == 2 else 400)
    grid = np.array([np.cos(angle), np.sin(angle)])
    if d == 3:
        grid = np.vstack([np.kron(grid, np.sin(angle)), np.tile(np.cos(angle), len(angle))])
    on_grid = margin(B, H, alpha, grid).max()
    slope = np.linalg.norm(B, axis=1).sum() + alpha * np.linalg.norm(H, axis=1).sum()
    assert on_grid - 1e-6 <= l1_margin_global(B, H, alpha).objective <= on_grid + slope * angle[1]


@given(seeds, alphas)
def test_global_search_agrees_with_cvxpy_and_bounds_the_local_one(seed, alpha):
    B, H = rows(seed, 30)
    best = l1_margin_global(B, H, alpha).objective
    assert best == pytest.approx(l1_margin_direction_reference(B, H, alpha).objective, rel=1e-6)
    assert l1_margin_direction(B, H, alpha).objective <= best * (1 + 1e-7)


def test_a_fixed_step_stops_short_of_a_local_maximum():
    B, H, w = np.array([[0.0, 1.0]]), np.array([[1.0, 0.0]]), np.array([0.1, 1.0])
    assert len(ascend(B, H, 5, w, gamma=0.5).history) == 1
    assert ascend(B, H, 5, w, gamma=0.5).objective < 0.5
    assert l1_margin_direction(B, H, 5, start=w).objective == pytest.approx(1)


@pytest.mark.parametrize("alpha", [0.1, 1, 5])
def test_moving_together_matches_solving_in_turn(face_rows, alpha):
    problem = MarginProblem.of_rows(*face_rows)
    fast = together(problem, alpha, 7)
    assert fast.objective > 0.95 * in_turn(problem, alpha, 7).objective
    first = fast.coef[:, 0]
    polished = l1_margin_direction(problem.B, problem.H, alpha, start=first)
    assert margin(problem.B, problem.H, alpha, first) > 0.99 * polished.objective


def test_a_light_problem_climbs_from_its_start(database):
    faces = database("ar100")
    codes = np.unique(faces.labels, return_inverse=True)[1]
    train = np.tril(codes[:, None] == codes).sum(axis=1) <= 7
    B, H = margin_rows(faces.vectors[train], codes[train])
    problem = MarginProblem.light(B, H, 0.1, 30)
    found = together(problem, 0.1, 30)
    assert found.objective > found.history[0]
    peer = ascend(B, H, 0.1, np.random.default_rng(0).normal(size=B.shape[1]), gamma=None)
    assert margin(B, H, 0.1, found.coef[:, 0]) > 0.99 * peer.objective


def test_the_ratio_is_near_where_dinkelbach_ends():
    problem = MarginProblem.of_rows(*rows(0, 6, each=12))
    B, H = problem.B, problem.H

    def ratio(w):
        return abs(B @ w).sum() / abs(H @ w).sum()

    w = first = together(problem, None, 3).coef[:, 0]
    for _ in range(8):
        w = l1_margin_direction(B, H, ratio(w), start=w).coef
    assert ratio(first) > 0.99 * ratio(w)


def test_running_out_of_steps_warns():
    B, H = rows(0, 8)
    for solve in [
        lambda: l1_margin_direction(B, H, 1, start=np.ones(8), max_iter=1),
        lambda: together(MarginProblem.of_rows(B, H), 1, 2, max_iter=2),
        lambda: ascend(B, H, 1, np.ones(8), 1e-6, max_iter=2),
    ]:
        with pytest.warns(ConvergenceWarning, match="max_iter"):
            solve()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: l1_margin_direction([[1, 2]], [[1, 2, 3]], 1), "columns"),
        (lambda: l1_margin_direction([[1, np.nan]], [[1, 2]], 1), "NaN"),
        (lambda: l1_margin_direction([[0, 0]], [[0, 0]], 1), "zero"),
        (lambda: l1_margin_direction([[1, 2]], [[1, 2]], -1), "alpha"),
        (lambda: l1_margin_direction([[1, 0]], [[1, 0]], 1, start=[0, 1]), "orthogonal"),
        (lambda: l1_margin_direction([[1, 0]], [[1, 0]], 1, start=[1]), "shape"),
        (lambda: l1_margin_global(*rows(0, 2, classes=17), 1), "at most 16"),
        (lambda: l1_margin_global(*rows(0, 10, each=30), 100), "too many corners"),
        (lambda: l1_margin_direction_reference(*rows(0, 2, classes=13), 1), "Pass signs"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
