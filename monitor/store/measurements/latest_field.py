"""The picture of each station's newest field. It is in the database, so that a network's server can show it."""

import io
from dataclasses import astuple, dataclass
from datetime import datetime

from PIL import Image
from sqlalchemy import Connection, func, select

from pollenmon.monitor.analysis.field import FieldResult
from pollenmon.monitor.recognition.frames import Rectangle
from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.tables.measurements import fields, latest_fields, particles, samples


@dataclass(frozen=True)
class Outline:
    particle_id: int
    label: str
    confidence: float
    has_image: bool
    bounds: Rectangle


@dataclass(frozen=True)
class LatestField:
    field_id: int
    number: int
    sample_id: int
    sample_start: datetime
    extent: Rectangle
    frame: Rectangle
    outlines: list[Outline]
    jpeg: bytes


def show(db: Connection, station_id: int, field_id: int, result: FieldResult) -> None:
    picture = io.BytesIO()
    Image.fromarray(result.preview).save(picture, "JPEG", quality=85)
    bounds = [[*vars(particle.bounds).values()] for particle in result.particles]
    row = {"field_id": field_id, "extent_um": astuple(result.extent), "bounds_um": bounds, "jpeg": picture.getvalue()}
    insert = upsert(db, latest_fields).values(station_id=station_id, **row)
    db.execute(insert.on_conflict_do_update(index_elements=[latest_fields.c.station_id], set_=row))


def latest_field(db: Connection, station_id: int) -> LatestField | None:
    query = select(latest_fields, fields, samples.c.start).select_from(latest_fields.join(fields).join(samples))
    row = db.execute(query.where(latest_fields.c.station_id == station_id)).first()
    if row is None:
        return None
    p = particles.c
    found = select(p.id, func.coalesce(p.corrected_label, p.label), p.confidence, p.image.is_not(None))
    found = found.where(p.sample_id == row.sample_id, p.field_id == row.field_id).order_by(p.id)
    outlines = [
        Outline(id_, label, confidence, has_image, Rectangle(*bounds))
        for (id_, label, confidence, has_image), bounds in zip(db.execute(found), row.bounds_um, strict=True)
    ]
    extent, frame = Rectangle(*row.extent_um), Rectangle(row.top_um, row.left_um, row.bottom_um, row.right_um)
    return LatestField(row.field_id, row.number, row.sample_id, row.start, extent, frame, outlines, row.jpeg)
