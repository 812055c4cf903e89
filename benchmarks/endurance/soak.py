"""Run simulated weeks through the daemon, and fail unless memory, open files and disk stay flat."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from benchmarks.endurance.running import Command
from benchmarks.endurance.small_station import write_configuration
from benchmarks.waiting import wait_until
from pollenmon.clock import SteppedClock
from pollenmon.monitor.station.spooling.spool import folder_bytes

Reading = dict[str, float]

PERIODS = 6
ALLOWED_GROWTH = 0.05
FLAT = ("Daemon, MB", "Worker, MB", "Scan, MB", "Open files")
BUDGETS_MB = {"stacks": 40, "images": 10}
BANK = 2
"""The mock renders each particle of its bank on first sight and keeps it. A large bank fills for weeks, like a leak."""


def _processes(daemon: Command, data: Path) -> dict[str, psutil.Process]:
    """Found once: a process that is replaced later would hide a leak, and so ends the run with an error."""
    children = [child for child in daemon.process.children() if "spawn_main" in str(child.cmdline())]
    worker, scan = sorted(children, key=lambda child: str(data / "clock") in {one.path for one in child.memory_maps()})
    return {"Daemon": daemon.process, "Worker": worker, "Scan": scan}


def _read(processes: dict[str, psutil.Process], data: Path) -> Reading:
    return {
        **{f"{name}, MB": process.memory_info().rss / 1e6 for name, process in processes.items()},
        "Open files": sum(process.num_fds() for process in processes.values()),
        **{f"{name}/, MB": folder_bytes(data / name) / 1e6 for name in BUDGETS_MB},
        "Database, MB": (data / "pollenmon.sqlite").stat().st_size / 1e6,
    }


def _periods(daemon: Command, data: Path, days: float) -> Iterator[Reading]:
    """The medians of each period, since a single look may catch a process with a field in hand."""
    wait_until(lambda: daemon.get("/api/v1/current")["values"], "a first value", every_s=1)
    clock, processes = SteppedClock(data / "clock"), _processes(daemon, data)
    for period in range(1, PERIODS + 1):
        day, readings, deadline_s = days * period / PERIODS, [], time.monotonic() + 3600
        while not readings or clock.elapsed_s() < day * 86400:
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"the station stands still: {daemon.get('/api/v1/health')}")
            daemon.get("/api/v1/current")
            readings.append(_read(processes, data))
            time.sleep(0.5)
        yield {"Up to simulated day": day} | {name: median(one[name] for one in readings) for name in readings[0]}


def _samples_with_values(daemon: Command) -> int:
    count, path = 0, "/api/v1/concentrations?taxon=betula&resolution=sample"
    while path:
        page = daemon.get(path)
        count, path = count + sum(item["concentration"] is not None for item in page["items"]), page["next"]
    return count


def _faults(periods: list[Reading], measured: int, expected: float) -> list[str]:
    """The first period is the warm-up, in which kernels load and the bank and the budgets fill."""
    early, last = periods[1], periods[-1]
    faults = [f"{name} grew" for name in FLAT if last[name] > early[name] * (1 + ALLOWED_GROWTH)]
    faults += [f"{name}/ is over its budget" for name, most in BUDGETS_MB.items() if last[f"{name}/, MB"] > most]
    return faults + ["too few samples have a value"] * (measured < 0.95 * expected)


def soak(folder: Path, days: float, interval_minutes: int) -> list[str]:
    budgets = {f"{name}_gb": most / 1000 for name, most in BUDGETS_MB.items()}
    config = write_configuration(
        folder,
        microscope={"bank": BANK},
        retention={"stacks_days": 999, "history_days": 2, **budgets},
        sampling={"interval_minutes": interval_minutes},
        scanning={"target_count": 4},
    )
    periods, expected = [], days * 1440 / interval_minutes - 1
    with Command(folder / "log", "run", "--config", config) as daemon:
        for period in _periods(daemon, folder.resolve() / "data", days):
            if not periods:
                print(f"| {' | '.join(period)} |")
            print(f"| {' | '.join(f'{amount:.3g}' for amount in period.values())} |", flush=True)
            periods.append(period)
        measured = _samples_with_values(daemon)
        daemon.stop()
    print(f"{measured} simulated samples have a value")
    return _faults(periods, measured, expected)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=30)
    parser.add_argument("--interval-minutes", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        found = soak(Path(name), options.days, options.interval_minutes)
    print("; ".join(found) or f"flat: nothing grew by over {ALLOWED_GROWTH:.0%} from the second period to the last")
    raise SystemExit(bool(found))
