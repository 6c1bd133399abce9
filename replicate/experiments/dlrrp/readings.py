"""Six ways to settle what the DLRRP paper leaves open, and the results that belong to each."""

from typing import NamedTuple

import pandas as pd

from replicate.experiments.claims import Reading

RAW, UNIT_IMAGES = "pixels from 0 to 1", "unit-length images"
UNCENTRED = "unit length after uncentred PCA"
PLAIN, ANGULAR = "the plain affinity and LPP", "an angular affinity and supervised LPP"
#: Each value of ``directions`` (see ``variants``), which settles the eigensolver and the scaling.
DIRECTIONS = {
    "eigh": "eigh(A, B) as it is",
    "rescaled": "eigh(A, B) rescaled to unit length",
    "inverse": "eig(inv(B) A)",
    "qz": "the QZ algorithm",
    "constraint": "seeded ties under the constraint",
    "unit": "seeded ties at unit length",
}


def _choices(pixels: str, directions: str, graphs: str = PLAIN) -> dict[str, str]:
    return {"pixel scale": pixels, "directions": DIRECTIONS[directions], "graphs": graphs}


READINGS = (
    Reading("literal", _choices(RAW, "eigh")),
    Reading("constraint", _choices(UNIT_IMAGES, "constraint")),
    Reading("angular", _choices(UNIT_IMAGES, "unit", ANGULAR)),
    Reading("uncentred", _choices(UNCENTRED, "rescaled"), shown=True),
    Reading("raw inverse", _choices(RAW, "inverse")),
    Reading("raw QZ", _choices(RAW, "qz")),
)


class Batch(NamedTuple):
    """Fits that run together, on one scale of the pixels, and so share their graphs."""

    pixels: str
    directions: tuple[str, ...]


#: The tuned column chooses among these, so they alone are validated.
TUNABLE = Batch(UNIT_IMAGES, ("constraint", "unit"))
BATCHES = (
    TUNABLE,
    Batch(RAW, ("eigh", "inverse", "qz")),
    Batch(UNCENTRED, ("rescaled",)),
)


def rows_under(reading: Reading, results: pd.DataFrame) -> pd.DataFrame:
    """The results that belong to one reading, with its LPP and its DLRRP under those names."""
    directions = reading.choices["directions"]
    rows = results[results.pixels == reading.choices["pixel scale"]]
    rows = rows[
        rows.directions.map(DIRECTIONS).fillna(directions) == directions
    ]  # PCA has no such choice
    for name, variant in [("DLRRP", "DLRRP (angular)"), ("LPP", "LPP (supervised)")]:
        rows = rows[rows.method != (name if reading.choices["graphs"] == ANGULAR else variant)]
        rows = rows.assign(method=rows.method.replace(variant, name))
    return rows
