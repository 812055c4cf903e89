"""Copying one station's rows from one database to another, of either kind, which may hold other stations."""

from typing import Any

import numpy as np
from sqlalchemy import Column, ColumnElement, Connection, Table, delete, func, insert, select, true, update

from pollenmon.monitor.aerobiology.values import CELL
from pollenmon.monitor.store.migrate import new_epoch
from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.tables import all_tables
from pollenmon.monitor.store.tables.values import counter, published, series, stations
from pollenmon.progress import Progress, no_progress

_ROWS_AT_ONCE = 2000


def rows_of(table: Table, station_id: int) -> ColumnElement[bool] | None:
    """Those that lead to the station by foreign keys. None for a table that all stations share."""
    if table is stations:
        return stations.c.id == station_id
    ranked = sorted(table.foreign_keys, key=lambda key: (key.column.table is not stations, key.parent.name))
    for key in ranked:
        if not key.parent.nullable and (above := rows_of(key.column.table, station_id)) is not None:
            return key.parent.in_(select(key.column).where(above))
    return None


def _tables() -> list[Table]:
    return [table for table in all_tables().sorted_tables if table is not counter]


def lock_tables(db: Connection) -> None:
    """Other stations wait, while readers go on. A writer of SQLite has this already."""
    if db.dialect.name == "postgresql":
        names = ", ".join(map(db.dialect.identifier_preparer.format_table, all_tables().sorted_tables))
        db.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")


def remove_station(db: Connection, station_id: int) -> None:
    """If it had published anything, every cursor ends with it."""
    if db.scalar(select(func.max(series.c.stamp)).where(series.c.station_id == station_id)):
        db.execute(update(counter).values(epoch=new_epoch()))
    for table in reversed(_tables()):
        if (own := rows_of(table, station_id)) is not None:
            db.execute(delete(table).where(own))


def _shift_cells(packed: bytes, shift: int) -> bytes:
    cells = np.frombuffer(packed, CELL).copy()
    cells["stamp"][cells["stamp"] > 0] += shift
    return cells.tobytes()


def copy_station(source: Connection, target: Connection, station_id: int, progress: Progress = no_progress) -> None:
    """Ids and stamps move up past those in the target, so in an empty one they stay as they are."""
    stamps = target.execute(select(counter.c.stamp)).scalar_one()
    shifts: dict[Column[Any], int] = {published.c.stamp: stamps, series.c.stamp: stamps}
    tables = _tables()
    for done, table in enumerate(tables):
        progress("Tables", done, len(tables))
        numbered = table.autoincrement_column
        if numbered is not None:
            shifts[numbered] = target.scalar(select(func.max(numbered))) or 0
        shifts |= {key.parent: shifts.get(key.column, 0) for key in table.foreign_keys}
        _copy_table(source, target, table, station_id, {c.name: shifts[c] for c in table.c if shifts.get(c)})
        if numbered is not None and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, numbered.name)
            target.execute(select(func.setval(sequence, func.max(numbered))))
    target.execute(update(counter).values(stamp=stamps + source.execute(select(counter.c.stamp)).scalar_one()))
    progress("Tables", len(tables), len(tables))


def _copy_table(source: Connection, target: Connection, table: Table, station_id: int, shifts: dict[str, int]) -> None:
    own = rows_of(table, station_id)
    statement = upsert(target, table).on_conflict_do_nothing() if own is None else insert(table)
    query = select(table).where(true() if own is None else own).execution_options(yield_per=_ROWS_AT_ONCE)
    for batch in source.execute(query).mappings().partitions():
        rows = [dict(row) for row in batch]
        for row in rows:
            # Zero is the stamp of a series that has published nothing, and null refers to no row.
            row.update({name: row[name] + shift for name, shift in shifts.items() if row[name]})
            if table is published and "stamp" in shifts:
                row["cells"] = _shift_cells(row["cells"], shifts["stamp"])
        target.execute(statement, rows)
