"""The three graphs against their usual solvers, on training sets prepared as in the paper."""

import warnings
from functools import partial

import numpy as np
import spams
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge, lars_path_gram
from timing import Row, held, peak_megabytes, timed

from replicate import (
    FirstSplit,
    Protocol,
    collaborative_representation,
    low_rank_representation,
    sparse_representation,
)

# The solvers were developed on the first three; PIE's pose C09 is a check on other data and size.
TRAINING = {"yaleb32": 32, "ar100": 13, "feret": 6, "pie_c09": 12}
SAMPLED = 40  # a peer that solves one sample at a time is timed on this many, and scaled up


def rows():
    for name, faces in list(held(*TRAINING)) or held("orl", size=(32, 32)):
        protocol = Protocol(FirstSplit(TRAINING.get(name, 8)), reduce=PCA(0.98))
        X = np.ascontiguousarray(protocol.folds(faces, 0)[0].train)
        case = f"{name}, {len(X)} × {X.shape[1]}"
        for lam in (0.1, 1):
            yield low_rank(X, lam, f"{case}, lam {lam}")
        for lam in (0.1, 0.01, 0.001):
            yield from per_sample(X, lam, f"{case}, lam {lam}", "Sparse graph")
        yield from per_sample(X, 0.1, f"{case}, lam 0.1", "Collaborative graph")


def low_rank(X, lam, case):
    seconds, ours = timed(lambda: low_rank_representation(X, lam))
    peer_seconds, peer = timed(lambda: low_rank_representation(X, lam, solver="paper"))
    reached = f"objective {ours.objective:.6f} (gap {ours.gap:.0e}) against {peer.objective:.6f}"
    as_good = ours.objective <= peer.objective * (1 + 1e-6)
    memory = peak_megabytes(lambda: low_rank_representation(X, lam))
    work = "Low-rank representation"
    return Row(work, "inexact ALM", case, seconds, peer_seconds, 40, reached, as_good, memory)


def spams_lasso(D, x, lam):
    coef = spams.lasso(x[:, None], D=D, lambda1=lam / 2, mode=spams.PENALTY, numThreads=1)
    return coef.toarray()[:, 0]


def lars(D, x, lam, gram):
    options = {"n_samples": 1, "alpha_min": lam / 2, "max_iter": 5000, "return_path": False}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # on duplicates
        return lars_path_gram(x @ D, gram, method="lasso", copy_Gram=False, **options)[2]


def per_sample(X, lam, case, work):
    sparse = work == "Sparse graph"
    solve = sparse_representation if sparse else collaborative_representation
    solve(X[:5], lam)  # compiles, or loads the compiled code
    seconds, ours = timed(lambda: solve(X, lam))
    memory = peak_megabytes(lambda: solve(X, max(lam, 0.1)))  # lam changes no array's size
    picked, gram = np.linspace(0, len(X) - 1, SAMPLED).astype(int), X @ X.T
    peers = {"SPAMS": 5, "scikit-learn LARS": 5} if sparse else {"scikit-learn Ridge": 200}

    def cost(D, x, b):
        return np.sum((x - D @ b) ** 2) + lam * np.sum(np.abs(b) if sparse else b**2)

    for peer, target in peers.items():
        spent = mine = theirs = 0
        for j in picked:  # building each sample's dictionary is not counted against the peer
            rest = np.arange(len(X)) != j
            D, x = X[rest].T, X[j]
            if peer == "SPAMS":
                call = partial(spams_lasso, D, x, lam)
            elif sparse:
                call = partial(lars, D, x, lam, gram[rest][:, rest])
            else:
                call = partial(ridge, D, x, lam)
            took, b = timed(call, most=1)
            spent += took
            mine, theirs = mine + cost(D, x, ours.coef[rest, j]), theirs + cost(D, x, b)
        reached = f"objective {mine:.8f} against {theirs:.8f}, on {SAMPLED} samples"
        whole, as_good = spent * len(X) / SAMPLED, mine <= theirs * (1 + 1e-9)
        floor = 2 if sparse else 0
        yield Row(work, peer, case, seconds, whole, target, reached, as_good, memory, floor)


def ridge(D, x, lam):
    return Ridge(lam, fit_intercept=False).fit(D, x).coef_
