"""The paper's open question: how often, and by how much, local methods miss the global optimum."""

from itertools import product

import numpy as np
import pandas as pd

from replicate.data import Faces
from replicate.experiments.claims import INCONCLUSIVE, Claim, Judgement, observed
from replicate.experiments.mmcl1.readings import FIXED_ALPHA, ONE_ALPHA, READINGS
from replicate.experiments.study import Findings, Tables
from replicate.solvers.l1_margin import l1_margin_direction
from replicate.solvers.l1_margin_alternation import convex_step
from replicate.solvers.l1_margin_ascent import ascend
from replicate.solvers.l1_margin_basis import eigenbasis
from replicate.solvers.l1_margin_fast import primal_dual_in_eigenbasis
from replicate.solvers.l1_margin_global import l1_margin_global
from replicate.solvers.l1_margin_problem import margin, margin_rows

HIT = 0.1  # a shortfall below this, in % of the optimum, counts as reaching it
NEAR = 1.0  # a run has converged if one convex step gains less than this % of the optimum
MOST = 90  # the % of runs that must converge
STEPS = {f"ascent, γ = {gamma}": float(gamma) for gamma in ("0.1", "0.001", "0.00001")}


def shortfalls(faces: Faces, draws: int = 30) -> pd.DataFrame:
    """Each method's first direction against the global one, on five images each of a few people."""
    rng = np.random.default_rng(0)
    everyone = [np.flatnonzero(faces.labels == label) for label in np.unique(faces.labels)]
    rows = []
    for people, draw in product([4, 8, 12], range(draws)):
        chosen = [rng.permutation(everyone[i])[:5] for i in rng.permutation(len(everyone))[:people]]
        X, codes = faces.vectors[np.concatenate(chosen)], np.repeat(np.arange(people), 5)
        B, H, _, basis = eigenbasis(*margin_rows(X, codes))
        starts = rng.standard_normal((10, X.shape[1])) @ basis
        for alpha in [FIXED_ALPHA, 1, 5]:
            found = {
                name: ascend(B, H, alpha, starts[0], gamma, max_iter=100_000)
                for name, gamma in (STEPS | {"ascent, line search": None}).items()
            }
            climbs = [l1_margin_direction(B, H, alpha, start=start) for start in starts]
            found["alternation, random start"] = climbs[0]
            found["alternation, LDA start"] = l1_margin_direction(B, H, alpha)
            found["alternation, best of 10"] = max(climbs, key=lambda climb: climb.objective)
            optimum = l1_margin_global(B, H, alpha).objective
            ends = {name: (each.coef, each.objective) for name, each in found.items()}
            fast = primal_dual_in_eigenbasis(eigenbasis(B, H), alpha, 1).coef[:, 0]
            ends["fast solver"] = fast, float(margin(B, H, alpha, fast))
            for name, (w, J) in ends.items():
                # With the signs of Bw frozen, J is concave: if that problem has a better
                # point, J rises all the way to it, and w was no local maximum.
                further = convex_step(B.T @ np.where(B @ w < 0, -1.0, 1.0), H, alpha).objective
                row = {"people": people, "alpha": alpha, "draw": draw, "method": name}
                row["shortfall"] = 100 * (1 - J / optimum)
                rows.append(row | {"gain": 100 * (further - J) / optimum})
    return pd.DataFrame(rows)


def converges(stops: pd.DataFrame) -> Judgement:
    """Supported if at every α some step size brings most runs near a local maximum.

    It is a near miss if that holds at some α only, since the authors may have used no other.
    """
    best = stops.groupby("alpha").converged.max()
    shares = ", ".join(f"{share:.0f}% at α = {alpha:g}" for alpha, share in best.items())
    seen = (
        f"With the best fixed step, the runs to which a convex step adds under {NEAR:g}% are "
        f"{shares}. The condition is {MOST}% at every α."
    )
    holds = best >= MOST
    if holds.any() and not holds.all():
        return Judgement(INCONCLUSIVE, note=seen)
    return observed(holds.all(), seen)


def findings(results: Tables) -> Findings:
    """How often each method reaches the optimum, and the paper's claim of convergence."""
    runs = results["runs"]
    runs = runs.assign(reached=100.0 * (runs.shortfall < HIT), near=100.0 * (runs.gain < NEAR))
    summary = runs.groupby(["method", "people", "alpha"], sort=False).agg(
        reached=("reached", "mean"),
        shortfall=("shortfall", "mean"),
        worst=("shortfall", "max"),
        runs=("shortfall", "size"),
    )
    ascents = runs[runs.method.str.startswith("ascent")].groupby(["method", "alpha"], sort=False)
    stops = ascents.agg(converged=("near", "mean"), median_gain=("gain", "median")).reset_index()
    text = "On ORL, MMC-L1's ascent climbs to a local maximum"
    fixed = stops[stops.method.isin(STEPS)]  # the line search is ours
    at_one_alpha = {ONE_ALPHA: fixed[fixed.alpha == FIXED_ALPHA]}
    return Findings(
        {"shortfalls": summary.reset_index(), "stops": stops},
        [Claim(text, converges, central=True, table="stops")],
        dict.fromkeys(READINGS, fixed) | at_one_alpha,  # the ascent, whatever a reading's solver
    )
