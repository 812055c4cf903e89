"""The stations that share a database."""

from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, select, update

from pollenmon.errors import NotFoundError
from pollenmon.monitor.aerobiology.intervals import Day
from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.settings import MeasurementSettings
from pollenmon.monitor.store.tables.values import series, stations
from pollenmon.monitor.store.values.publishing import rebuild_means
from pollenmon.monitor.store.values.series import INSTRUMENT, SIMULATED, Series, ensure_series, list_series, lock_series


@dataclass(frozen=True)
class StationFacts:
    code: str
    name: str = "Pollen station"
    timezone: str = "UTC"
    latitude: float | None = None
    longitude: float | None = None
    altitude_m: float | None = None
    simulated: bool = False
    measurement: MeasurementSettings = field(default_factory=MeasurementSettings)

    @property
    def day(self) -> Day:
        return Day(self.timezone, self.measurement.day_start_hour)


def list_stations(db: Connection) -> dict[int, StationFacts]:
    """By id, in the order of their codes."""
    return {row["id"]: _facts(dict(row)) for row in db.execute(select(stations).order_by(stations.c.code)).mappings()}


def _facts(row: dict[str, object]) -> StationFacts:
    facts = {name: row[name] for name in StationFacts.__dataclass_fields__}
    return StationFacts(**facts | {"measurement": MeasurementSettings.model_validate(row["measurement"])})  # type: ignore[arg-type]


def get_station(db: Connection, station_id: int) -> StationFacts:
    return _facts(dict(db.execute(select(stations).where(stations.c.id == station_id)).mappings().one()))


def station_id_of(db: Connection, code: str) -> int:
    station_id: int | None = db.scalar(select(stations.c.id).where(stations.c.code == code))
    if station_id is None:
        raise NotFoundError(f"there is no station {code!r}")
    return station_id


def registered_id(db: Connection, facts: StationFacts) -> int | None:
    """The station's id if it is stored just so, which spares a command that only reads the wait for a writer."""
    row = db.execute(select(stations).where(stations.c.code == facts.code)).mappings().first()
    return row["id"] if row and _facts(dict(row)) == facts else None


def register_station(db: Connection, facts: StationFacts) -> int:
    """Store a station as it is now configured, and give its id. A new day or coverage revises the means."""
    row = asdict(facts) | {"measurement": facts.measurement.model_dump(mode="json")}
    db.execute(upsert(db, stations).values(**row, instrument_series="").on_conflict_do_nothing())
    station_id = station_id_of(db, facts.code)
    before, held = get_station(db, station_id), list_series(db, facts.code)
    held = [lock_series(db, old.id) for old in held]
    db.execute(update(stations).where(stations.c.id == station_id).values(row))
    if not held or before.simulated != facts.simulated:
        use_instrument_series(db, station_id, facts.simulated)
    for old in held:
        day = old.day if old.imported else facts.day
        if day != old.day or facts.measurement.min_coverage != old.measurement.min_coverage:
            db.execute(update(series).where(series.c.id == old.id).values(zone=day.zone, day_start_hour=day.start_hour))
            rebuild_means(db, old.id, old.mean_grids)
    return station_id


def use_instrument_series(db: Connection, station_id: int, simulated: bool) -> Series:
    """The station measures into this series from now on. Simulated values never share one with real ones."""
    name, day = SIMULATED if simulated else INSTRUMENT, get_station(db, station_id).day
    own = ensure_series(db, station_id, name, imported=False, simulated=simulated, day=day)
    is_other = (stations.c.id == station_id) & (stations.c.instrument_series != name)
    db.execute(update(stations).where(is_other).values(instrument_series=name))
    return own
