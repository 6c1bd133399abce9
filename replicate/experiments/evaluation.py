"""Faces → split → fit → classifier → tidy table, for any methods under one protocol."""

import logging
import os
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from tqdm.auto import tqdm

from replicate.checks import check_option
from replicate.data import Faces
from replicate.experiments.cache import cache_key, cached, everything_in
from replicate.experiments.identity import identities, short_id
from replicate.experiments.protocol import Protocol, left_blank, values_of
from replicate.experiments.samples import (
    Samples,
    as_samples,
    people_and_photographs,
    rows_are_units,
)
from replicate.experiments.splits import FirstSplit, GivenSplit, Rows
from replicate.experiments.trial import COLUMNS, Split, describe, last_split, trial
from replicate.solvers.threads import one_thread

log = logging.getLogger("replicate.experiments")


class Sweep:
    """An estimator and values to try for its parameters.

    Examples
    --------
    >>> from replicate import MMC, Sweep
    >>> Sweep(MMC(), alpha=[0.1, 1])
    Sweep(MMC(), alpha=[0.1, 1])
    """

    def __init__(self, estimator: Any, **values: Sequence[Any]) -> None:
        self.estimator, self.values = estimator, values

    def __repr__(self) -> str:
        values = [f"{name}={tried!r}" for name, tried in self.values.items()]
        return f"Sweep({', '.join([repr(self.estimator), *values])})"


def candidates(method: Any) -> list[tuple[dict[str, Any], Any]]:
    """The parameters and the estimator for each point of a sweep; one, for a plain estimator."""
    sweep = method if isinstance(method, Sweep) else Sweep(method)
    grid = ParameterGrid(sweep.values)
    return [(point, clone(sweep.estimator).set_params(**point)) for point in grid]


