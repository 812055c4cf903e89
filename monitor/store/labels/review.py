"""Finding particles for people to look at. Each query reads one index, however many particles there are."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, func, select, tuple_

from pollenmon.errors import NotFoundError
from pollenmon.monitor.store.tables.labels import IS_EXAMPLE
from pollenmon.monitor.store.tables.measurements import AWAITS_REVIEW, models, particles, samples

_p, _s = particles.c, samples.c
State = Literal["open", "labelled"]


@dataclass(frozen=True)
class Grain:
    """A stored particle, pollen or not."""

    id: int
    sample_id: int
    label: str
    best_guess: str | None
    confidence: float
    corrected_label: str | None
    diameter_um: float
    model_id: str | None


@dataclass(frozen=True)
class StoredGrain(Grain):
    start: datetime
    end: datetime
    image: str | None
    view: str | None
    embedding: bytes | None


@dataclass(frozen=True)
class Filter:
    sample_id: int | None = None
    label: str | None = None
    """A person's label among the labelled, the model's among the rest."""
    below: float | None = None
    state: State = "open"


@dataclass(frozen=True)
class Kept:
    """A particle with an image, and the sample that it came from."""

    id: int
    label: str
    image: str
    sample_key: str


def _conditions(station_id: int, wanted: Filter) -> list[ColumnElement[bool]]:
    labelled = wanted.state == "labelled"
    conditions: list[ColumnElement[bool]] = [IS_EXAMPLE if labelled else AWAITS_REVIEW]
    if wanted.sample_id is None:
        conditions.append(_p.station_id == station_id)
    else:  # Adding zero keeps the planner off the station's indexes: the sample's is far shorter.
        conditions += [_p.sample_id == wanted.sample_id, _p.station_id + 0 == station_id]
    if wanted.label is not None:
        conditions.append((_p.corrected_label if labelled else _p.label) == wanted.label)
    if wanted.below is not None:
        conditions.append(_p.confidence < wanted.below)
    return conditions


def gallery(db: Connection, station_id: int, wanted: Filter, limit: int, after: int | None = None) -> list[Grain]:
    """Particles with an image, the most doubtful first. `after` is the last one of the page before.

    Those that no model judged, most for being far from any grain's size, follow with the newest first.
    """
    query = select(*(_p[name] for name in Grain.__dataclass_fields__)).where(*_conditions(station_id, wanted))
    last = None if after is None else get_grain(db, station_id, after)
    unjudged = query.where(_p.confidence == 0)
    rows: list[Row[*tuple[Any, ...]]] = []
    if last and last.confidence == 0:
        unjudged = unjudged.where(_p.id < last.id)
    else:
        beyond = tuple_(_p.confidence, _p.id) > (last.confidence, last.id) if last else _p.confidence > 0
        rows += db.execute(query.where(beyond).order_by(_p.confidence, _p.id).limit(limit))
    if len(rows) < limit and wanted.below is None:
        rows += db.execute(unjudged.order_by(_p.id.desc()).limit(limit - len(rows)))
    return [Grain(*row) for row in rows]


def get_grain(db: Connection, station_id: int, grain_id: int) -> StoredGrain:
    columns = (_p[name] if name in _p else _s[name] for name in StoredGrain.__dataclass_fields__)
    query = select(*columns).select_from(particles.join(samples, _s.id == _p.sample_id))
    row = db.execute(query.where(_p.id == grain_id, _p.station_id == station_id)).first()
    if row is None:
        raise NotFoundError(f"this station has no particle {grain_id}")
    return StoredGrain(*row)


def awaiting_a_name(db: Connection, station_id: int, label: str, limit: int) -> list[Row[*tuple[Any, ...]]]:
    """Of the unclassified, which all have no confidence, these are the newest."""
    query = select(_p.id, _p.model_id, _p.view, _p.pollen_like, _p.diameter_um, _p.embedding)
    query = query.where(_p.station_id == station_id, _p.label == label, AWAITS_REVIEW)
    return list(db.execute(query.order_by(_p.confidence.desc(), _p.id.desc()).limit(limit)))


def labelled_counts(db: Connection, station_id: int) -> dict[str, int]:
    """Of the particles with an image, by a person's label."""
    query = select(_p.corrected_label, func.count()).where(_p.station_id == station_id, IS_EXAMPLE)
    return {row[0]: row[1] for row in db.execute(query.group_by(_p.corrected_label))}


def labelled_images(db: Connection, station_id: int) -> list[Kept]:
    """The newest first."""
    query = select(_p.id, _p.corrected_label, _p.image, _s.key).join(samples, _s.id == _p.sample_id)
    rows = db.execute(query.where(_p.station_id == station_id, IS_EXAMPLE))
    return sorted((Kept(*row) for row in rows), key=lambda kept: -kept.id)


def recent_labels(db: Connection, station_id: int, sample_count: int) -> Counter[str]:
    """How often each label occurs in the tallies of the newest samples."""
    query = select(_s.counts, _s.others).where(_s.station_id == station_id).order_by(_s.id.desc()).limit(sample_count)
    found: Counter[str] = Counter()
    for counts, others in db.execute(query):
        found.update(counts | others)
    return found


def recognised_taxa(db: Connection) -> set[str]:
    """Those of every model that has judged a field."""
    return {taxon for taxa in db.scalars(select(models.c.taxa)) for taxon in taxa}
