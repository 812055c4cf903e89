"""People's labels. An edit is never deleted, and it revises the published values in its own transaction."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, insert, literal, select, update

from pollenmon.errors import ConflictError, InputError, NotFoundError
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.tables.labels import edited_particles, edits
from pollenmon.monitor.store.tables.measurements import particles, samples
from pollenmon.monitor.store.values.series import lock_series
from pollenmon.taxa import UNCLASSIFIED

_p, _e, _link = particles.c, edits.c, edited_particles.c


@dataclass(frozen=True)
class Edit:
    id: int
    operator: str
    made: datetime
    label: str | None
    """None where each particle's own label was confirmed."""
    particles: int
    undone_by: str | None
    undone: datetime | None


_EDITS = select(*(_e[name] for name in Edit.__dataclass_fields__)).order_by(_e.id.desc())


def list_edits(db: Connection, station_id: int, limit: int, before: int | None = None) -> list[Edit]:
    query = _EDITS.where(_e.station_id == station_id, *([] if before is None else [_e.id < before]))
    return [Edit(*row) for row in db.execute(query.limit(limit))]


def edits_of(db: Connection, particle_id: int) -> list[Edit]:
    own = select(_link.edit_id).where(_link.particle_id == particle_id)
    return [Edit(*row) for row in db.execute(_EDITS.where(_e.id.in_(own)))]


def _get_edit(db: Connection, station_id: int, edit_id: int) -> Edit:
    row = db.execute(_EDITS.where(_e.id == edit_id, _e.station_id == station_id)).first()
    if row is None:
        raise NotFoundError(f"there is no edit {edit_id}")
    return Edit(*row)


def _of_edit(edit_id: int) -> ColumnElement[bool]:
    return _p.id.in_(select(_link.particle_id).where(_link.edit_id == edit_id))


def _lock(db: Connection, chosen: ColumnElement[bool]) -> None:
    touched = select(samples.c.series_id).where(samples.c.id.in_(select(_p.sample_id).where(chosen)))
    for series_id in sorted(set(db.scalars(touched))):
        lock_series(db, series_id)


def _settle(db: Connection, edit_id: int) -> None:
    """Each of this edit's particles takes the label of its latest edit in force, so edits undo in any order."""
    theirs = edited_particles.alias()
    in_force = select(theirs.c.label).join(edits).where(theirs.c.particle_id == _p.id, _e.undone.is_(None))
    latest = in_force.order_by(theirs.c.edit_id.desc()).limit(1).scalar_subquery()
    db.execute(update(particles).where(_of_edit(edit_id)).values(corrected_label=latest))
    republish(db, db.scalars(select(_p.sample_id).where(_of_edit(edit_id))))


def record_edit(
    db: Connection, station_id: int, ids: Collection[int], label: str | None, operator: str, now: datetime
) -> Edit:
    """All of the particles are labelled, or none. Without a label, the one that each has now is confirmed."""
    chosen = _p.id.in_(ids) & (_p.station_id + 0 == station_id)
    _lock(db, chosen)
    given = literal(label) if label else func.coalesce(_p.corrected_label, _p.label)
    labels = {row.id: row.given for row in db.execute(select(_p.id, given.label("given")).where(chosen))}
    if absent := set(ids) - labels.keys():
        raise NotFoundError(f"this station has no particle {min(absent)}")
    if UNCLASSIFIED in labels.values():
        raise InputError("an unclassified particle has no verdict to confirm: give it a label")
    row = {"station_id": station_id, "operator": operator, "made": now, "label": label, "particles": len(labels)}
    edit_id = db.execute(insert(edits).values(row).returning(_e.id)).scalar_one()
    links = [{"particle_id": id_, "edit_id": edit_id, "label": own} for id_, own in labels.items()]
    db.execute(insert(edited_particles), links)
    _settle(db, edit_id)
    return _get_edit(db, station_id, edit_id)


def undo_edit(db: Connection, station_id: int, edit_id: int, operator: str, now: datetime) -> Edit:
    _lock(db, _of_edit(edit_id))
    if _get_edit(db, station_id, edit_id).undone:
        raise ConflictError(f"edit {edit_id} has been undone already")
    db.execute(update(edits).where(_e.id == edit_id).values(undone_by=operator, undone=now))
    _settle(db, edit_id)
    return _get_edit(db, station_id, edit_id)
