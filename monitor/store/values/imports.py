"""Series that were measured elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from sqlalchemy import Connection, update

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.intervals import (
    DAY_US,
    FIRST_YEAR,
    HOUR_US,
    LAST_YEAR,
    SOURCE,
    Day,
    Grid,
    Instants,
    from_us,
)
from pollenmon.monitor.aerobiology.values import VOIDED, Values, given_cells
from pollenmon.monitor.store.tables.values import published
from pollenmon.monitor.store.tables.values import series as series_table
from pollenmon.monitor.store.values import value_rows
from pollenmon.monitor.store.values.publishing import publish
from pollenmon.monitor.store.values.reading import Selection, stream
from pollenmon.monitor.store.values.series import INSTRUMENT, SIMULATED, Series, ensure_series, get_series, lock_series
from pollenmon.monitor.store.values.stations import get_station
from pollenmon.taxa import is_taxon, sums_of

MAX_TAXA = 500
_ROWS_AT_ONCE = 2400


@dataclass(frozen=True)
class Imported:
    series: Series
    added: int
    changed: int
    unchanged: int


def import_values(
    db: Connection,
    station_id: int,
    name: str,
    start_us: Instants,
    end_us: Instants,
    taxa: Sequence[str],
    concentrations: Floats,
    *,
    day: Day | None = None,
    simulated: bool = False,
) -> Imported:
    """Add concentrations (intervals × taxon ids, NaN where missing) to the imported series of this name.

    A number replaces the one that is stored; a missing one does not. `day` is what a new series calls a day.
    """
    order = np.argsort(start_us, kind="stable")
    start_us, end_us = start_us[order], end_us[order]
    _check(name, start_us, end_us, taxa, concentrations)
    day = day or get_station(db, station_id).day
    series = ensure_series(db, station_id, name, imported=True, simulated=simulated, day=day)
    if series.simulated != simulated:
        kind = "simulated" if series.simulated else "real"
        raise ConflictError(f"the series {name} is {kind} and these values are not: name another with --series")
    _check_days(series, start_us, end_us)
    given_sums = sorted({*series.given_sums, *(taxon for taxon in taxa if not is_taxon(taxon))})
    db.execute(
        update(series_table).where(series_table.c.id == series.id).values(given_sums=given_sums, withdrawn=False)
    )
    totals = np.zeros(3, np.int64)
    for first in range(0, len(order), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        totals += _merge(db, get_series(db, series.id), start_us[rows], end_us[rows], taxa, concentrations[order[rows]])
    return Imported(get_series(db, series.id), *totals.tolist())


def withdraw_values(db: Connection, series: Series, start: datetime | None, end: datetime | None) -> int:
    """Void the imported intervals that begin in this period, and give the number of values that they held."""
    if not series.imported:
        raise ConflictError(f"the series {series.name} is the station's own: void a period of it with a correction")
    series, withdrawn = lock_series(db, series.id), 0
    for held in stream(db, series, Selection(start=start, end=end), _ROWS_AT_ONCE):
        withdrawn += int(np.count_nonzero(~np.isnan(held.concentration)))
        publish(db, series.id, replace(Values.null(held.start_us, held.end_us, []), flags=[(VOIDED,)] * len(held)))
    if value_rows.last_interval(db, series.id, SOURCE, published.c.flags != VOIDED) is None:
        db.execute(update(series_table).where(series_table.c.id == series.id).values(withdrawn=True))
    return withdrawn


def _check(name: str, start_us: Instants, end_us: Instants, taxa: Sequence[str], concentrations: Floats) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise InputError(f"{name[:80]!r} cannot name a series: use up to 64 letters, digits, spaces, dots and dashes")
    if name in (INSTRUMENT, SIMULATED):
        raise InputError(f"the series {name} is the station's own, and imports are never merged with it")
    if not len(start_us) or not 0 < len(taxa) <= MAX_TAXA or len(set(taxa)) < len(taxa):
        raise InputError(f"an import needs at least one interval, and 1 to {MAX_TAXA} different taxa")
    years = np.array([start_us[0], end_us.max()]).astype("datetime64[us]").astype("datetime64[Y]").astype(int) + 1970
    if years[0] < FIRST_YEAR or years[1] > LAST_YEAR:
        raise InputError(f"an import must lie within the years {FIRST_YEAR} to {LAST_YEAR}")
    faults = {
        "does not end after its start": end_us <= start_us,
        "overlaps the next one": np.append(end_us[:-1] > start_us[1:], False),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"the interval from {from_us(start_us[rows.argmax()]).isoformat()} {fault}")
    if (concentrations < 0).any() or np.isinf(concentrations).any():
        raise InputError("a concentration cannot be negative or infinite")


def _check_days(series: Series, start_us: Instants, end_us: Instants) -> None:
    days = start_us[np.abs(end_us - start_us - DAY_US) <= HOUR_US]
    if not len(days):
        return
    edges = Grid("1d", series.day).edges(int(days[0]), int(days[-1]) + 1)
    if series.stamp and not np.isin(days, edges).any():
        own = f"{series.day.start_hour:02}:00 {series.day.zone}"
        raise ConflictError(
            f"the days of the series {series.name} begin at {own} and these do not: name another with --series"
        )


def _merge(
    db: Connection, series: Series, start_us: Instants, end_us: Instants, taxa: Sequence[str], given: Floats
) -> list[int]:
    held = value_rows.overlapping(series.id, SOURCE, int(start_us[0]), int(end_us[-1]))
    stored = value_rows.fetch(db, series, SOURCE, held)
    _check_same_intervals(series, stored, start_us, end_us)
    own = [column for column in series.columns if is_taxon(column) or column in series.given_sums]
    columns = list(dict.fromkeys([*taxa, *own]))
    merged = stored.spread_over(start_us, end_us).columns(columns).concentration.copy()
    old, is_given = merged[:, : len(taxa)], ~np.isnan(given)
    added, unchanged = int((is_given & np.isnan(old)).sum()), int((given == old).sum())
    old[is_given] = given[is_given]
    values = replace(Values.null(start_us, end_us, columns), cells=given_cells(merged))
    sums = {name: members for name, members in sums_of(columns).items() if name not in series.given_sums}
    publish(db, series.id, values.with_sums(sums))
    return [added, int(is_given.sum()) - added - unchanged, unchanged]


def _check_same_intervals(series: Series, stored: Values, start_us: Instants, end_us: Instants) -> None:
    reached = np.searchsorted(end_us, stored.start_us, "right").clip(max=len(end_us) - 1)
    start, end = start_us[reached], end_us[reached]
    clash = (start < stored.end_us) & (end > stored.start_us) & ((start != stored.start_us) | (end != stored.end_us))
    if clash.any():
        where = from_us(start[clash.argmax()]).isoformat()
        raise ConflictError(f"the series {series.name} has other intervals around {where}: name another with --series")
