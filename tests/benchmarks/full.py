"""Time the full protocols: ``python tests/benchmarks/full.py [PAPER...] [--out DIR]``.

Each paper is run as a user runs it, by ``python -m replicate run PAPER --full`` on every core, with
an empty cache. It takes about an hour in all, so ``make bench`` leaves it out.
"""

import argparse
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from replicate.experiments.runner import missing
from replicate.experiments.study import PAPERS, load_paper

TABLE = Path(__file__).parents[2] / "figures" / "benchmarks" / "interfaces" / "full.csv"
MINUTES = dict.fromkeys(PAPERS, 20) | {"l21gkda": 45, "head_to_head": 30}
GIGABYTES = 4


def measure(paper, out):
    """The wall time of a run, and the most memory that its processes held together."""
    with tempfile.TemporaryDirectory() as cache:
        arguments = ["run", paper, "--full", "--out", out or cache, "--cache", cache]
        began, peak = time.perf_counter(), 0
        run = psutil.Popen([sys.executable, "-m", "replicate", *map(str, arguments)])
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [run, *run.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.2)
        if run.returncode:
            sys.exit(f"{paper} failed.")
        return (time.perf_counter() - began) / 60, peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*", help=", ".join(PAPERS))
    parser.add_argument("--out", type=Path, help="keep the results here")
    options = parser.parse_args()
    for paper in options.papers or PAPERS:
        if absent := {name for study in load_paper(paper).studies for name in missing(study)}:
            print(f"skipped: {paper} needs {', '.join(sorted(absent))} in REPLICATE_DATA")
            continue
        minutes, gigabytes = measure(paper, options.out)
        met = minutes <= MINUTES[paper] and gigabytes <= GIGABYTES
        row = {"Work": f"`run {paper} --full`", "Minutes": minutes, "Budget (min)": MINUTES[paper]}
        row |= {"Peak (GB)": gigabytes, "Budget (GB)": GIGABYTES, "Met": "yes" if met else "**no**"}
        table = pd.concat([pd.read_csv(TABLE) if TABLE.exists() else None, pd.DataFrame([row])])
        table = table.drop_duplicates("Work", keep="last").sort_values("Work")
        table.to_csv(TABLE, index=False, float_format="%.3g")
        print(row, flush=True)


if __name__ == "__main__":
    main()
