"""Copying one station's rows from one database to another, of either kind, which may hold other stations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    Table,
    Text,
    cast,
    delete,
    func,
    select,
    type_coerce,
    update,
)
from sqlalchemy.types import NullType

from pollenmon.monitor.aerobiology.values import CELL
from pollenmon.monitor.store.schema import insert_rows, upsert
from pollenmon.monitor.store.tables import all_tables
from pollenmon.monitor.store.tables.measurements import models
from pollenmon.monitor.store.tables.values import counter, published, series, stations
from pollenmon.progress import Progress, no_progress

_ROWS_AT_ONCE = 2000
Shifts = Mapping[Column[Any], int]
"""What is added to a column's numbers on their way."""
Batches = Iterator[Sequence[Sequence[Any]]]


def rows_of(table: Table, station_id: int) -> ColumnElement[bool] | None:
    """Those that lead to the station by foreign keys. None for a table that all stations share."""
    if table is stations:
        return stations.c.id == station_id
    for key in sorted(table.foreign_keys, key=lambda key: (key.column.table is not stations, key.parent.name)):
        if key.column.table is stations:
            return key.parent == station_id
        if not key.parent.nullable and (above := rows_of(key.column.table, station_id)) is not None:
            return key.parent.in_(select(key.column).where(above))
    return None


def _own_rows(station_id: int) -> dict[Table, ColumnElement[bool]]:
    """Each table after those that it refers to."""
    return {table: own for table in all_tables().sorted_tables if (own := rows_of(table, station_id)) is not None}


def wait_for_other_transfers(db: Connection) -> None:
    """This lock holds up nothing but its like. A writer of SQLite is alone already."""
    if db.dialect.name == "postgresql":
        db.exec_driver_sql(f"LOCK TABLE {stations.name} IN SHARE UPDATE EXCLUSIVE MODE")


def remove_station(db: Connection, station_id: int) -> None:
    for table, own in reversed(_own_rows(station_id).items()):
        db.execute(delete(table).where(own))


def copy_station(source: Connection, target: Connection, station_id: int, progress: Progress = no_progress) -> None:
    """Ids and stamps move up past those in the target, so in an empty one they stay as they are.

    The values come last: other stations cannot publish from when their stamps are taken until the commit.
    """
    if known := [dict(row) for row in source.execute(select(models)).mappings()]:
        target.execute(upsert(target, models).on_conflict_do_nothing(), known)
    tables = _own_rows(station_id)
    own_values = tables.pop(published)
    shifts: dict[Column[Any], int] = {}
    for done, (table, own) in enumerate(tables.items()):
        progress("Tables", done, len(tables) + 1)
        if (numbered := table.autoincrement_column) is not None:
            shifts[numbered] = _reserve_ids(target, numbered, source.scalar(select(func.max(numbered))) or 0)
        shifts |= {key.parent: shifts.get(key.column, 0) for key in table.foreign_keys}
        _write(target, table, _read(source, table, own, shifts))
    shift = _reserve_stamps(target, source.execute(select(counter.c.stamp)).scalar_one())
    has_published = (series.c.station_id == station_id + shifts[stations.c.id]) & (series.c.stamp > 0)
    target.execute(update(series).where(has_published).values(stamp=series.c.stamp + shift))
    shifts = {published.c.series_id: shifts[series.c.id], published.c.stamp: shift}
    _write(target, published, _with_shifted_cells(_read(source, published, own_values, shifts), shift))
    progress("Tables", len(tables) + 1, len(tables) + 1)


def _reserve_ids(db: Connection, numbered: Column[int], count: int) -> int:
    """Gives the id after which this many are free, and which other stations' new rows will pass over."""
    last = select(func.coalesce(func.max(numbered), 0))
    if db.dialect.name == "sqlite":
        return db.execute(last).scalar_one()
    # Going back to a savepoint frees the table at once, and leaves the sequence as it was set.
    with db.begin_nested() as savepoint:
        db.exec_driver_sql(f"LOCK TABLE {numbered.table.name} IN SHARE ROW EXCLUSIVE MODE")
        shift, sequence = db.execute(last).scalar_one(), func.pg_get_serial_sequence(numbered.table.name, numbered.name)
        db.execute(select(func.setval(sequence, func.greatest(func.nextval(sequence), shift + count))))
        savepoint.rollback()
    return shift


def _reserve_stamps(db: Connection, count: int) -> int:
    taken = update(counter).values(stamp=counter.c.stamp + count).returning(counter.c.stamp)
    return int(db.execute(taken).scalar_one()) - count


def _read(db: Connection, table: Table, own: ColumnElement[bool], shifts: Shifts) -> Batches:
    """As the driver gives them, which both drivers take: decoding millions of rows would be most of the work."""

    def plain(column: Column[Any]) -> ColumnElement[Any]:
        if shifts.get(column):
            return column + shifts[column]
        return cast(column, Text) if isinstance(column.type, JSON) else type_coerce(column, NullType)

    query = select(*map(plain, table.c)).where(own).order_by(*table.primary_key)
    return db.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions()


def _with_shifted_cells(batches: Batches, shift: int) -> Batches:
    def shifted(packed: bytes) -> bytes:
        cells = np.frombuffer(bytearray(packed), CELL)
        stamps = cells["stamp"]
        stamps[stamps > 0] += shift
        return cells.tobytes()

    return ([(*facts, shifted(cells)) for *facts, cells in batch] for batch in batches) if shift else batches


def _write(db: Connection, table: Table, batches: Batches) -> None:
    for batch in batches:
        insert_rows(db, list(table.c), batch)
