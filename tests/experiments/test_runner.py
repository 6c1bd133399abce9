import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

from replicate.experiments.runner import run_study
from replicate.experiments.study import Findings, Measurement, Study


def threads(faces):
    return pd.DataFrame({"threads": [pool["num_threads"] for pool in threadpool_info()]})


def test_a_measurement_runs_on_one_thread(tmp_path):
    study = Study("demo", "Threads", [Measurement("pools", "orl", threads)], Findings, lambda _: {})
    with threadpool_limits(2, user_api="blas"):
        tables = run_study(study, tmp_path)
    assert set(tables["pools"].threads) == {1}
