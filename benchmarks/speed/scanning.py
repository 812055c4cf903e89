"""What the scan loop itself costs the microscope: planning, checks and spooling, beside the hardware's own time."""

import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.timing import Row, print_rows
from pollenmon.clock import ManualClock
from pollenmon.drivers.registry import open_microscope
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.monitor.station.scanning.loop import ScanJob, ScanProgress
from pollenmon.monitor.station.scanning.tasks import scan_to_spool
from pollenmon.monitor.station.spooling.spool import Spool

FIELDS = 10
END = datetime(2026, 4, 15, 12, tzinfo=UTC)


def _seconds_per_field(folder):
    """Of the loop's CPU, and of the simulated hardware. No model spares a stack, so every grain gets one."""
    clock, rendering_s = ManualClock(END), []

    @contextmanager
    def stopwatch(action, allowance_s):
        began = time.process_time()
        yield
        rendering_s.append(time.process_time() - began)

    table = {"modality": "widefield", "bank": 8, "air": {"grains_m3": {"betula": 500}}}
    microscope = GuardedMicroscope(open_microscope("mock", table, clock), stopwatch, 30)
    job = ScanJob(
        "speed", Deposit(END - timedelta(hours=1), END, 0.6), ScanSettings(), None, clock, 3600, clock.elapsed_s()
    )
    fields = scan_to_spool(microscope, job, ScanProgress(), Spool(folder))
    next(fields)
    rendering_s.clear()
    began, began_s = time.process_time(), clock.elapsed_s()
    done = len(list(islice(fields, FIELDS)))
    return (time.process_time() - began - sum(rendering_s)) / done, (clock.elapsed_s() - began_s) / done


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        loop_s, hardware_s = _seconds_per_field(Path(scratch))
    measured = f"{loop_s * 1000:.0f} ms, {loop_s / hardware_s:.0%} of the simulated microscope's {hardware_s:.1f} s"
    return [Row("Plan, check and spool a widefield field of 1024 × 1024 (simulated)", measured, "reported")]


if __name__ == "__main__":
    print_rows(measure())
