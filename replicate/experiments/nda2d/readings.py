"""Six ways to settle what the 2DNDA paper leaves open, and the results that belong to each."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from replicate.experiments.claims import Reading
from replicate.experiments.selection import choose

SCALING = {"unit": "unit-length eigenvectors", "constraint": "constraint scaling"}
NEIGHBOURS = "neighbour counts"
PICKED = "k1, k2 and α picked on the test set"
STANDARDISED = "the nearest neighbour on standardised features"
#: The algorithm as printed: a stock solver gives the eigenvectors of inv(Sw) Sb unit length.
_LITERAL = {
    "scaling": SCALING["unit"],
    "classifier": "nearest neighbour",
    NEIGHBOURS: "k1 = k2 = α = 2",
}
_CONSTRAINT = _LITERAL | {"scaling": SCALING["constraint"]}
READINGS = (
    Reading("literal", _LITERAL),
    Reading("centroid", _LITERAL | {"classifier": "nearest centroid"}),
    Reading("SVM", _LITERAL | {"classifier": "SVM"}),
    Reading("standardised", _LITERAL | {"classifier": STANDARDISED}),
    Reading("constraint", _CONSTRAINT),
    Reading("constraint, best k", _CONSTRAINT | {NEIGHBOURS: PICKED}, shown=True),
)


def standardised(methods: Mapping[str, Any]) -> dict[str, Any]:
    """The methods, each followed by a scaling of every feature to unit variance."""
    return {name: make_pipeline(method, StandardScaler()) for name, method in methods.items()}


def rows_under(reading: Reading, results: Mapping[str, Any]) -> pd.DataFrame:
    """Each method's results under one reading, from Table 1's experiments."""
    rows = results["paper"][results["paper"].scaling == reading.choices["scaling"]]
    if reading.choices[NEIGHBOURS] == PICKED:
        rows = pd.concat([choose(results["grid"], "test"), rows[rows.method != "2DNDA"]])
    return pd.DataFrame(rows[rows.classifier == reading.choices["classifier"]].assign(setting=""))
