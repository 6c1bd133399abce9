"""However a study's experiments are shared out, they give the same tables in the same order."""

import os

import pandas as pd
from joblib import parallel_config

from replicate import MPCA, Protocol, RandomSplit
from replicate.experiments.runner import run_study
from replicate.experiments.study import Experiment, Findings, Measurement, Study


def test_whole_experiments_go_to_the_workers_and_come_back_in_order(tmp_path):
    def rates(n, repeats):
        plan = Protocol(RandomSplit(n), repeats)
        return Experiment("rates", "orl", {"m": MPCA(3)}, plan, (8, 8), setting={"n": n})

    where = Measurement("where", None, lambda: pd.DataFrame({"process": [os.getpid()]}))
    experiments = [rates(n, 16 if n == 3 else 1) for n in range(1, 9)]
    study = Study("demo", "Many", [*experiments, where], Findings, lambda _: {})
    alone = run_study(study, tmp_path / "alone")
    with parallel_config(n_jobs=2):
        shared = run_study(study, tmp_path / "shared", tmp_path / "cache", progress=True)
    columns = ["n", "split", "setting", "rate"]
    pd.testing.assert_frame_equal(shared["rates"][columns], alone["rates"][columns])
    assert shared["rates"].n.is_monotonic_increasing
    assert alone["where"].process[0] == os.getpid() != shared["where"].process[0]
