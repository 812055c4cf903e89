"""A small mock microscope on the bench, with no daemon and no process around it."""

from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

from pollenmon.clock import ManualClock
from pollenmon.drivers.mock.microscope import MockMicroscope
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.monitor.station.scanning.loop import ScanJob, ScanProgress, scan

NOON = datetime(2026, 4, 15, 12, tzinfo=UTC)
DEPOSIT = Deposit(NOON - timedelta(hours=1), NOON, air_volume_m3=0.1)
SMALL = {
    "modality": "widefield",
    "frame_pixels": 256,
    "pixel_size_um": 0.8,
    "bank": 4,
    "layout": {"deposit_size_um": (450, 450)},
    "air": {"grains_m3": {"betula": 200}, "debris_m3": 0},
}
"""Nine fields, with some twenty grains."""
CLEAN_AIR = {"grains_m3": {}, "debris_m3": 0}


def fault(kind, start_s=0, end_s=None, **more):
    end = None if end_s is None else NOON + timedelta(seconds=end_s)
    return {"kind": kind, "start": NOON + timedelta(seconds=start_s), "end": end, **more}


class Bench:
    def __init__(self, driver=MockMicroscope, scanning=None, **table):
        self.clock = ManualClock(NOON)
        self.settings = ScanSettings(**scanning or {})
        self.driver = driver(MockMicroscopeSettings(**SMALL | table), self.clock)
        self.microscope = GuardedMicroscope(self.driver, lambda action, allowance_s: nullcontext(), 1)

    def steps(self, progress=None, interval_s=3600):
        job = ScanJob("key", DEPOSIT, self.settings, None, self.clock, interval_s, NOON.timestamp())
        return scan(self.microscope, job, progress or ScanProgress())
