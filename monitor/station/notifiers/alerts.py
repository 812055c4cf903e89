"""A post when a condition is raised or cleared: once, and together with whatever else has happened."""

import html
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from pollenmon.monitor.station.configuration.notifiers import AlertSettings
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.health.announcer import QUIET_S
from pollenmon.monitor.station.health.verdict import database_fault
from pollenmon.monitor.station.notifiers.cursors import Bookmark
from pollenmon.monitor.station.notifiers.webhooks import post
from pollenmon.monitor.store.database import DatabaseUnavailableError
from pollenmon.monitor.store.operation.events import Event, events_after, latest_events
from pollenmon.monitor.store.values.changes import database_epoch

_EVENTS_A_POST = 200
_LINES_OF_TEXT = 10


def _line(event: Event) -> str:
    if event.kind == "cleared":
        return event.message
    return f"{event.severity.capitalize()}: {event.message.removesuffix('.')}. {event.advice or ''}".rstrip()


class Alerts:
    def __init__(self, station: Station, settings: AlertSettings) -> None:
        self._station, self._settings = station, settings
        self._bookmark = Bookmark(station.data_dir, "alerts", settings.url.get_secret_value())
        self._quiet_until = 0.0
        self._outage: Event | None = None
        self._outage_told = False
        self._outage_end: Event | None = None

    def deliver(self) -> None:
        if time.monotonic() < self._quiet_until:
            return
        try:
            epoch, events = self._unsent()
        except DatabaseUnavailableError as error:
            self._tell_outage(error)
            return
        wanted = []
        if self._outage and self._outage_told:
            now, message = self._station.clock.now(), f"No longer so: {self._outage.message}"
            self._outage_end = replace(self._outage, time=now, kind="cleared", message=message, advice=None)
            wanted.append(self._outage_end)
        wanted += filter(self._is_wanted, events)
        if wanted:
            self._post(wanted)
        self._outage, self._outage_told = None, False
        if events:
            self._bookmark.move(f"{epoch}-{events[-1].id}")

    def _is_wanted(self, event: Event) -> bool:
        """The log tells of an outage too, once the database is back, and clears it a quiet time later."""
        end = self._outage_end
        if end and event.code == end.code and event.time < end.time + timedelta(seconds=2 * QUIET_S):
            return False
        return event.kind != "note" and (event.severity == "fault" or self._settings.severity == "warning")

    def _unsent(self) -> tuple[str, list[Event]]:
        station_id = self._station.prepare()
        with self._station.store.read() as db:
            epoch = database_epoch(db)
            # A new receiver is spared the past, and so is an old one after a restore, which renumbers the events.
            if not (self._bookmark.place or "").startswith(f"{epoch}-"):
                newest = latest_events(db, station_id, limit=1)
                self._bookmark.move(f"{epoch}-{newest[0].id if newest else 0}")
            after = int((self._bookmark.place or "").rpartition("-")[2])
            return epoch, events_after(db, station_id, after, _EVENTS_A_POST)

    def _tell_outage(self, error: DatabaseUnavailableError) -> None:
        """The event log is in the database, so it cannot carry this one fault. A single failed read is let pass."""
        if self._outage is None:
            fault = database_fault(error)
            self._outage = Event(self._station.clock.now(), "raised", fault.code, "fault", fault.message, fault.advice)
        elif not self._outage_told:
            self._post([self._outage])
            self._outage_told = True

    def _post(self, events: Sequence[Event]) -> None:
        code, simulated = self._station.code, self._station.config.simulated
        lines = [f"pollenmon {code}{' (simulated)' * simulated}", *map(_line, events[-_LINES_OF_TEXT:])]
        # Chat services show `text`, and would take angle brackets in it for links and mentions.
        text = html.escape("\n".join(lines), quote=False)
        message = {"type": "alert", "station": code, "simulated": simulated, "text": text, "events": events}
        post(self._settings.url, self._settings.secret, message)
        self._quiet_until = time.monotonic() + self._settings.pause_s
