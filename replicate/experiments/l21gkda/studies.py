"""What is run. Each database has its own studies, so that one is enough to rerun its share."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from replicate.experiments.claims import Reading
from replicate.experiments.evaluation import Sweep
from replicate.experiments.l21gkda import figures, findings
from replicate.experiments.l21gkda.protocols import (
    DATABASES,
    MUS,
    SIZE,
    SPLITS,
    UNCROPPED,
    PaperDatabase,
    coefficients,
    experiments,
    fitting_time,
    objectives,
    on_first_split,
    subset_rates,
)
from replicate.experiments.l21gkda.readings import (
    KINDEST,
    METHODS,
    PAIR,
    READINGS,
    SCALING,
    UNIT_IMAGES,
    label,
    method_under,
    published_method,
    response_length,
)
from replicate.experiments.study import Experiment, Measurement, Study
from replicate.methods.regression import KDA

TUNED_SPLITS = 10
SWEEPS = {
    "L21GKDA": Sweep(METHODS["L21GKDA"], mu=MUS),
    "L21FLDA": Sweep(METHODS["L21FLDA"], mu=MUS),
    "KDA": Sweep(KDA(basis="gram-schmidt", normalize=False), mu=(0.0, 1e-4, 1e-3, 0.01, 0.1)),
    "Fisherfaces": Sweep(METHODS["Fisherfaces"], pca_components=(0.95, 0.98, 0.995)),
    "SDA": Sweep(METHODS["SDA"], max_nonzero=(50, 100)),
}
#: Choices that are not readings, each tried at one training size beside the method that it varies.
VARIANTS = {
    "L21GKDA (50 iterations)": published_method("L21GKDA", tol=0),
    "L21GKDA (optimum)": published_method("L21GKDA", solver="fast"),
    "L21GKDA (centred)": published_method("L21GKDA", center=True),
    "L21FLDA (optimum)": published_method("L21FLDA", solver="fast"),
    "Fisherfaces (98%)": published_method("Fisherfaces", pca_components=0.98),
}


def _every_reading(
    name: str, database: PaperDatabase, n_train: int, methods: Iterable[str], **changes: Any
) -> list[Experiment]:
    """Each different fit that the readings ask for, once. Figure 2's are swept over μ."""
    ordered, most = name == "dimensions", database.table_splits if name == "paper" else SPLITS
    groups: dict[tuple[bool, int], dict[str, Any]] = defaultdict(dict)
    for reading in READINGS:
        for method in methods:
            model, called = method_under(reading, method, n_train, ordered), label(reading, method)
            if name == "mu":
                model = Sweep(model, mu=[mu / response_length(reading, n_train) for mu in MUS])
            many = database.whole_figure5 if ordered else called == label(KINDEST, method)
            if ordered and many and method in PAIR:
                model.set_params(tol=0)
            splits = most if many else database.few_splits
            groups[reading.choices[SCALING] == UNIT_IMAGES, splits][called] = model
    return [
        run
        for (unit, splits), group in groups.items()
        for run in experiments(
            name, database, group, n_train, repeats=splits, unit_length=unit, **changes
        )
    ]


def _measured(
    measure: Callable[..., pd.DataFrame],
    database: PaperDatabase,
    n_train: int,
    wanted: Iterable[tuple[Reading, str]],
) -> list[Measurement]:
    """One measurement on the first split, of each (reading, method) that is wanted."""
    groups: dict[bool, dict[str, Any]] = defaultdict(dict)
    for reading, method in wanted:
        unit = reading.choices[SCALING] == UNIT_IMAGES
        groups[unit][label(reading, method)] = method_under(reading, method, n_train)
    functions = [partial(on_first_split, measure, g, n_train, unit) for unit, g in groups.items()]
    return [Measurement(measure.__name__, database.name, each, SIZE) for each in functions]


def _tables(number: int, database: PaperDatabase) -> Study:
    runs: list[Experiment | Measurement] = []
    for n in database.sizes:
        runs += _every_reading("paper", database, n, METHODS)
        timed = [(KINDEST, method) for method in METHODS]
        if n * database.people < np.prod(SIZE):  # the sizes that the claim about time covers
            timed += product(READINGS, PAIR)
        runs += _measured(fitting_time, database, n, timed)
    runs += experiments(
        "variants", database, VARIANTS, database.sizes[1], repeats=database.few_splits
    )
    folds = 3 if database.people < 50 else 1  # so that each choice rests on over 100 images
    swept = experiments(
        "swept", database, SWEEPS, database.default, repeats=TUNED_SPLITS, validation_folds=folds
    )
    runs += [replace(run, for_tuning=True) for run in swept]
    title = f"Tables 1 and {number}: iterations, rates and times on {database.title}"
    summarise, draw = (
        partial(findings.tables, database),
        partial(figures.draw, database.title, ["rates"]),
    )
    return Study(f"tables_{database.title.lower()}", title, runs, summarise, draw)


def _curves(database: PaperDatabase) -> Study:
    n = database.default
    counts = [1, *np.linspace(0, database.people - 1, 14)[1:].round().astype(int).tolist()]
    path = {"L21GKDA": Sweep(VARIANTS["L21GKDA (optimum)"], mu=(0.01, 0.04, 0.1, 0.2, 0.4))}
    runs: list[Experiment | Measurement] = [
        *_every_reading("mu", database, n, PAIR),
        *_measured(objectives, database, n, product(READINGS, PAIR)),
        *_every_reading("dimensions", database, n, METHODS, dimensions=counts),
        *experiments("kept", database, path, n, repeats=database.few_splits, inspect=subset_rates),
    ]
    title = f"Figures 2, 4 and 5, and the rate against images kept, on {database.title}"
    draw = partial(figures.draw, database.title, ["figure2", "figure4", "figure5", "kept"])
    return Study(
        f"curves_{database.title.lower()}", title, runs, partial(findings.curves, database), draw
    )


def _pictures() -> Study:
    wanted = list(product(READINGS, ["L21GKDA", "KDA", "SDA"]))
    runs = [
        run for each in DATABASES for run in _measured(coefficients, each, each.default, wanted)
    ]
    title = "Figures 1 and 3: faces, and the rows of the coefficients"
    return Study("pictures", title, runs, findings.rows, figures.pictures)


STUDIES = [
    *(_tables(number, database) for number, database in enumerate(DATABASES, 2)),
    *(_curves(database) for database in DATABASES),
    Study(
        "mu_overall",
        "Figure 2 in the mean over ORL, AR and PIE",
        # These fits are in the cache by now.
        [run for each in DATABASES for run in _every_reading("mu", each, each.default, PAIR)],
        findings.peaks,
        partial(figures.draw, "ORL, AR and PIE (mean)", ["figure2"]),
    ),
    Study(
        "mu_uncropped",
        "Figure 2 on uncropped ORL",
        _every_reading("mu", UNCROPPED, UNCROPPED.default, PAIR),
        partial(findings.penalty, UNCROPPED),
        partial(figures.draw, UNCROPPED.title, ["figure2"]),
    ),
    _pictures(),
]
_BUILT_IN = PaperDatabase("built-in ORL", "orl", 40, (3, 5, 7), 3)
DEMO = Study(
    "demo",
    "Demonstration: Table 2's protocol on built-in ORL, 32 × 32",
    [
        run
        for n in _BUILT_IN.sizes
        for run in experiments("paper", _BUILT_IN, METHODS, n, repeats=_BUILT_IN.few_splits)
    ],
    findings.demo,
    partial(figures.draw, _BUILT_IN.title, ["rates"]),
)
