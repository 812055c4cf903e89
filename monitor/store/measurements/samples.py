"""A sample's life in the database: started, its fields recorded, finished, perhaps judged again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, func, insert, select, update

from pollenmon.errors import ConflictError, InputError, NotFoundError
from pollenmon.monitor.aerobiology.intervals import to_us
from pollenmon.monitor.analysis.field import FieldResult
from pollenmon.monitor.recognition.verdict import Verdict
from pollenmon.monitor.store.measurements import images, latest_field
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.tables.measurements import fields, models, particles, samples
from pollenmon.monitor.store.values.series import lock_series
from pollenmon.monitor.store.values.stations import use_instrument_series

_GROWTH_BETWEEN_TALLIES = 1.05
"""A tally reads the whole sample, so one after each of thousands of fields would take quadratic time."""


@dataclass(frozen=True)
class Sample:
    id: int
    series_id: int
    key: str
    start: datetime
    end: datetime
    finished_at: datetime | None
    images_dropped: bool


class Judged(Protocol):
    """What a model made of a particle."""

    @property
    def label(self) -> str: ...
    @property
    def pollen_like(self) -> bool: ...
    @property
    def verdict(self) -> Verdict | None: ...
    @property
    def embedding(self) -> NDArray[np.float32] | None: ...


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


def last_sample(db: Connection, series_id: int, before: datetime | None = None) -> Sample | None:
    query = _SAMPLES.where(_s.series_id == series_id, *([_s.start < before] if before else []))
    row = db.execute(query.order_by(_s.start.desc()).limit(1)).first()
    return None if row is None else Sample(*row)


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
    """Starting it again changes nothing. One that overlaps another is refused: the same air would count twice."""
    if not (to_us(start) < to_us(end) and air_volume_m3 >= 0 and deposit_area_mm2 > 0):
        raise InputError(f"sample {key} needs an end after its start, an air volume and a deposit area")
    series = use_instrument_series(db, station_id, simulated)
    known = find_sample(db, station_id, key)
    if known and known.series_id == series.id:
        return known
    earlier = last_sample(db, series.id, before=end)
    if earlier and earlier.end > start:
        raise ConflictError(f"sample {key} overlaps sample {earlier.key}, which ends at {earlier.end.isoformat()}")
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


def _lock_sample(db: Connection, sample_id: int) -> Any:
    lock_series(db, get_sample(db, sample_id).series_id)
    return db.execute(select(samples).where(_s.id == sample_id)).one()


def has_field(db: Connection, sample_id: int, number: int) -> bool:
    return db.scalar(select(fields.c.id).where(fields.c.sample_id == sample_id, fields.c.number == number)) is not None


def _remember_model(db: Connection, model_id: str | None, taxa: Sequence[str]) -> None:
    if model_id is not None:
        db.execute(upsert(db, models).values(id=model_id, taxa=list(taxa)).on_conflict_do_nothing())


def _judgement(judged: Judged, model_id: str | None, has_image: bool) -> dict[str, Any]:
    verdict, embedding = judged.verdict, judged.embedding if has_image else None
    return {
        "label": judged.label,
        "pollen_like": bool(judged.pollen_like),
        "unweighted_label": verdict and verdict.unweighted_label,
        "best_guess": verdict and verdict.best_guess,
        "confidence": float(verdict.confidence) if verdict else 0.0,
        "view": verdict and verdict.view,
        "model_id": model_id,
        "embedding": None if embedding is None else embedding.astype("<f4").tobytes(),
    }


def record_field(
    db: Connection,
    sample_id: int,
    number: int,
    result: FieldResult,
    taxa: Sequence[str],
    saved: Mapping[int, images.SavedImage] | None = None,
    more_follow: bool = False,
) -> bool:
    """Store a field's result and publish its sample. False, with nothing changed, if it was stored before.

    `taxa` are those that the result's model can recognise, and `saved` is what `images.save_images` gave.
    Provisional values are left as they are if `more_follow` at once.
    """
    sample, saved = _lock_sample(db, sample_id), saved or {}
    if has_field(db, sample_id, number):
        return False
    _remember_model(db, result.model_id, taxa)
    frame = dict(zip(("top_um", "left_um", "bottom_um", "right_um"), map(float, astuple(result.frame)), strict=True))
    facts = {"positioned": result.positioned, "coverage": float(result.coverage), "model_id": result.model_id}
    field = insert(fields).values(sample_id=sample_id, number=number, **frame, **facts)
    field_id = db.execute(field.returning(fields.c.id)).scalar_one()
    rows = [
        {"station_id": sample.station_id, "sample_id": sample_id, "field_id": field_id}
        | dict(zip(("z_um", "y_um", "x_um", "diameter_um"), map(float, (*p.centre_um, p.diameter_um)), strict=True))
        | {"image": (image := saved.get(place)) and image.name, "image_weight": image and image.weight}
        | _judgement(p, result.model_id, place in saved)
        for place, p in enumerate(result.particles)
    ]
    if rows:
        db.execute(insert(particles), rows)
    image_bytes = sample.image_bytes + sum(image.size for image in saved.values())
    db.execute(update(samples).where(_s.id == sample_id).values(image_bytes=image_bytes))
    latest_field.show(db, sample.station_id, field_id, result)
    stored = db.execute(select(func.count()).where(fields.c.sample_id == sample_id)).scalar_one()
    if sample.finished_at or (not more_follow and stored >= sample.fields * _GROWTH_BETWEEN_TALLIES):
        republish(db, [sample_id])
    return True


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
    sample = _lock_sample(db, sample_id)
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


def replace_verdicts(
    db: Connection, sample_id: int, model_id: str, taxa: Sequence[str], judged: Mapping[int, Judged]
) -> bool:
    """Give a sample another model's verdicts, by particle id, and publish it. People's labels stay.

    A particle that had no image was clearly not pollen, and keeps its verdict. If one that had an image is not in
    `judged`, and no person has labelled it, the sample keeps its old values and this gives False.
    """
    _lock_sample(db, sample_id)
    p = particles.c
    needed = select(p.id).where(p.sample_id == sample_id, p.image_weight.is_not(None), p.corrected_label.is_(None))
    if not judged.keys() >= set(db.scalars(needed)):
        return False
    _remember_model(db, model_id, taxa)
    rows = [{"particle": id_, **_judgement(verdict, model_id, True)} for id_, verdict in judged.items()]
    if rows:
        db.execute(update(particles).where(p.id == bindparam("particle"), p.sample_id == sample_id), rows)
    db.execute(update(fields).where(fields.c.sample_id == sample_id).values(model_id=model_id))
    republish(db, [sample_id])
    return True
