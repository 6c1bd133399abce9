"""Time the project beside its peers: ``python tests/benchmarks/run.py [NAME...]``.

Each ``bench_NAME.py`` writes its cases to ``figures/benchmarks/cases/NAME.csv``, and
``targets.csv`` sums them all up. Everything runs on one thread. Run it on a quiet machine.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import platform
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

HERE = Path(__file__).parent
LIBRARIES = ("numpy", "scipy", "scikit-learn", "opencv-contrib-python-headless", "tensorly")
LIBRARIES += ("spams-bin", "skglm", "pillow")


def machine():
    """The processor and the versions."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    processor = names[0] if names else platform.processor()
    return f"{processor}, {os.cpu_count()} cores; Python {platform.python_version()}, {versions}"


def targets(cases):
    """Each target, with the geometric mean and the least of its cases' ratios."""
    table = cases.groupby(["work", "peer"], sort=False).agg(
        target=("target", "first"),
        floor=("floor", "first"),
        ratio=("ratio", gmean),
        least=("ratio", "min"),
        as_good=("as_good", "all"),
    )
    met = (table.ratio >= table.target) & (table.least >= table.floor) & table.as_good
    return table.assign(met=met).reset_index()


def main():
    names = sorted(file.stem.removeprefix("bench_") for file in HERE.glob("bench_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(names))
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "figures" / "benchmarks")
    options = parser.parse_args()
    (folder := options.out / "cases").mkdir(parents=True, exist_ok=True)
    for name in options.names or names:
        rows = []
        for row in import_module(f"bench_{name}").rows():
            rows.append(row)
            ratio = row.peer_seconds / row.seconds
            print(f"{row.work} | {row.case} | {row.seconds:.4g} s | {ratio:.3g}× | {row.reached}")
        if rows:
            cases = pd.DataFrame(rows)
            cases = cases.assign(ratio=cases.peer_seconds / cases.seconds, machine=machine())
            cases.to_csv(folder / f"{name}.csv", index=False, float_format="%.4g")
            print(targets(cases).to_string(index=False, float_format="{:.3g}".format), flush=True)
    table = targets(pd.concat(map(pd.read_csv, sorted(folder.glob("*.csv")))))
    table.to_csv(options.out / "targets.csv", index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
