"""What recognition found in a sample: its fields, their particles, and the verdicts on them."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, func, insert, select, update

from pollenmon.monitor.analysis.field import FieldResult
from pollenmon.monitor.recognition.verdict import Verdict
from pollenmon.monitor.store.measurements import images, latest_field
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.measurements.samples import get_sample, lock_sample
from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.tables.measurements import fields, models, particles, samples

_RECENT_SAMPLES = 24
_GROWTH_BETWEEN_TALLIES = 1.05
"""A tally reads the whole sample, so one after each of thousands of fields would take quadratic time."""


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


def recorded_fields(db: Connection, sample_id: int) -> set[int]:
    return set(db.scalars(select(fields.c.number).where(fields.c.sample_id == sample_id)))


def fields_with_pollen(db: Connection, sample_id: int) -> int:
    p = particles.c
    return db.execute(
        select(func.count(p.field_id.distinct())).where(p.sample_id == sample_id, p.pollen_like)
    ).scalar_one()


def backgrounds(db: Connection, sample_id: int) -> list[tuple[float, int]]:
    """The noise and the count of particles of each field that has a noise, in the order of the scan."""
    count = select(func.count()).where(particles.c.field_id == fields.c.id).scalar_subquery()
    query = select(fields.c.noise, count).where(fields.c.sample_id == sample_id, fields.c.noise.is_not(None))
    return [(noise, count) for noise, count in db.execute(query.order_by(fields.c.number))]


def least_lit_noise(db: Connection, sample_id: int) -> float | None:
    """Of the fields that hold a particle, in this sample and in its series' newest valid ones."""
    s = samples.c
    valid = select(s.id).where(s.series_id == get_sample(db, sample_id).series_id, s.valid)
    recent = [sample_id, *db.scalars(valid.order_by(s.start.desc()).limit(_RECENT_SAMPLES))]
    is_lit = select(particles.c.id).where(particles.c.field_id == fields.c.id).exists()
    noise: float | None = db.scalar(select(func.min(fields.c.noise)).where(fields.c.sample_id.in_(recent), is_lit))
    return noise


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
    noise: float | None = None,
) -> bool:
    """Store a field's result and publish its sample. False, with nothing changed, if it was stored before.

    `taxa` are those that the result's model can recognise, and `saved` is what `images.save_images` gave.
    Provisional values are left as they are if `more_follow` at once.
    """
    sample, saved = lock_sample(db, sample_id), saved or {}
    if db.scalar(select(fields.c.id).where(fields.c.sample_id == sample_id, fields.c.number == number)):
        return False
    _remember_model(db, result.model_id, taxa)
    frame = dict(zip(("top_um", "left_um", "bottom_um", "right_um"), map(float, astuple(result.frame)), strict=True))
    facts = {"positioned": result.positioned, "coverage": float(result.coverage), "model_id": result.model_id}
    field = insert(fields).values(sample_id=sample_id, number=number, noise=noise, **frame, **facts)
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
    db.execute(update(samples).where(samples.c.id == sample_id).values(image_bytes=image_bytes))
    latest_field.show(db, sample.station_id, field_id, result)
    stored = db.execute(select(func.count()).where(fields.c.sample_id == sample_id)).scalar_one()
    if sample.finished_at or (not more_follow and stored >= sample.fields * _GROWTH_BETWEEN_TALLIES):
        republish(db, [sample_id])
    return True


def replace_verdicts(
    db: Connection, sample_id: int, model_id: str, taxa: Sequence[str], judged: Mapping[int, Judged]
) -> bool:
    """Give a sample another model's verdicts, by particle id, and publish it. People's labels stay.

    A particle that had no image was clearly not pollen, and keeps its verdict. If one that had an image is not in
    `judged`, and no person has labelled it, the sample keeps its old values and this gives False.
    """
    lock_sample(db, sample_id)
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
