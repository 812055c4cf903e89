"""Timings that are compared within one run."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Row:
    """One line of the speed table."""

    work: str
    measured: str
    target: str
    met: bool | None = None


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of a few runs on one thread. The caller compiles its kernels first."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def wall_seconds(*arguments: object, repeats: int = 3) -> float:
    """The least wall time of a few runs of a new Python process with these arguments."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(work: Callable[[], object]) -> int:
    """The most memory that Python and NumPy allocate during the work."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def print_rows(rows: list[Row]) -> None:
    for row in rows:
        verdict = {True: "met", False: "missed", None: ""}[row.met]
        print(f"| {row.work} | {row.measured} | {row.target} | {verdict} |", flush=True)
