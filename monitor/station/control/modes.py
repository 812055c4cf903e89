"""Pausing a station, and taking it out of service. Like every command this is a row, which the daemon follows."""

from sqlalchemy import Connection

from pollenmon.errors import InputError
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.status import Mode
from pollenmon.monitor.store.operation.commands import add_command, list_commands
from pollenmon.monitor.store.operation.events import Event, add_events

MAX_REASON_LENGTH = 500
_ANNOUNCEMENTS = {"running": "Resumed", "paused": "Paused", "maintenance": "Maintenance began"}


def note(db: Connection, station: Station, code: str, message: str, made_by: str | None = None) -> None:
    add_events(db, station.id, [Event(station.clock.now(), "note", code, "info", message, made_by=made_by)])


def current_mode(db: Connection, station_id: int) -> Mode:
    latest = list_commands(db, station_id, "mode", limit=1)
    mode: Mode = latest[0].arguments["mode"] if latest else "running"
    return mode


def set_mode(station: Station, mode: Mode, made_by: str, reason: str = "") -> None:
    """It holds until it is set again, also over a restart."""
    if len(reason) > MAX_REASON_LENGTH:
        raise InputError(f"a reason has at most {MAX_REASON_LENGTH} characters")
    station.prepare()
    with station.store.write() as db:
        if current_mode(db, station.id) != mode:
            add_command(db, station.id, "mode", {"mode": mode}, made_by, station.clock.now())
            note(db, station, mode, ": ".join(filter(None, (_ANNOUNCEMENTS[mode], reason))), made_by)
