"""Look-ups of samples and their particles, newest first."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select, union_all

from pollenmon.errors import NotFoundError
from pollenmon.monitor.aerobiology.corrections import Correction, effect_on
from pollenmon.monitor.store.measurements.counting import corrections_in_force
from pollenmon.monitor.store.tables.measurements import particles, samples
from pollenmon.monitor.store.tables.values import series as series_table
from pollenmon.monitor.store.values.series import Series, get_series
from pollenmon.taxa import taxon_id

DEFAULT_ROWS, MAX_ROWS = 100, 1000
_s, _p = samples.c, particles.c


@dataclass(frozen=True)
class SampleEntry:
    """Air volume, deposit area and efficiency are as recorded; the analysed volume has any correction in it."""

    id: int
    key: str
    start: datetime
    end: datetime
    finished_at: datetime | None
    air_volume_m3: float
    deposit_area_mm2: float
    collection_efficiency: float
    analysed_area_mm2: float
    analysed_volume_m3: float
    fields: int
    failed_fields: int
    target_reached: bool | None
    counts: dict[str, int]
    others: dict[str, int]
    pollen_like: int
    unknown_pollen_like: int
    models: list[str]
    images_dropped: bool
    flags: list[str]
    valid: bool
    provisional: bool
    simulated: bool


def _sample_entry(row: Row[*tuple[Any, ...]], series: Series, in_force: list[Correction]) -> SampleEntry:
    effect = effect_on(row.start, row.end, in_force)
    facts: dict[str, Any] = dict(row._mapping) | {
        "flags": sorted({*row.flags, *row.tally_flags, *effect.flags}),
        "valid": row.valid and not effect.voided,
        "provisional": row.finished_at is None,
        "simulated": series.simulated,
    }
    return SampleEntry(**{name: facts[name] for name in SampleEntry.__dataclass_fields__})


def list_samples(
    db: Connection, series: Series, start: datetime | None, end: datetime | None, limit: int = DEFAULT_ROWS
) -> list[SampleEntry]:
    """Those that begin at or after `start` and before `end`."""
    period = [*([_s.start >= start] if start else []), *([_s.start < end] if end else [])]
    query = select(samples).where(_s.series_id == series.id, *period).order_by(_s.start.desc()).limit(limit)
    in_force = corrections_in_force(db, series.id)
    return [_sample_entry(row, series, in_force) for row in db.execute(query)]


def describe_sample(db: Connection, sample_id: int) -> SampleEntry:
    row = db.execute(select(samples).where(_s.id == sample_id)).first()
    if row is None:
        raise NotFoundError(f"there is no sample {sample_id}")
    return _sample_entry(row, get_series(db, row.series_id), corrections_in_force(db, row.series_id))


@dataclass(frozen=True)
class GrainEntry:
    """`label` is what counts: a person's where there is one, or else the model's."""

    id: int
    sample_id: int
    sample_start: datetime
    simulated: bool
    centre_um: tuple[float, float, float]
    diameter_um: float
    pollen_like: bool
    label: str
    model_label: str
    corrected_label: str | None
    unweighted_label: str | None
    best_guess: str | None
    confidence: float | None
    model: str | None
    has_image: bool


def _grain_entry(row: Row[*tuple[Any, ...]]) -> GrainEntry:
    place = (row.id, row.sample_id, row.start, row.simulated, (row.z_um, row.y_um, row.x_um), row.diameter_um)
    labels = (row.corrected_label or row.label, row.label, row.corrected_label, row.unweighted_label, row.best_guess)
    confidence = row.confidence if row.best_guess else None
    return GrainEntry(*place, row.pollen_like, *labels, confidence, row.model_id, row.image is not None)


def list_grains(
    db: Connection,
    station_id: int,
    *,
    sample_id: int | None = None,
    label: str | None = None,
    before_id: int | None = None,
    limit: int = DEFAULT_ROWS,
) -> list[GrainEntry]:
    # With a sample, "+ 0" keeps the planner off the indexes that span the whole station.
    own = (
        [_p.station_id == station_id]
        if sample_id is None
        else [_p.sample_id == sample_id, _p.station_id + 0 == station_id]
    )
    own += [] if before_id is None else [_p.id < before_id]
    # People's labels and the model's each have an index, so each is asked on its own.
    ways: list[list[ColumnElement[bool]]] = [[]]
    if label is not None:
        spellings = {label, taxon_id(label)}  # A class that is not pollen keeps its folder's name.
        ways = [[_p.label == name, _p.corrected_label.is_(None)] for name in spellings]
        ways += [[_p.corrected_label == name] for name in spellings]
    newest = [select(_p.id).where(*own, *way).order_by(_p.id.desc()).limit(limit).subquery() for way in ways]
    query = select(particles, _s.start, series_table.c.simulated).select_from(
        particles.join(samples).join(series_table)
    )
    query = query.where(_p.id.in_(union_all(*(select(ids.c.id) for ids in newest))))
    return [_grain_entry(row) for row in db.execute(query.order_by(_p.id.desc()).limit(limit))]
