"""A file of concentrations into a series of its own: all of it, or nothing. And taking it back."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.aerobiology.intervals import from_us
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.imports.readings import read_concentrations
from pollenmon.monitor.store.database import Store
from pollenmon.monitor.store.operation.events import Event, add_events, lock_station
from pollenmon.monitor.store.values.imports import import_values, withdraw_values
from pollenmon.monitor.store.values.pages import parse_period
from pollenmon.monitor.store.values.series import IMPORTED, find_series, lock_series
from pollenmon.monitor.store.values.stations import get_station, station_id_of

MAX_UNNAMED_CHANGES = 200
"""More changed values than this are likelier another trap's than corrections, so the series must be named."""


@dataclass(frozen=True)
class ImportedSeries:
    series: str
    taxa: list[str]
    start: datetime
    end: datetime
    added: int
    changed: int
    unchanged: int


@dataclass(frozen=True)
class ImportReport:
    imported: list[ImportedSeries]
    simulated: bool
    skipped_columns: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Withdrawal:
    series: str
    withdrawn: int
    """The number of values that became null."""


def _as_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:30] or "unnamed"


def import_file(store: Store, station: str, path: Path, series: str | None, options: ImportOptions) -> ImportReport:
    """Each of a file's several stations gets a series of its own: `SERIES-STATION`."""
    with store.read() as db:
        station_id = station_id_of(db, station)
        day = get_station(db, station_id).day
    readings = read_concentrations(path, options, day)
    stem, imported = series or IMPORTED, []
    names = [f"{stem}-{_as_name(site)}" for site in readings.sites] if len(readings.sites) > 1 else [stem]
    if len(set(names)) < len(names):
        raise InputError(f"{path.name}: some stations' names are too alike: import each with --site and --series")
    with store.write() as db:
        for name, values in zip(names, readings.sites.values(), strict=True):
            run = (values.start_us, values.end_us, values.taxa, values.concentration)
            done = import_values(db, station_id, name, *run, day=readings.day, simulated=readings.simulated)
            if not series and done.changed > MAX_UNNAMED_CHANGES:
                raise ConflictError(
                    f"{path.name} would replace {done.changed} values of the series {name}: if that is meant, give "
                    f"--series {stem}, and otherwise name another series"
                )
            span = (from_us(values.start_us[0]), from_us(values.end_us[-1]))
            imported.append(ImportedSeries(name, values.taxa, *span, done.added, done.changed, done.unchanged))
    return ImportReport(imported, readings.simulated, readings.skipped_columns, readings.notes)


def withdraw_import(
    store: Store, station: str, name: str, start: str | None, end: str | None, *, by: str, now: datetime
) -> Withdrawal:
    """All of an imported series, or a period of it. The event log says who did it."""
    with store.write() as db:
        series = lock_series(db, find_series(db, station, name).id)
        lock_station(db, series.station_id)  # Before the counter, as every writer takes them.
        if count := withdraw_values(db, series, *parse_period(start, end, series.day)):
            period = f"from {start or 'its start'} to {end or 'its end'}"
            message = f"{count} values of the series {name} were withdrawn, {period}"
            add_events(db, series.station_id, [Event(now, "note", "import_withdrawn", "info", message, made_by=by)])
    return Withdrawal(name, count)
