"""The record of each training from the station's own labels."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, RowMapping, insert, select, update

from pollenmon.monitor.store.tables.labels import candidates

_c = candidates.c


def start_candidate(db: Connection, station_id: int, operator: str, now: datetime) -> int:
    """Only one trains at a time, so any other that seems to was cut short."""
    unfinished = update(candidates).where(_c.station_id == station_id, _c.state == "training")
    db.execute(unfinished.values(state="interrupted"))
    row = insert(candidates).values(station_id=station_id, started_by=operator, started=now, state="training")
    return int(db.execute(row.returning(_c.id)).scalar_one())


def update_candidate(db: Connection, candidate_id: int, **values: Any) -> None:
    db.execute(update(candidates).where(_c.id == candidate_id).values(values))


def candidate_rows(db: Connection, station_id: int, limit: int) -> list[RowMapping]:
    query = select(candidates).where(_c.station_id == station_id).order_by(_c.id.desc()).limit(limit)
    return list(db.execute(query).mappings())