def evaluate(
    methods: Mapping[str, Any],
    faces: Faces | tuple[Any, ...] | Samples,
    protocol: Protocol,
    *,
    name: str | None = None,
    n_jobs: int | None = None,
    progress: bool | str = False,
    errors: str = "raise",
    cache: Memory | str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Score methods on the same splits of the same prepared faces.

    Parameters
    ----------
    methods : mapping
        Names, and scikit-learn transformers, plain or in a ``Sweep``. An ``image_shape`` or a
        ``random_state`` left at None is filled in.
    faces : Faces, or (X, y)
        X is any table of numbers with a row for each sample, and is used unscaled. Methods that
        need an image are then left out and named, as they are under a protocol with ``reduce``.
        With (X, y, groups), a random split keeps each group of a class on one side.
    protocol : Protocol
    name : str, optional
        What the results call the database; by default ``faces.name``, or "features".
    n_jobs : int, optional
        Fits to run at once, each on one thread. A ``joblib.parallel_config`` is respected.
    progress : bool or str
        Show a progress bar, with this label.
    errors : {"raise", "record"}
        With "record", a failed fit gives a row with an ``error`` and no rate.
    cache : folder or joblib.Memory, optional
        Keeps each fit's scores until the faces, the parameters, a library's version or this
        package's files change. A method or protocol that holds code of your own is never cached.

    Returns
    -------
    DataFrame
        A row for each ``method``, ``candidate``, ``split``, ``setting`` (the ``classifier`` and
        ``condition``, if there are several) and ``dimension``. Join several with ``pd.concat``.

        - ``rate`` is in %, as is ``validation``, which the protocol may ask for.
        - ``n_train`` is the mean number of training images a person.
        - ``seconds`` is the time to fit and to transform the training set.
        - ``person_rates`` are in the order of the sorted labels. For (X, y) with under eight
          classes, intervals are over rows or groups instead, and there is one for each of those.
        - ``match_rates`` are the % of tests whose person is among the first 1, 2, ... matches.
          The SVM has none, and a sweep of over ten dimensions has them at its last alone.
        - A swept parameter has a column, called ``param_NAME`` if its own name is taken.
        - ``test_people``, ``test_photographs`` and the columns that end in ``_id`` tell the
          functions that read results which rows belong together.

    Examples
    --------
    >>> from replicate import NDA2D, Protocol, RandomSplit, evaluate, load_faces
    >>> faces = load_faces("orl", size=(32, 32))
    >>> results = evaluate({"2DNDA": NDA2D()}, faces, Protocol(RandomSplit(8), repeats=3))
    >>> len(results), bool(results.rate.mean() > 90)
    (3, True)
    """
    check_option(errors, "errors", ("raise", "record"))
    if not isinstance(protocol, Protocol):
        raise ValueError("protocol must be a Protocol, such as Protocol(RandomSplit(5)).")
    faces = as_samples(faces)
    methods = _runnable(methods, has_images=isinstance(faces, Faces) and protocol.reduce is None)
    tried = [(label, *each) for label, method in methods.items() for each in candidates(method)]
    people, photographs = people_and_photographs(faces)
    pairs = protocol.all_indices(faces)  # made once, here, so that all methods get the same
    _report_oddities(faces, protocol, pairs[0])
    rest = replace(protocol.for_samples(faces), split=GivenSplit())  # all but the splitting
    call, values = uuid.uuid4().hex, values_of(faces)
    units = photographs if rows_are_units(faces) else people
    data = values, people, photographs, units
    splits = [Split(call, number, pair, *data, rest) for number, pair in enumerate(pairs)]
    about = identities(faces, protocol, pairs, units)

    cache = Memory(cache, verbose=0) if isinstance(cache, str | os.PathLike) else cache
    keys = [None if cache is None else cache_key(estimator) for _, _, estimator in tried]
    shared = None if cache is None else cache_key(everything_in(faces), rest)
    tasks = [(split, i) for split in splits for i in range(len(tried))]
    options = _batches(len(splits), len(tried), n_jobs) | without_temporary_files()
    outcomes = Parallel(n_jobs=n_jobs, return_as="generator", **options)(
        delayed(_run)(
            tried[i][2],
            split,
            errors,
            cache,
            shared and keys[i] and (shared, keys[i], split.number, split.rows),
        )
        for split, i in tasks
    )
    title = progress if isinstance(progress, str) else None
    bar = tqdm(outcomes, title, len(tasks), leave=False, unit="fit", disable=not progress)
    outcomes = list(bar)
    last_split(None)  # frees the folds

    taken = COLUMNS.union(*(outcome[0] for outcome in outcomes))
    rows, estimator_ids = [], [short_id(estimator) for _, _, estimator in tried]
    for outcome, (split, i) in zip(outcomes, tasks, strict=True):
        label, point, _ = tried[i]
        head = {"database": name or faces.name, "method": label, "candidate": describe(point)}
        head |= {f"param_{key}" if key in taken else key: value for key, value in point.items()}
        tail = about[split.number] | {"estimator_id": estimator_ids[i]}
        rows += [head | {"split": split.number} | row | tail for row in outcome]
    return pd.DataFrame(rows)


def needing_images(methods: Mapping[str, Any]) -> list[str]:
    """The methods that treat a sample as a matrix, and have not been told its shape."""
    return [
        label
        for label, method in methods.items()
        if any(left_blank(estimator, "image_shape") for _, estimator in candidates(method))
    ]


def _runnable(methods: Mapping[str, Any], has_images: bool) -> dict[str, Any]:
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError('methods must name at least one estimator: {"2DNDA": NDA2D()}.')
    left_out = [] if has_images else needing_images(methods)
    message = f"{', '.join(map(str, left_out))}: without an image_shape, these need images."
    if len(left_out) == len(methods):
        raise ValueError(f"No method can run on rows of features. {message}")
    if left_out:
        log.warning("Left out %s", message)
    return {label: method for label, method in methods.items() if label not in left_out}


def _report_oddities(faces: Samples, protocol: Protocol, pair: Rows) -> None:
    """Say what in the first split moves the rate. A split of the user's own is kept as it is."""
    (train, test), (people, photographs) = pair, people_and_photographs(faces)
    if strangers := np.sum(~np.isin(people[test], people[train])):
        log.warning(
            f"In the first split, {strangers} of {len(test)} test images are of people with no "
            "training image, and count as mistakes."
        )
    copies, has_images = len(faces) - len(set(photographs)), isinstance(faces, Faces)
    leaks = np.isin(photographs[test], photographs[train]).sum()
    if leaks and has_images:
        log.warning(
            f"In the first split, {leaks} of {len(test)} test images look like copies of training "
            "images, which flatters every method. RandomSplit keeps copies on one side."
        )
    was_told = ("photograph" if has_images else "group") in faces.meta
    if copies and not was_told and isinstance(protocol.split, FirstSplit):
        advice = 'set faces.meta["photograph"] = range(len(faces))'
        log.warning(
            f"{copies} samples look like copies of others, and are never tested against them. If "
            f"they are not copies, {advice if has_images else 'pass (X, y, range(len(y)))'}."
        )


def _batches(n_splits: int, fits_a_split: int, n_jobs: int | None) -> dict[str, Any]:
    """Options for ``Parallel`` that keep fits together where they share work.

    A worker gets whole splits, so that each is prepared once. With few splits that would leave
    workers idle, so it gets runs of neighbouring candidates, which often share a graph.
    """
    workers = joblib.effective_n_jobs(n_jobs)
    size = fits_a_split if n_splits >= 4 * workers else max(1, fits_a_split // (8 * workers) * 2)
    return {"batch_size": size, "pre_dispatch": f"2 * n_jobs * {size}"}


def without_temporary_files() -> dict[str, Any]:
    """Options for ``Parallel`` where the temporary folder's path is not ASCII, which it refuses.

    Arrays then go to the workers by pipe, and the folder that is named instead is never written.
    """
    folder = os.environ.get("JOBLIB_TEMP_FOLDER") or tempfile.gettempdir()
    return {} if folder.isascii() else {"max_nbytes": None, "temp_folder": Path(folder).anchor}


def _run(
    estimator: Any, split: Split, errors: str, cache: Memory | None, key: Any
) -> list[dict[str, Any]]:
    try:
        with one_thread():  # so that rounding does not depend on n_jobs
            return cached(cache, key, partial(trial, estimator, split))
    except Exception as error:
        if errors == "raise":
            raise
        return [{"setting": "", "rate": np.nan, "error": f"{type(error).__name__}: {error}"}]
