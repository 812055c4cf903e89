"""The particles that an audit is drawn from, and those that were drawn."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, insert, select

from pollenmon.monitor.store.tables.labels import audited_particles, audits
from pollenmon.monitor.store.tables.measurements import particles, samples

_p, _s, _a = particles.c, samples.c, audited_particles.c


@dataclass(frozen=True)
class Member:
    particle_id: int
    label: str
    image_weight: float
    image: str


@dataclass(frozen=True)
class Population:
    """The particles of some finished samples that one model judged, or that none did."""

    model_id: str | None
    with_image: list[Member]
    without_image: int


@dataclass(frozen=True)
class Drawn(Member):
    stratum: str
    population: int


@dataclass(frozen=True)
class Audited(Drawn):
    audit_id: int
    truth: str | None
    sample_key: str


def recent_population(db: Connection, station_id: int, span: timedelta) -> Population:
    """The last `span` of the samples that still have their images, as far as the newest model judged them."""
    held = (_s.station_id == station_id) & (_s.image_bytes > 0) & _s.finished_at.is_not(None) & ~_s.images_dropped
    newest = db.execute(select(_s.end, _s.models, _s.series_id).where(held).order_by(_s.start.desc()).limit(1)).first()
    if newest is None:
        return Population(None, [], 0)
    recent = select(_s.id, _s.models).where(held, _s.series_id == newest.series_id, _s.start >= newest.end - span)
    model_ids = newest.models[-1:]
    chosen = _p.sample_id.in_([id_ for id_, own in db.execute(recent) if own == model_ids])
    members = select(_p.id, _p.label, _p.image_weight, _p.image).where(chosen, _p.image.is_not(None))
    unseen = db.execute(select(func.count()).where(chosen, _p.image.is_(None))).scalar_one()
    return Population(next(iter(model_ids), None), [Member(*row) for row in db.execute(members).all()], unseen)


def record_audit(
    db: Connection, station_id: int, model_id: str, drawn: Sequence[Drawn], operator: str, now: datetime
) -> None:
    row = insert(audits).values(station_id=station_id, model_id=model_id, drawn_by=operator, drawn=now)
    audit_id = db.execute(row.returning(audits.c.id)).scalar_one()
    rows = [asdict(one) | {"audit_id": audit_id, "place": place} for place, one in enumerate(drawn)]
    db.execute(insert(audited_particles), rows)


# One whose image went before anyone saw it leaves the audit.
_QUEUES = (
    select()
    .select_from(audits.join(audited_particles).join(particles))
    .where(_p.image.is_not(None))
    .order_by(_a.audit_id, _a.place)
)


def unanswered(db: Connection, station_id: int) -> list[int]:
    query = _QUEUES.add_columns(_a.particle_id).where(audits.c.station_id == station_id, _p.corrected_label.is_(None))
    return list(dict.fromkeys(db.scalars(query)))


def last_audited_model(db: Connection, station_id: int) -> str | None:
    query = select(audits.c.model_id).where(audits.c.station_id == station_id).order_by(audits.c.id.desc())
    model_id: str | None = db.scalar(query.limit(1))
    return model_id


def audited(db: Connection, station_id: int, model_id: str | None = None) -> list[Audited]:
    """In the order of the queue."""
    drawn = (_a.particle_id, _a.label, _a.image_weight, _p.image, _a.stratum, _a.population)
    query = _QUEUES.add_columns(*drawn, _a.audit_id, _p.corrected_label, _s.key).join(samples, _s.id == _p.sample_id)
    query = query.where(audits.c.station_id == station_id, *([audits.c.model_id == model_id] if model_id else []))
    return [Audited(*row) for row in db.execute(query).all()]
