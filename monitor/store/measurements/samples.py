"""A sample's life in the database: finding it, starting it and finishing it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from pollenmon.errors import ConflictError, InputError, NotFoundError
from pollenmon.monitor.aerobiology.intervals import to_us
from pollenmon.monitor.store.measurements import images
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.tables.measurements import samples
from pollenmon.monitor.store.values.series import lock_series
from pollenmon.monitor.store.values.stations import use_instrument_series


@dataclass(frozen=True)
class Sample:
    id: int
    series_id: int
    key: str
    start: datetime
    end: datetime
    finished_at: datetime | None
    images_dropped: bool


_s = samples.c
_SAMPLES = select(*(_s[name] for name in Sample.__dataclass_fields__))


def get_sample(db: Connection, sample_id: int) -> Sample:
    row = db.execute(_SAMPLES.where(_s.id == sample_id)).first()
    if row is None:
        raise NotFoundError(f"there is no sample {sample_id}")
    return Sample(*row)


def find_sample(db: Connection, station_id: int, key: str) -> Sample | None:
    row = db.execute(_SAMPLES.where(_s.station_id == station_id, _s.key == key).order_by(_s.id.desc())).first()
    return None if row is None else Sample(*row)


def unfinished_samples(db: Connection, station_id: int) -> list[Sample]:
    query = _SAMPLES.where(_s.station_id == station_id, _s.finished_at.is_(None)).order_by(_s.start)
    return [Sample(*row) for row in db.execute(query)]


def samples_between(db: Connection, series_id: int, start: datetime, end: datetime) -> list[Sample]:
    query = _SAMPLES.where(_s.series_id == series_id, _s.start >= start, _s.start < end).order_by(_s.start)
    return [Sample(*row) for row in db.execute(query)]


def first_sample(db: Connection, series_id: int, start: datetime, end: datetime) -> Sample | None:
    """Of those that begin in this period."""
    query = _SAMPLES.where(_s.series_id == series_id, _s.start >= start, _s.start < end)
    row = db.execute(query.order_by(_s.start).limit(1)).first()
    return None if row is None else Sample(*row)


def last_sample(db: Connection, series_id: int, before: datetime | None = None) -> Sample | None:
    query = _SAMPLES.where(_s.series_id == series_id, *([_s.start < before] if before else []))
    row = db.execute(query.order_by(_s.start.desc()).limit(1)).first()
    return None if row is None else Sample(*row)


def refuse_overlap(db: Connection, series_id: int, key: str, start: datetime, end: datetime) -> None:
    """The same air would count twice."""
    earlier = last_sample(db, series_id, before=end)
    if earlier and earlier.end > start and earlier.key != key:
        raise ConflictError(f"sample {key} overlaps sample {earlier.key}, which ends at {earlier.end.isoformat()}")


def start_sample(
    db: Connection,
    station_id: int,
    key: str,
    start: datetime,
    end: datetime,
    air_volume_m3: float,
    deposit_area_mm2: float,
    *,
    simulated: bool = False,
    flags: Iterable[str] = (),
    collection_efficiency: float | None = None,
) -> Sample:
    """Starting it again changes nothing. One that overlaps another is refused."""
    if not (to_us(start) < to_us(end) and air_volume_m3 >= 0 and deposit_area_mm2 > 0):
        raise InputError(f"sample {key} needs an end after its start, an air volume and a deposit area")
    series = use_instrument_series(db, station_id, simulated)
    known = find_sample(db, station_id, key)
    if known and known.series_id == series.id:
        return known
    refuse_overlap(db, series.id, key, start, end)
    row = insert(samples).values(
        station_id=station_id,
        series_id=series.id,
        key=key,
        start=start,
        end=end,
        air_volume_m3=air_volume_m3,
        deposit_area_mm2=deposit_area_mm2,
        collection_efficiency=collection_efficiency or series.measurement.collection_efficiency,
        flags=sorted(set(flags)),
    )
    sample = Sample(db.execute(row.returning(_s.id)).scalar_one(), series.id, key, start, end, None, False)
    republish(db, [sample.id])
    return sample


def lock_sample(db: Connection, sample_id: int) -> Any:
    """Its whole row, which no other writer changes until the transaction ends."""
    lock_series(db, get_sample(db, sample_id).series_id)
    return db.execute(select(samples).where(_s.id == sample_id)).one()


def finish_sample(
    db: Connection,
    sample_id: int,
    now: datetime,
    *,
    flags: Iterable[str] = (),
    target_reached: bool | None = None,
    failed_fields: int = 0,
) -> bool:
    """Make its values final. False, with nothing changed, if they were."""
    sample = lock_sample(db, sample_id)
    if sample.finished_at is not None:
        return False
    ending = {
        "flags": sorted({*sample.flags, *flags}),
        "target_reached": target_reached,
        "failed_fields": failed_fields,
    }
    db.execute(update(samples).where(_s.id == sample_id).values(finished_at=now, **ending))
    images.reweigh_random_images(db, sample_id)
    republish(db, [sample_id])
    return True
