"""The one way in which a value comes to be published or changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, update

from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.intervals import DAY_US, SOURCE, Grid, Instants
from pollenmon.monitor.aerobiology.means import time_weighted_means
from pollenmon.monitor.aerobiology.values import MEASURED, Values
from pollenmon.monitor.store.tables.values import counter, published
from pollenmon.monitor.store.tables.values import series as series_table
from pollenmon.monitor.store.values import value_rows
from pollenmon.monitor.store.values.series import Series, lock_series

_p = published.c
_BATCH_US = 100 * DAY_US
"""Long runs are published a stretch at a time, which bounds the memory."""


def publish(db: Connection, series_id: int, values: Values) -> int:
    """Make these the series' values for their intervals, and revise the means that hold them.

    A taxon that `values` lacks becomes null there. Gives the number of values that changed.
    """
    series = _with_columns(db, lock_series(db, series_id), values.taxa)
    changed = 0
    for batch in _batches(values):
        revised = _write(db, series, SOURCE, batch.columns(series.columns))
        if revised:
            _revise_means(db, series, int(batch.start_us[0]), int(batch.end_us[-1]))
            _close_earlier_means(db, series, int(batch.start_us[0]))
        changed += revised
    return changed


def rebuild_means(db: Connection, series_id: int, former_grids: Sequence[Grid]) -> None:
    """After a change to what a day is or to the least coverage. Days that are no longer kept are withdrawn."""
    series = lock_series(db, series_id)
    first, last = value_rows.span_us(db, series.id, SOURCE) or (0, 0)
    for start_us in range(first, last, _BATCH_US):
        _revise_means(db, series, start_us, start_us + _BATCH_US)
    for grid in former_grids:
        if not series.keeps(grid):
            old = value_rows.fetch(db, series, grid, taxa=[])
            for batch in _batches(old):
                _write(db, series, grid, Values.null(batch.start_us, batch.end_us, series.columns))


def means_between(db: Connection, series: Series, grid: Grid, start_us: int, end_us: int) -> Values:
    """The means of the intervals that overlap this span, from the series' stored sources."""
    edges = grid.edges(start_us, end_us)
    return _means(db, series, _sources(db, series, int(edges[0]), int(edges[-1])), [edges])[0]


def _batches(values: Values) -> Iterator[Values]:
    if len(values):
        stretch = (values.start_us - values.start_us[0]) // _BATCH_US
        yield from map(values.rows, np.split(np.arange(len(values)), np.flatnonzero(np.diff(stretch)) + 1))


def _with_columns(db: Connection, series: Series, taxa: Sequence[str]) -> Series:
    columns = tuple(dict.fromkeys([*series.columns, *taxa]))
    if columns != series.columns:
        db.execute(update(series_table).where(series_table.c.id == series.id).values(taxa=columns))
    return replace(series, columns=columns)


def _sources(db: Connection, series: Series, start_us: int, end_us: int) -> Values:
    return value_rows.fetch(db, series, SOURCE, value_rows.overlapping(series.id, SOURCE, start_us, end_us))


def _means(db: Connection, series: Series, sources: Values, grids: Sequence[Instants]) -> list[Values]:
    means = [time_weighted_means(sources, edges, series.measurement.min_coverage) for edges in grids]
    last = None if series.imported else value_rows.last_interval(db, series.id, SOURCE)
    if last is None:
        return means
    # An interval that the instrument has not yet sampled to its end will still change.
    return [replace(mean, provisional=mean.provisional | (mean.end_us > last[1])) for mean in means]


def _revise_means(db: Connection, series: Series, start_us: int, end_us: int) -> None:
    edges = [grid.edges(start_us, end_us) for grid in series.mean_grids]
    sources = _sources(db, series, min(int(e[0]) for e in edges), max(int(e[-1]) for e in edges))
    for grid, means in zip(series.mean_grids, _means(db, series, sources, edges), strict=True):
        _write(db, series, grid, means)


def _close_earlier_means(db: Connection, series: Series, start_us: int) -> None:
    """After a gap, the day on which sampling stopped is known to be over."""
    earlier = value_rows.last_interval(db, series.id, SOURCE, _p.start_us < start_us)
    if earlier and earlier[1] < start_us and not series.imported:
        _revise_means(db, series, *earlier)


def _differences(old: Values, new: Values) -> NDArray[np.bool_]:
    def differ(a: Floats, b: Floats) -> NDArray[np.bool_]:
        return np.asarray((a != b) & ((a == a) | (b == b)))

    words = [a != b or c != d for a, b, c, d in zip(old.flags, new.flags, old.models, new.models, strict=True)]
    whole_row = np.array(words) | (old.provisional != new.provisional)
    whole_row |= differ(old.analysed_volume_m3, new.analysed_volume_m3)
    by_term = [differ(old.cells[term], new.cells[term]) for term in MEASURED]
    return np.asarray(np.any(by_term, axis=0) | whole_row[:, None] | (old.revision == 0))


def _take_stamps(db: Connection, series: Series, count: int) -> Instants:
    """The counter's row stays locked until the commit, so stamps become visible in their order."""
    taken = update(counter).where(counter.c.id == 1).values(stamp=counter.c.stamp + count).returning(counter.c.stamp)
    last = db.execute(taken).scalar_one()
    db.execute(update(series_table).where(series_table.c.id == series.id).values(stamp=last))
    return np.arange(last - count + 1, last + 1)


def _write(db: Connection, series: Series, grid: Grid, new: Values) -> int:
    if not len(new):
        return 0
    stored = value_rows.fetch(db, series, grid, _p.start_us.between(int(new.start_us[0]), int(new.start_us[-1])))
    old = stored.spread_over(new.start_us, new.end_us)
    changed = _differences(old, new)
    # A station with no model has intervals, with their flags, before it has any taxon.
    places = np.flatnonzero(changed.any(axis=1)) if series.columns else np.arange(len(new))
    if not len(places):
        return 0
    stamps = _take_stamps(db, series, len(places))
    new, before, changed = new.rows(places), old.cells[places], changed[places]
    new.cells["revision"] = before["revision"] + changed
    new.cells["stamp"] = np.where(changed, stamps[:, None], before["stamp"])
    value_rows.replace_rows(db, series.id, grid, new, stamps)
    return int(changed.sum()) if series.columns else len(places)
