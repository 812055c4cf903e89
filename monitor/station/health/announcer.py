"""Turning the conditions that hold now into events, one when each begins and one when it has ended."""

import logging
from collections import deque
from collections.abc import Sequence

from pydantic import TypeAdapter

from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.health.verdict import report_adapter
from pollenmon.monitor.station.status import Condition, Report
from pollenmon.monitor.store.operation import health
from pollenmon.monitor.store.operation.events import Event, add_events

log = logging.getLogger(__name__)

QUIET_S = 300.0
"""A condition has ended once it has stayed away this long, so one that comes and goes is announced once."""
MAX_UNSAVED = 1000
_conditions = TypeAdapter(list[Condition])


class Announcer:
    """Events wait in memory while the database is away, so that its own outage is in the log afterwards."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._raised: dict[str, tuple[Condition, float]] = {}
        self._unsaved: deque[Event] = deque(maxlen=MAX_UNSAVED)
        self._has_loaded = False

    @property
    def has_news(self) -> bool:
        return bool(self._unsaved)

    def observe(self, conditions: Sequence[Condition]) -> None:
        now, now_s = self._station.clock.now(), self._station.clock.elapsed_s()
        for new in conditions:
            if new.code not in self._raised:
                self._announce(Event(now, "raised", new.code, new.severity, new.message, new.advice))
            self._raised[new.code] = new, now_s
        for code, (old, seen_s) in list(self._raised.items()):
            if now_s - seen_s >= QUIET_S:
                self._announce(Event(now, "cleared", code, old.severity, f"No longer so: {old.message}"))
                del self._raised[code]

    def save(self, report: Report, with_readings: bool) -> None:
        station_id = self._station.prepare()
        with self._station.store.write() as db:
            if not self._has_loaded:
                self._take_over(_conditions.validate_python(health.announced_conditions(db, station_id)))
            raised = _conditions.dump_python([condition for condition, _ in self._raised.values()])
            health.save_report(db, station_id, report_adapter.dump_python(report, mode="json"), raised)
            add_events(db, station_id, self._unsaved)
            if with_readings:
                health.add_readings(db, station_id, self._station.clock.now(), report.readings)
        self._unsaved.clear()

    def _take_over(self, earlier: list[Condition]) -> None:
        """What the last run had announced is not announced again."""
        for old in earlier:
            self._raised.setdefault(old.code, (old, self._station.clock.elapsed_s()))
            if again := next((event for event in self._unsaved if event.code == old.code), None):
                self._unsaved.remove(again)
        self._has_loaded = True

    def _announce(self, event: Event) -> None:
        level = logging.ERROR if event.severity == "fault" else logging.WARNING
        log.log(
            logging.INFO if event.kind == "cleared" else level,
            "%s",
            event.message,
            extra={"event": event.kind, "code": event.code},
        )
        self._unsaved.append(event)
