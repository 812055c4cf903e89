"""Between `Values` and the rows of the table `published`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, LargeBinary, Select, delete, func, select

from pollenmon.monitor.aerobiology.intervals import Grid, Instants
from pollenmon.monitor.aerobiology.values import CELL, NULL_CELL, Values
from pollenmon.monitor.store.schema import insert_rows
from pollenmon.monitor.store.tables.values import published
from pollenmon.monitor.store.values.series import Series

_p = published.c
FACTS = (_p.start_us, _p.end_us, _p.provisional, _p.analysed_volume_m3, _p.flags, _p.models)


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def in_grid(series_id: int, grid: Grid) -> ColumnElement[bool]:
    return (_p.series_id == series_id) & (_p.grid == grid.key)


def to_values(rows: Sequence[Sequence[Any]], columns: Sequence[str]) -> Values:
    """From rows of `FACTS` and cells. A row that is older than a column lacks its cell."""
    start, end, provisional, volume, flags, models, packed = zip(*rows, strict=True) if rows else [()] * 7
    nulls = NULL_CELL * len(columns)
    cells = bytearray().join(row if len(row) == len(nulls) else row + nulls[len(row) :] for row in packed)
    return Values(
        np.array(start, np.int64),
        np.array(end, np.int64),
        columns,
        np.frombuffer(cells, CELL).reshape(len(rows), len(columns)),
        np.array(volume, np.float64),
        np.array(provisional, bool),
        list(map(_words, flags)),
        list(map(_words, models)),
    )


def replace_rows(db: Connection, series_id: int, grid: Grid, values: Values, stamps: Instants) -> None:
    """Store these intervals, in place of any that begin when they do."""
    db.execute(delete(published).where(in_grid(series_id, grid), _p.start_us.in_(values.start_us.tolist())))
    volumes = [None if volume != volume else volume for volume in values.analysed_volume_m3.tolist()]
    times = (values.start_us.tolist(), values.end_us.tolist(), values.provisional.tolist())
    words = (map(" ".join, values.flags), map(" ".join, values.models))
    rows = zip(*times, volumes, *words, (row.tobytes() for row in values.cells), stamps.tolist(), strict=True)
    insert_rows(db, (_p.series_id, _p.grid, *FACTS, _p.cells, _p.stamp), ((series_id, grid.key, *row) for row in rows))


def fetch(
    db: Connection,
    series: Series,
    grid: Grid,
    *conditions: ColumnElement[bool],
    taxa: Sequence[str] | None = None,
    limit: int | None = None,
) -> Values:
    """The stored rows, oldest first. Only the stretch of each row that holds `taxa` leaves the database."""
    places = [place for place, column in enumerate(series.columns) if taxa is None or column in taxa]
    first, last = (places[0], places[-1] + 1) if places else (0, 0)
    cells = func.substr(_p.cells, first * CELL.itemsize + 1, (last - first) * CELL.itemsize, type_=LargeBinary)
    # SQLite gives null for any stretch of an empty row.
    query: Select[*tuple[Any, ...]] = select(*FACTS, func.coalesce(cells, b""))
    query = query.where(in_grid(series.id, grid), *conditions).order_by(_p.start_us).limit(limit)
    values = to_values(db.execute(query).all(), series.columns[first:last])
    return values if taxa is None else values.columns(taxa)


def overlapping(series_id: int, grid: Grid, start_us: int, end_us: int) -> ColumnElement[bool]:
    """Intervals do not overlap each other, so only the last that starts by `start_us` can reach over it."""
    before = select(_p.start_us).where(in_grid(series_id, grid), _p.start_us <= start_us)
    first = before.order_by(_p.start_us.desc()).limit(1).correlate(None).scalar_subquery()
    return (_p.start_us >= func.coalesce(first, start_us)) & (_p.start_us < end_us) & (_p.end_us > start_us)


def last_interval(
    db: Connection, series_id: int, grid: Grid, *conditions: ColumnElement[bool]
) -> tuple[int, int] | None:
    query = select(_p.start_us, _p.end_us).where(in_grid(series_id, grid), *conditions)
    row = db.execute(query.order_by(_p.start_us.desc()).limit(1)).first()
    return None if row is None else (row.start_us, row.end_us)


def span_us(db: Connection, series_id: int, grid: Grid) -> tuple[int, int] | None:
    """From the start of the first interval to the end of the last."""
    first = db.scalar(select(_p.start_us).where(in_grid(series_id, grid)).order_by(_p.start_us).limit(1))
    last = last_interval(db, series_id, grid)
    return None if first is None or last is None else (first, last[1])
