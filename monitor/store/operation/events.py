"""A station's event log. Its ids rise in the order of their commits, so alerts can follow it with a cursor."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select

from pollenmon.monitor.store.tables.operation import events
from pollenmon.monitor.store.tables.values import stations


@dataclass(frozen=True)
class Event:
    time: datetime
    kind: Literal["raised", "cleared", "note"]
    """A condition is raised once and cleared once. A note is something that happened, such as a command."""
    code: str
    severity: Literal["info", "warning", "fault"]
    message: str
    advice: str | None = None
    made_by: str | None = None
    id: int = 0


_e = events.c
_EVENTS = select(*(_e[name] for name in Event.__dataclass_fields__))


def lock_station(db: Connection, station_id: int) -> None:
    """Until the transaction ends, so that writers take turns on PostgreSQL too."""
    db.execute(select(stations.c.id).where(stations.c.id == station_id).with_for_update(key_share=True))


def add_events(db: Connection, station_id: int, new: Sequence[Event]) -> None:
    if new:
        lock_station(db, station_id)
        rows = [{key: value for key, value in asdict(event).items() if key != "id"} for event in new]
        db.execute(insert(events).values(station_id=station_id), rows)


def events_after(db: Connection, station_id: int, after_id: int, limit: int = 100) -> list[Event]:
    """Oldest first."""
    query = _EVENTS.where(_e.station_id == station_id, _e.id > after_id).order_by(_e.id)
    return [Event(*row) for row in db.execute(query.limit(limit))]


def latest_events(db: Connection, station_id: int, before_id: int | None = None, limit: int = 100) -> list[Event]:
    """Newest first."""
    query = _EVENTS.where(_e.station_id == station_id, *([] if before_id is None else [_e.id < before_id]))
    return [Event(*row) for row in db.execute(query.order_by(_e.id.desc()).limit(limit))]


def drop_events(db: Connection, station_id: int, before: datetime) -> None:
    """The newest stays, or SQLite would give its id out again and a cursor would skip the next event."""
    newest = select(func.max(_e.id)).scalar_subquery()
    db.execute(delete(events).where(_e.station_id == station_id, _e.time < before, _e.id < newest))
