"""Reading a series, a stretch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from sqlalchemy import Connection

from pollenmon.errors import NotFoundError
from pollenmon.monitor.aerobiology.intervals import LENGTH_US, SOURCE, Day, Grid, Resolution, from_us, to_us
from pollenmon.monitor.aerobiology.values import Values
from pollenmon.monitor.store.tables.values import published
from pollenmon.monitor.store.values import value_rows
from pollenmon.monitor.store.values.publishing import means_between
from pollenmon.monitor.store.values.series import Series
from pollenmon.taxa import known_id, taxon_id

_p = published.c
_DAYS_AT_ONCE = 100
"""Of days that are not stored, and so are computed from all of their sources."""


@dataclass(frozen=True)
class Selection:
    """The intervals that begin at or after `start` and before `end`."""

    resolution: Resolution = "sample"
    taxa: Sequence[str] | None = None
    """Names of taxa or sums, in any usual spelling. The default is the series' taxa."""
    start: datetime | None = None
    end: datetime | None = None
    day: Day | None = None
    """For `1d`. The default is the series' own day."""


def selected_taxa(series: Series, names: Sequence[str] | None) -> list[str]:
    """A real taxon that the series lacks is selected, and null. A misspelt one is refused."""
    held = {taxon_id(column): column for column in series.columns}
    for name in names or ():
        if taxon_id(name) not in held and known_id(name) is None:
            raise NotFoundError(f"there is no taxon {name!r}; this series has {', '.join(series.taxa) or 'none yet'}")
    return list(dict.fromkeys(held.get(id_, id_) for id_ in map(taxon_id, names))) if names else series.taxa


def span(db: Connection, series: Series, resolution: Resolution = "sample") -> tuple[datetime, datetime] | None:
    """From the start of the first interval at this resolution to the end of the last."""
    found = value_rows.span_us(db, series.id, series.grid(resolution))
    return found and (from_us(found[0]), from_us(found[1]))


def read_page(db: Connection, series: Series, selection: Selection, intervals: int) -> tuple[Values, datetime | None]:
    """At most this many intervals, and the `start` of the rest if there is any.

    Means run without a break from the series' first to its last: in a gap they are null, with revision zero.
    """
    grid, taxa = series.grid(selection.resolution, selection.day), selected_taxa(series, selection.taxa)
    start_us, end_us = _limits(db, series, grid, selection)
    if start_us >= end_us:
        return value_rows.to_values([], taxa), None
    if grid == SOURCE:
        values = value_rows.fetch(
            db, series, grid, _p.start_us.between(start_us, end_us - 1), taxa=taxa, limit=intervals + 1
        )
        if len(values) <= intervals:
            return values, None
        return values.rows(np.arange(intervals)), from_us(values.start_us[-1])
    intervals = intervals if series.keeps(grid) else min(intervals, _DAYS_AT_ONCE)
    edges = grid.edges(start_us, min(end_us, start_us + (intervals + 1) * LENGTH_US[grid.resolution]))
    edges = edges[edges >= start_us][: intervals + 1]
    if len(edges) < 2:
        return value_rows.to_values([], taxa), None
    first, last = int(edges[0]), int(edges[-1])
    if series.keeps(grid):
        values = value_rows.fetch(db, series, grid, _p.start_us.between(first, last - 1), taxa=taxa)
    else:
        values = means_between(db, series, grid, first, last).columns(taxa)
    return values.spread_over(edges[:-1], edges[1:]), from_us(last) if last < end_us else None


def _limits(db: Connection, series: Series, grid: Grid, selection: Selection) -> tuple[int, int]:
    held = value_rows.span_us(db, series.id, grid if series.keeps(grid) else SOURCE)
    if held is None:
        return 0, 0
    first = held[0] if series.keeps(grid) else int(grid.edges(held[0], held[0] + 1)[0])
    start_us = first if selection.start is None else max(first, to_us(selection.start))
    return start_us, held[1] if selection.end is None else min(held[1], to_us(selection.end))


def stream(db: Connection, series: Series, selection: Selection, intervals: int = 2000) -> Iterator[Values]:
    """The whole selection, oldest first, in stretches that all have the same taxa."""
    while True:
        values, rest = read_page(db, series, selection, intervals)
        if len(values):
            yield values
        if rest is None:
            return
        selection = replace(selection, start=rest)
