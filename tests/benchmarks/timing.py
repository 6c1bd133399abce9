"""How a benchmark is timed and reported. Each ``bench_*.py`` beside this file yields rows."""

import time
from dataclasses import dataclass

from replicate import load_faces
from replicate.data import find_database


@dataclass(frozen=True)
class Row:
    """One case of one target. A target's ratio is the geometric mean over its cases."""

    work: str  # what is timed; rows with the same work and peer make one target
    peer: str
    case: str
    seconds: float
    peer_seconds: float
    target: float  # the least acceptable peer_seconds / seconds
    reached: str  # the objectives or gaps that show the answers to be as good
    as_good: bool  # whether ours is as good an answer as the peer's
    megabytes: float  # our peak memory
    floor: float = 0  # the least acceptable ratio of any one case


def timed(function, budget=1.0, most=7):
    """The best time of up to ``most`` calls within ``budget`` seconds, and the result."""
    times = []
    while not times or (sum(times) < budget and len(times) < most):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_megabytes(function):
    """The most memory that one call holds in NumPy arrays and Python objects."""
    import tracemalloc

    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def held(*names, **options):
    """Yield (name, faces) for each of these databases that this machine holds."""
    for name in names:
        if name == "orl" or find_database(name) is not None:
            yield name, load_faces(name, **options)
        else:
            print(f"skipped: {name} is not in REPLICATE_DATA")
