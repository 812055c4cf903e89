"""Timings that are compared within one run."""

import statistics
import subprocess
import sys
import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from threadpoolctl import threadpool_limits

ABOUT_TEN = 11
"""The most that ten times the work may multiply the time by."""


@dataclass(frozen=True)
class Row:
    """One line of the speed table."""

    work: str
    measured: str
    target: str
    met: bool | None = None


def _timed(work: Callable[[], object], clock: Callable[[], float]) -> float:
    began_s = clock()
    work()
    return clock() - began_s


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of a few runs on one thread. The caller compiles its kernels first."""
    with threadpool_limits(1):
        return min(_timed(work, time.process_time) for _ in range(repeats))


def clock_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time of a few runs, for work that other processes do."""
    return min(_timed(work, time.perf_counter) for _ in range(repeats))


def _python(*arguments: object) -> str:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{arguments[:6]} failed: {done.stderr[-2000:]}")
    return done.stdout


def wall_seconds(*arguments: object, repeats: int = 3) -> float:
    """Of a new Python process with these arguments."""
    return clock_seconds(lambda: _python(*arguments), repeats)


@contextmanager
def watching(probe: Callable[[], float]) -> Iterator[list[float]]:
    """What a thread reads again and again during the block."""
    readings, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            readings.append(probe())

    with ThreadPoolExecutor(1) as thread:
        watched = thread.submit(watch)
        try:
            yield readings
        finally:
            done.set()
        watched.result()


def _resident_mb(process: psutil.Process) -> float:
    try:
        return process.memory_info().rss / 1e6
    except psutil.NoSuchProcess:
        return 0.0


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    """Resident, of the largest of its processes."""
    output: str


def command(*arguments: object) -> Run:
    """`pollenmon` with these arguments, once, by the clock on the wall."""
    own = psutil.Process()
    before = set(own.children(recursive=True))
    with watching(lambda: max(map(_resident_mb, set(own.children(recursive=True)) - before), default=0)) as sizes:
        began_s, output = time.perf_counter(), _python("-m", "pollenmon", *arguments)
        seconds = time.perf_counter() - began_s
    return Run(seconds, max(sizes), output)


def growth(work: str, small: Run, large: Run, *, streams: bool = True) -> Row:
    """`large` had ten times the input. Within a quarter more, memory counts as the same."""
    slower, larger = large.seconds / small.seconds, large.peak_mb / small.peak_mb
    measured = f"{large.seconds:.1f} s, {slower:.1f}× a tenth of it; {large.peak_mb:.0f} MB, {larger:.2f}×"
    met = slower <= ABOUT_TEN and (larger <= 1.25 or not streams)
    return Row(work, measured, "about 10× at most" + ", no more memory" * streams, met)


def spread(work: str, seconds: Mapping[str, float]) -> Row:
    """Many timings in one row. All of them go to standard error."""
    ranked = [f"`{name}` {1e3 * seconds[name]:.0f} ms" for name in sorted(seconds, key=seconds.get, reverse=True)]
    print(*ranked, sep="\n", file=sys.stderr)
    median_ms = 1e3 * statistics.median(seconds.values())
    return Row(f"{len(seconds)} {work}", f"median {median_ms:.0f} ms; slowest {', '.join(ranked[:4])}", "")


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
