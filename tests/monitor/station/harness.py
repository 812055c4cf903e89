"""A small simulated station, run through the real daemon on stepped time."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

from fastapi.testclient import TestClient

from benchmarks.waiting import wait_until
from pollenmon.api.web.app import create_app
from pollenmon.monitor.access.accounts import Accounts
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.daemon.daemon import Daemon
from pollenmon.monitor.station.daemon.stepping import next_step_s
from pollenmon.monitor.station.lock import station_lock
from pollenmon.monitor.station.status import Status
from pollenmon.monitor.store.files.models import DEMO_MODEL

START = datetime(2024, 4, 14, 10, tzinfo=UTC)

SMALL_STATION = {
    "microscope": {
        "driver": "mock",
        "frame_pixels": 512,
        "z_step_um": 0.8,
        "dwell_us": 5,
        "bank": 8,
        "air": {"grains_m3": {"betula": 30}, "debris_m3": 10, "dust_m3": 0},
        "layout": {"deposit_size_um": (800, 800)},
    },
    "trap": {"driver": "mock"},
    "scanning": {"target_count": 8},
    "recognition": {"model": str(DEMO_MODEL), "workers": 1},
    "retention": {"min_free_gb": 0.01},
    "clock": {"start": START},
}
"""0.6 m³ an hour on 0.64 mm²: about 18 birch grains a slide, of which a scan sees 8."""


def at(hours):
    return START + timedelta(hours=hours)


def merged(tables, changes):
    """Tables are merged key by key. None removes a key, and `grains_m3` is replaced whole."""
    result = dict(tables)
    for key, value in changes.items():
        is_table = isinstance(value, dict) and isinstance(result.get(key), dict) and key != "grains_m3"
        result[key] = merged(result[key], value) if is_table else value
    return {key: value for key, value in result.items() if value is not None}


class ThreadWorkers:
    """Recognition in the test's own process, which saves each test a worker's start."""

    def __init__(self):
        self.pool, self.running = ThreadPoolExecutor(1), None

    def free(self):
        return int(self.running is None or self.running.done())

    def parcel(self, path):
        return path

    def submit(self, within, timeout_s, work, *arguments):
        self.running = self.pool.submit(work, *arguments)
        return self.running

    def is_jobs_fault(self, error):
        return True

    def status(self):
        return Status()

    def close(self):
        self.pool.shutdown()


class RunningStation:
    def __init__(self, station, daemon, client):
        self.station, self.daemon, self.client, self.clock = station, daemon, client, station.clock

    def settle(self, queue=True):
        """Wait until the station has done all that is due, or without `queue`, until its source has."""
        self.daemon.wake()
        wait_until(lambda: self.daemon.is_idle if queue else self.daemon.source_is_idle, self.health, every_s=0.015)
        self.daemon.record_health()

    def run(self, hours=0, minutes=0, queue=True):
        """Step the clock this far. A scan that is then under way is finished, so a little more time may pass."""
        self.run_until(self.clock.now() + timedelta(hours=hours, minutes=minutes), queue)

    def run_until(self, instant, queue=True):
        self.settle(queue)
        while (left_s := (instant - self.clock.now()).total_seconds()) > 0:
            self.clock.sleep(min(left_s, next_step_s(self.clock, self.station.config.sampling.interval)))
            self.settle(queue)

    def request(self, method, path, body=None, **query):
        answer = self.client.request(method, path, json=body, params=query or None)
        assert answer.is_success, answer.text
        return answer.json()

    def get(self, path, **query):
        return self.request("GET", path, **query)

    def health(self):
        return self.get("/api/v1/health")

    def codes(self):
        """Of the conditions that hold now."""
        return {condition["code"] for condition in self.health()["conditions"]}

    def events(self):
        """Oldest first."""
        return self.get("/api/v1/events", limit=1000)["items"][::-1]

    def values(self, taxon="betula", resolution="sample"):
        return self.get("/api/v1/concentrations", taxon=taxon, resolution=resolution)["items"]


@contextmanager
def running_station(folder, changes=None, processes=False, base=SMALL_STATION):
    """Entered again on the same folder, it resumes. With `processes`, its workers are those that it configures."""
    config = parse_configuration(merged(base, changes or {}), folder / "station.toml")
    with ExitStack() as stack:
        stack.enter_context(station_lock(config))
        station = stack.enter_context(Station(config))
        daemon = stack.enter_context(Daemon(station, paced=False, workers=None if processes else ThreadWorkers()))
        token = Accounts(station.data_dir).add_token(f"test-{time.time_ns()}")
        client = TestClient(
            create_app(station), base_url="http://localhost", headers={"Authorization": f"Bearer {token}"}
        )
        yield RunningStation(station, daemon, stack.enter_context(client))
