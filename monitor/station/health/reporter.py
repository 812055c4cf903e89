"""Gathering what the daemon's parts say into one report, and recording it."""

import socket
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pollenmon.errors import ConflictError
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.modes import note
from pollenmon.monitor.station.health.announcer import Announcer
from pollenmon.monitor.station.health.verdict import is_alive, report_adapter
from pollenmon.monitor.station.health.vitals import ClockWatch, SilenceWatch, disk_status, outcome_status
from pollenmon.monitor.station.logs import redact, secrets_in
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.status import Condition, Mode, Report, Status
from pollenmon.monitor.store.operation import health
from pollenmon.monitor.store.operation.events import lock_station
from pollenmon.monitor.store.values.series import find_series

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
        self._place = f"{socket.gethostname()}:{station.data_dir}"
        self._simulated = station.config.simulated
        self._silence = SilenceWatch(station.clock, station.config.sampling.interval)
        self._has_signed_on, self._signing = False, threading.Lock()
        self._saved: tuple[object, ...] = ()
        self._saved_s, self._saved_slot, self._stamp = -SAVE_EVERY_S, 0, -1

    def report(self, running: bool = True) -> Report:
        statuses = [*(part() for part in self.parts), self._disk, self._clock, self._samples, self._silence.status()]
        found = [condition for status in statuses for condition in status.conditions]
        if self.mode in _OUT_OF_SERVICE:
            found.append(_OUT_OF_SERVICE[self.mode])
        conditions = {one.code: replace(one, message=redact(one.message, self._secrets)) for one in found}
        readings = {name: float(value) for status in statuses for name, value in status.readings.items()}
        return Report(
            datetime.now(UTC),
            self._place,
            running,
            self._simulated,
            self.mode,
            self.model_id,
            list(conditions.values()),
            readings,
        )

    def sign_on(self) -> None:
        """Before the daemon's first write. The lock file cannot see a daemon elsewhere that has the same id."""
        station, station_id = self._station, self._station.prepare()
        with self._signing:
            if self._has_signed_on:
                return
            with station.store.write() as db:
                lock_station(db, station_id)
                saved = health.saved_report(db, station_id)
                last = saved and report_adapter.validate_python(saved)
                if last and is_alive(last) and last.place != self._place:
                    raise ConflictError(f"station {station.code} is already running at {last.place}: see station.id")
                note(db, station, "started", "The daemon started" + " after a crash" * bool(last and last.running))
                report = report_adapter.dump_python(self.report(), mode="json")
                health.save_report(db, station_id, report, health.announced_conditions(db, station_id))
            self._has_signed_on = True

    def sign_off(self) -> None:
        if self._has_signed_on:
            self.record(running=False)
            with self._station.store.write() as db:
                note(db, self._station, "stopped", "The daemon stopped")

    def record(self, running: bool = True) -> None:
        """Nothing is announced while people work on the instrument."""
        self._disk, self._clock = disk_status(self._spool), self._clock_watch.status()
        if self.mode != "running":
            self._silence.reset()
        if self.mode != "maintenance":
            self._announcer.observe(self.report().conditions)
        self.sign_on()
        self._look_at_samples()
        report, slot = self.report(running), health.slot_of(self._station.clock.now())
        gist = (running, report.mode, report.model_id, *(condition.code for condition in report.conditions))
        is_due = time.monotonic() - self._saved_s >= SAVE_EVERY_S or slot != self._saved_slot
        if is_due or gist != self._saved or self._announcer.has_news:
            self._announcer.save(report, with_readings=slot != self._saved_slot)
            self._saved, self._saved_s, self._saved_slot = gist, time.monotonic(), slot

    def _look_at_samples(self) -> None:
        in_a_day = timedelta(days=1) // self._station.config.sampling.interval
        with self._station.store.read() as db:
            series = find_series(db, self._station.code)
            self._simulated = series.simulated
            if series.stamp != self._stamp:
                outcomes = health.latest_outcomes(db, series.id, self._station.clock.now(), in_a_day + 24)
                self._samples, self._stamp = outcome_status(outcomes), series.stamp
                self._silence.note_samples(outcomes)
