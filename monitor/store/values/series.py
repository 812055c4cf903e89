"""Finding a station's series."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from pollenmon.errors import NotFoundError
from pollenmon.monitor.aerobiology.intervals import SOURCE, Day, Grid, Resolution
from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.settings import MeasurementSettings
from pollenmon.monitor.store.tables.values import series, stations
from pollenmon.taxa import is_taxon

INSTRUMENT, SIMULATED = "instrument", "simulated"
"""The names of a station's own series: what real hardware measured, and what the mock did."""
IMPORTED = "imported"
"""Where an import goes that names no series."""


@dataclass(frozen=True)
class Series:
    """One instrument's values, or imported ones, as they stood when this was read."""

    id: int
    station_id: int
    station: str
    name: str
    imported: bool
    simulated: bool
    day: Day
    columns: tuple[str, ...]
    """Its taxa, sums and `unknown`, in the order in which they are stored."""
    given_sums: tuple[str, ...]
    stamp: int
    """Rises with every change; zero while nothing is published."""
    measurement: MeasurementSettings
    withdrawn: bool

    @property
    def has_values(self) -> bool:
        return bool(self.stamp) and not self.withdrawn

    @property
    def taxa(self) -> list[str]:
        """Without sums and `unknown`, unless a sum is all that it has."""
        return sorted(filter(is_taxon, self.columns)) or sorted(self.given_sums)

    @property
    def mean_grids(self) -> list[Grid]:
        """The means that are kept, each with revisions of its own."""
        return [Grid("1h"), Grid("3h"), *(Grid("1d", day) for day in dict.fromkeys([self.day, Day()]))]

    def grid(self, resolution: Resolution, day: Day | None = None) -> Grid:
        return Grid("1d", day or self.day) if resolution == "1d" else Grid(resolution)

    def keeps(self, grid: Grid) -> bool:
        return grid == SOURCE or grid in self.mean_grids


_SERIES = select(series, stations.c.code, stations.c.measurement, stations.c.instrument_series).join(stations)


def _series(row: Row[Any]) -> Series:
    day, measurement = Day(row.zone, row.day_start_hour), MeasurementSettings.model_validate(row.measurement)
    identity = (row.id, row.station_id, row.code, row.name, row.imported, row.simulated)
    return Series(*identity, day, tuple(row.taxa), tuple(row.given_sums), row.stamp, measurement, row.withdrawn)


def get_series(db: Connection, series_id: int) -> Series:
    return _series(db.execute(_SERIES.where(series.c.id == series_id)).one())


def lock_series(db: Connection, series_id: int) -> Series:
    """Whatever changes a series' facts or values calls this first, so that writers take turns on PostgreSQL too."""
    db.execute(select(series.c.id).where(series.c.id == series_id).with_for_update(key_share=True))
    return get_series(db, series_id)


def list_series(db: Connection, station: str | None = None) -> list[Series]:
    query = _SERIES if station is None else _SERIES.where(stations.c.code == station)
    return [_series(row) for row in db.execute(query.order_by(stations.c.code, series.c.name))]


def find_series(db: Connection, station: str, name: str | None = None) -> Series:
    """Without a name, the instrument's."""
    rows = {row.name: row for row in db.execute(_SERIES.where(stations.c.code == station))}
    if not rows:
        known = ", ".join(db.scalars(select(stations.c.code).order_by(stations.c.code).limit(5)))
        raise NotFoundError(f"there is no station {station!r}" + (f": name one such as {known}" if known else ""))
    name = name or next(iter(rows.values())).instrument_series
    if name not in rows:
        raise NotFoundError(f"station {station} has no series {name!r}, only {', '.join(sorted(rows))}")
    return _series(rows[name])


def series_to_show(db: Connection, station: str, name: str | None = None) -> Series:
    """For a reader who names none, a station that has never measured shows its unnamed or its only import."""
    found = find_series(db, station, name)
    if name or found.stamp:
        return found
    filled = {each.name: each for each in list_series(db, station) if each.has_values}
    if not all(each.imported for each in filled.values()):
        return found
    return next(iter(filled.values())) if len(filled) == 1 else filled.get(IMPORTED, found)


def ensure_series(db: Connection, station_id: int, name: str, *, imported: bool, simulated: bool, day: Day) -> Series:
    """The locked series of this name, made if it is new. One that exists stays what it was."""
    named = select(series.c.id).where(series.c.station_id == station_id, series.c.name == name)
    if db.scalar(named) is None:
        row = {"station_id": station_id, "name": name, "imported": imported, "simulated": simulated}
        start = {"zone": day.zone, "day_start_hour": day.start_hour, "taxa": [], "given_sums": []}
        db.execute(upsert(db, series).values(row | start).on_conflict_do_nothing())
    return lock_series(db, db.execute(named).scalar_one())
