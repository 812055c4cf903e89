"""The change log: a cursor over the stamps of published values. Mirrors, streams and notifiers all follow it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, cast

from pydantic import Field
from sqlalchemy import Connection, select
from typing_extensions import TypedDict

from pollenmon.errors import InputError, PollenmonError
from pollenmon.monitor.aerobiology.intervals import Grid, Resolution
from pollenmon.monitor.store.tables.values import counter, published
from pollenmon.monitor.store.values import value_rows
from pollenmon.monitor.store.values.items import Item, to_items
from pollenmon.monitor.store.values.series import Series, find_series, get_series, list_series

DEFAULT_INTERVALS, MAX_INTERVALS = 200, 1000
_p = published.c


class StaleCursorError(PollenmonError):
    """The cursor is from before a restore, or from another database. Its holder must start again."""


class Change(Item):
    """A value's latest revision. Its key is station, series, resolution, zone, day_start_hour, start and taxon."""

    station: str
    series: str
    simulated: bool
    resolution: Resolution
    zone: str | None
    day_start_hour: int | None
    level_scheme: str


class Changes(TypedDict):
    items: list[Change]
    cursor: Annotated[str, Field(description="Give this as `since` the next time.")]
    more: Annotated[bool, Field(description="Whether further changes are waiting already.")]


@dataclass(frozen=True)
class _Cursor:
    """A row moves to the end of the log whenever one of its cells changes, and takes its older cells along.

    So a reader that is part of the way through needs two places: the rows that it has passed, and the cells that it
    is sure to have. They meet when it reaches the end.
    """

    epoch: str
    cells: int
    rows: int

    def __str__(self) -> str:
        return f"{self.epoch}-{self.cells}-{self.rows}"


def _end_of_log(db: Connection) -> _Cursor:
    epoch, stamp = db.execute(select(counter.c.epoch, counter.c.stamp).where(counter.c.id == 1)).one()
    return _Cursor(epoch, stamp, stamp)


def latest_cursor(db: Connection) -> str:
    """For a reader that wants only what happens from now on."""
    return str(_end_of_log(db))


def database_epoch(db: Connection) -> str:
    """Changes with each restore, after which no earlier cursor or row number means anything."""
    return _end_of_log(db).epoch


def _parse(since: str | None, end: _Cursor) -> _Cursor:
    if since in (None, "", "0"):
        return _Cursor(end.epoch, 0, 0)
    parts = re.fullmatch(r"([0-9a-f]+)-([0-9]{1,18})-([0-9]{1,18})", since or "")
    if parts is None:
        raise InputError("this is no cursor: give the `cursor` of an earlier answer, or none to get everything")
    cursor = _Cursor(parts[1], int(parts[2]), int(parts[3]))
    if cursor.epoch != end.epoch or max(cursor.cells, cursor.rows) > end.rows:
        raise StaleCursorError("the database was restored or replaced: drop your copy, and start again with no cursor")
    return cursor


def read_changes(
    db: Connection,
    since: str | None,
    *,
    series: Sequence[Series] | None = None,
    resolutions: Sequence[Resolution] | None = None,
    intervals: int = DEFAULT_INTERVALS,
) -> Changes:
    """The changed values of at most this many intervals. `db` must come from `Store.read`."""
    end = _end_of_log(db)
    cursor = _parse(since, end)
    query = select(*value_rows.FACTS, _p.cells, _p.series_id, _p.grid, _p.stamp).where(_p.stamp > cursor.rows)
    if series is not None:
        query = query.where(_p.series_id.in_([one.id for one in series]))
    if resolutions:
        named = _p.grid.in_(resolutions)
        query = query.where(named | _p.grid.like("1d %") if "1d" in resolutions else named)
    rows = db.execute(query.order_by(_p.stamp).limit(intervals + 1)).all()
    more, runs = len(rows) > intervals, defaultdict(list)
    for *facts, series_id, grid, _ in rows[:intervals]:
        runs[series_id, grid].append(facts)
    owners = {series_id: get_series(db, series_id) for series_id in {series_id for series_id, _ in runs}}
    items = [
        change
        for (series_id, grid), run in runs.items()
        for change in _changes(owners[series_id], Grid.from_key(grid), run, cursor.cells)
    ]
    reached = _Cursor(end.epoch, cursor.cells, rows[intervals - 1].stamp) if more else end
    return {"items": items, "cursor": str(reached), "more": more}


def _changes(series: Series, grid: Grid, rows: Sequence[Sequence[object]], after: int) -> list[Change]:
    values, scheme = value_rows.to_values(rows, series.columns), series.measurement.scheme
    place = {
        "station": series.station,
        "series": series.name,
        "simulated": series.simulated,
        "resolution": grid.resolution,
        "zone": grid.day and grid.day.zone,
        "day_start_hour": grid.day and grid.day.start_hour,
        "level_scheme": scheme.name,
    }
    return [cast(Change, {**place, **item}) for item in to_items(values, grid, scheme, values.cells["stamp"] > after)]


def followed_series(db: Connection, station: str | None, name: str | None, own_station: str) -> list[Series] | None:
    """All that are stored, all of one station, or one by its name."""
    if name:
        return [find_series(db, station or own_station, name)]
    return list_series(db, find_series(db, station).station) if station else None
