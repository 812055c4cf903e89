from datetime import datetime, timedelta

import pytest

from benchmarks.waiting import wait_until
from tests.monitor.station.spooling.filling import spooled_station


@pytest.mark.parametrize(("days", "way"), [(-1, "back"), (20_000, "forward")])
def test_health_is_still_recorded_after_the_computers_clock_is_set(tmp_path, monkeypatch, days, way):
    class SetClock(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + timedelta(days=days)

    with spooled_station(tmp_path) as station:
        wait_until(lambda: "disk_free_bytes" in station.health()["readings"])
        for module in ("pollenmon.clock", "apscheduler.schedulers.base"):
            monkeypatch.setattr(f"{module}.datetime", SetClock)
        wait_until(lambda: any(f"clock was set {way}" in event["message"] for event in station.events()))
