"""What a daemon last reported, its readings over time, and how its recent samples went."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, delete, select

from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.tables.measurements import samples
from pollenmon.monitor.store.tables.operation import readings, reports

SLOT_S = 300
MAX_POINTS = 600

_r, _s = readings.c, samples.c


@dataclass(frozen=True)
class ReadingsOverTime:
    step_s: int
    times: list[datetime]
    """Evenly spaced."""
    values: dict[str, list[float | None]]
    """Null where nothing was read."""


@dataclass(frozen=True)
class SampleOutcome:
    start: datetime
    end: datetime
    finished_at: datetime
    valid: bool
    flags: list[str]
    tally_flags: list[str]
    models: list[str]
    pollen_like: int
    unknown_pollen_like: int
    failed_fields: int


def slot_of(instant: datetime) -> int:
    return int(instant.timestamp() // SLOT_S)


def save_report(db: Connection, station_id: int, report: Any, announced: Any) -> None:
    row = {"report": report, "announced": announced}
    saved = upsert(db, reports).values(station_id=station_id, **row)
    db.execute(saved.on_conflict_do_update(index_elements=[reports.c.station_id], set_=row))


def saved_report(db: Connection, station_id: int) -> Any:
    return db.scalar(select(reports.c.report).where(reports.c.station_id == station_id))


def announced_conditions(db: Connection, station_id: int) -> Any:
    return db.scalar(select(reports.c.announced).where(reports.c.station_id == station_id)) or []


def add_readings(db: Connection, station_id: int, now: datetime, values: Mapping[str, float]) -> None:
    row = {"station_id": station_id, "slot": slot_of(now), "values": dict(values)}
    db.execute(upsert(db, readings).values(row).on_conflict_do_nothing())


def readings_between(db: Connection, station_id: int, start: datetime, end: datetime) -> ReadingsOverTime:
    """A long period is thinned: each point is the last reading of its step."""
    first, last = slot_of(start), slot_of(end)
    stride = max(last - first, 0) // MAX_POINTS + 1
    slots = range(first, last + 1, stride)
    query = select(_r.slot, _r["values"]).where(_r.station_id == station_id, _r.slot.between(first, last))
    values: dict[str, list[float | None]] = {}
    for slot, read in db.execute(query.where((_r.slot - first) % max(stride // 3, 1) == 0).order_by(_r.slot)):
        for name, value in read.items():
            if name not in values:
                values[name] = [None] * len(slots)
            values[name][(slot - first) // stride] = value
    return ReadingsOverTime(stride * SLOT_S, [datetime.fromtimestamp(slot * SLOT_S, UTC) for slot in slots], values)


def drop_readings(db: Connection, station_id: int, before: datetime) -> None:
    db.execute(delete(readings).where(_r.station_id == station_id, _r.slot < slot_of(before)))


def latest_outcomes(db: Connection, series_id: int, now: datetime, limit: int) -> list[SampleOutcome]:
    """The final samples that began before now, newest first."""
    query = select(*(_s[name] for name in SampleOutcome.__dataclass_fields__))
    query = query.where(_s.series_id == series_id, _s.start <= now, _s.finished_at.is_not(None))
    return [SampleOutcome(*row) for row in db.execute(query.order_by(_s.start.desc()).limit(limit))]
