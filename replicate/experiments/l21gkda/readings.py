"""Six ways to settle what the L21GKDA paper leaves open, and the methods under each."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from replicate.experiments.claims import Reading
from replicate.methods.classic import Fisherfaces
from replicate.methods.regression import KDA, L21FLDA, L21GKDA, SparseDA

SCALING, RESPONSES, SOLVER = "image scaling", "class responses", "solver settings"
UNIT_IMAGES, RAW_IMAGES = "unit-length images", "pixels from 0 to 1"
RANKED, AS_BUILT = "ranked responses of unit length", "responses as Gram–Schmidt leaves them"
GENERAL, SYMMETRIC = "a general eigensolver", "a symmetric eigensolver"
RIDGE = "a ridge for KDA and more pixels for SDA"
RESCALED = "KDA by least squares and every direction at unit length"

_KINDEST = {SCALING: UNIT_IMAGES, RESPONSES: RANKED, SOLVER: GENERAL}
#: The most favourable to the authors. Its fits get the most splits.
KINDEST = Reading("kindest", _KINDEST, shown=True)
READINGS = (
    Reading("literal", _KINDEST | {RESPONSES: AS_BUILT}),
    KINDEST,
    Reading("0–1 pixels", _KINDEST | {SCALING: RAW_IMAGES}),
    Reading("symmetric", _KINDEST | {RESPONSES: AS_BUILT, SOLVER: SYMMETRIC}),
    Reading("unit directions", _KINDEST | {RESPONSES: AS_BUILT, SOLVER: RESCALED}),
    Reading("ridge KDA", _KINDEST | {SOLVER: RIDGE}),
)

#: Without a ridge KDA's eigenvalues tie, and a solver's rounding chooses the basis. A seeded draw
#: of the same kind stands in for that, so that every machine gets the same rates.
KDAS = {
    GENERAL: KDA(basis="oblique", scaling="unit", normalize=False),
    SYMMETRIC: KDA(basis="random", normalize=False),
    RESCALED: KDA(basis="gram-schmidt", scaling="unit", normalize=False),
    RIDGE: KDA(mu=1e-3, center=True, scaling="unit", normalize=False),
}
#: What the solver settings change in the other methods.
_SETTINGS: dict[tuple[str, str], dict[str, Any]] = {
    (SYMMETRIC, "Fisherfaces"): {"scaling": "constraint"},
    (RIDGE, "SDA"): {"max_nonzero": 100},
    **{(RESCALED, method): {"scaling": "unit"} for method in ("L21GKDA", "L21FLDA", "SDA")},
}
#: As the docstrings give them. The protocol has scaled the images already.
METHODS = {
    "L21GKDA": L21GKDA(solver="paper", basis="gram-schmidt", normalize=False),
    "KDA": KDA(basis="random", scaling="unit", normalize=False),
    "L21FLDA": L21FLDA(solver="paper", basis="gram-schmidt", normalize=False),
    "Fisherfaces": Fisherfaces(),
    "SDA": SparseDA(tol=0.1, normalize=False),
}
PAIR = ["L21GKDA", "L21FLDA"]


def published_method(method: str, **parameters: Any) -> Any:
    """A fresh copy of one of ``METHODS``, with any parameters given in place of the paper's."""
    return clone(METHODS[method]).set_params(**parameters)


def response_length(reading: Reading, n_train: int) -> float:
    """The length of each response: 1, or that of the indicator of ``n_train`` images."""
    return float(np.sqrt(n_train)) if reading.choices[RESPONSES] == AS_BUILT else 1.0


def method_under(reading: Reading, method: str, n_train: int, ordered: bool = False) -> Any:
    """One of the five methods under a reading. ``ordered``: the order of its features matters."""
    model = clone(KDAS[reading.choices[SOLVER]] if method == "KDA" else METHODS[method])
    if method in PAIR:  # longer responses come to the same as a smaller penalty and tolerance
        length = response_length(reading, n_train)
        model.set_params(mu=0.01 / length, tol=0.01 / length**2)
    model.set_params(**_SETTINGS.get((reading.choices[SOLVER], method), {}))
    in_response_order = model.get_params().get("basis") == "gram-schmidt"
    if ordered and in_response_order and reading.choices[RESPONSES] == RANKED:
        model.set_params(basis="ranked")
    return model


def label(reading: Reading, method: str) -> str:
    """A method, with the choices that touch it. Readings that give it one label share its fits."""
    touching = [SCALING]
    if method in PAIR:
        touching.append(RESPONSES)
    if method == "KDA" or (reading.choices[SOLVER], method) in _SETTINGS:
        touching.append(SOLVER)
    return f"{method} ({', '.join(reading.choices[choice] for choice in touching)})"


def rows_under(reading: Reading, table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose labels belong to a reading, under the methods' plain names."""
    return pd.concat(
        table[table.method == label(reading, method)].assign(method=method) for method in METHODS
    )


def stacked(tables: Mapping[Reading, pd.DataFrame]) -> pd.DataFrame:
    """A table for each reading, as one that starts with the column ``reading``."""
    named = {reading.name: table for reading, table in tables.items()}
    return pd.concat(named, names=["reading", None]).reset_index(level=0).reset_index(drop=True)
