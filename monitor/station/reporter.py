"""Gathering what the daemon's parts say into one report, and recording it."""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pollenmon.monitor.station.announcer import Announcer
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.logs import redact, secrets_in
from pollenmon.monitor.station.spool import Spool
from pollenmon.monitor.station.status import Condition, Mode, Report, Status
from pollenmon.monitor.station.vitals import ClockWatch, disk_status, outcome_status
from pollenmon.monitor.store import health
from pollenmon.monitor.store.series import find_series

SAVE_EVERY_S = 10.0
_OUT_OF_SERVICE = {
    "paused": Condition("paused", "warning", "Sampling is paused", "Resume it with `pollenmon resume`."),
    "maintenance": Condition(
        "maintenance", "warning", "The station is in maintenance", "End it with `pollenmon resume`."
    ),
}


class Reporter:
    def __init__(self, station: Station, spool: Spool) -> None:
        self._station, self._spool = station, spool
        self.parts: list[Callable[[], Status]] = []
        """Each answers at once, from any thread."""
        self.mode: Mode = "running"
        self.model_id: str | None = None
        self._announcer, self._clock_watch = Announcer(station), ClockWatch(station.clock)
        self._secrets = tuple(secrets_in(station.config))
        self._disk = self._clock = self._samples = Status()
        self._saved: tuple[object, ...] = ()
        self._saved_s, self._saved_slot, self._stamp = -SAVE_EVERY_S, 0, -1

    def report(self, running: bool = True) -> Report:
        statuses = [*(part() for part in self.parts), self._disk, self._clock, self._samples]
        found = [condition for status in statuses for condition in status.conditions]
        if self.mode in _OUT_OF_SERVICE:
            found.append(_OUT_OF_SERVICE[self.mode])
        conditions = {one.code: replace(one, message=redact(one.message, self._secrets)) for one in found}
        readings = {name: float(value) for status in statuses for name, value in status.readings.items()}
        return Report(datetime.now(UTC), running, self.mode, self.model_id, list(conditions.values()), readings)

    def record(self, running: bool = True) -> None:
        """Nothing is announced while people work on the instrument."""
        self._disk, self._clock = disk_status(self._spool), self._clock_watch.status()
        if self.mode != "maintenance":
            self._announcer.observe(self.report().conditions)
        self._look_at_samples()
        report, slot = self.report(running), health.slot_of(self._station.clock.now())
        gist = (running, report.mode, report.model_id, *(condition.code for condition in report.conditions))
        is_due = time.monotonic() - self._saved_s >= SAVE_EVERY_S or slot != self._saved_slot
        if is_due or gist != self._saved or self._announcer.has_news:
            self._announcer.save(report, with_readings=slot != self._saved_slot)
            self._saved, self._saved_s, self._saved_slot = gist, time.monotonic(), slot

    def _look_at_samples(self) -> None:
        self._station.prepare()
        in_a_day = timedelta(days=1) // self._station.config.sampling.interval
        with self._station.store.read() as db:
            series = find_series(db, self._station.code)
            if series.stamp != self._stamp:
                outcomes = health.latest_outcomes(db, series.id, self._station.clock.now(), in_a_day + 24)
                self._samples, self._stamp = outcome_status(outcomes), series.stamp
