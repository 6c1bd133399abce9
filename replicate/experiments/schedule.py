"""Sharing out a study's experiments among the workers.

``evaluate`` shares out one experiment's fits. With few splits that leaves workers idle, or has each
prepare the same split. So where a study has many such experiments, each worker takes whole ones.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from joblib import Memory, Parallel, delayed, effective_n_jobs
from tqdm.auto import tqdm

from replicate.data import Faces
from replicate.experiments.cache import cache_key, cached, everything_in
from replicate.experiments.evaluation import evaluate, without_temporary_files
from replicate.experiments.study import Experiment, Measurement
from replicate.solvers.threads import one_thread

FEW_SPLITS, MANY_EXPERIMENTS = 8, 4  # for each worker


class Run(NamedTuple):
    """An experiment, with all that a worker needs to run it."""

    experiment: Experiment | Measurement
    faces: Faces | None
    cache: Memory | None
    tuned: bool


def run_all(runs: Mapping[int, Run], title: str | None) -> dict[int, pd.DataFrame]:
    """Each run's table, in their order. With a ``title``, progress is shown."""
    workers = effective_n_jobs(None)
    small = [number for number, run in runs.items() if _splits(run) < FEW_SPLITS * workers]
    tables = {}
    if workers > 1 and len(small) >= MANY_EXPERIMENTS * workers:
        small.reverse()  # studies list their largest last, and those should not start last
        pool = Parallel(return_as="generator", batch_size=1, **without_temporary_files())
        done = pool(delayed(_table)(runs[number], n_jobs=1) for number in small)
        bar = tqdm(done, title, len(small), leave=False, unit="experiment", disable=not title)
        tables = dict(zip(small, bar, strict=True))
    rest = [number for number in runs if number not in tables]
    for place, number in enumerate(rest, 1):
        tables[number] = _table(runs[number], f"{title} {place}/{len(rest)}" if title else False)
    return {number: tables[number] for number in runs}


def _splits(run: Run) -> int:
    return run.experiment.protocol.repeats if isinstance(run.experiment, Experiment) else 1


def _table(run: Run, progress: str | bool = False, n_jobs: int | None = None) -> pd.DataFrame:
    each, faces = run.experiment, [] if run.faces is None else [run.faces]
    if isinstance(each, Measurement):
        key = cache_key(each.function, *map(everything_in, faces))
        with one_thread():  # as for fits; an idle thread that spins would count as processor time
            return cached(run.cache, key, lambda: each.function(*faces))
    protocol = replace(each.protocol, max_rank=0)  # no study draws a match curve
    protocol = protocol if run.tuned else replace(protocol, validation_folds=0)
    return evaluate(
        each.methods, faces[0], protocol, n_jobs=n_jobs, progress=progress, cache=run.cache
    )
