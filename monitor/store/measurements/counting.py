"""From a sample's stored fields and particles, through the tally, to its published values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from sqlalchemy import Connection, Row, bindparam, func, select, update

from pollenmon.monitor.aerobiology.corrections import Correction, Effect, effect_on
from pollenmon.monitor.aerobiology.intervals import to_us
from pollenmon.monitor.aerobiology.values import OVERLOADED, Values, counted_cells, null_cells
from pollenmon.monitor.analysis.tally import (
    Count,
    CountedField,
    Sighting,
    TallyFacts,
    TallyRules,
    count_fields,
    with_volume,
)
from pollenmon.monitor.recognition.frames import Rectangle
from pollenmon.monitor.store.tables.measurements import corrections, fields, models, particles, samples
from pollenmon.monitor.store.values.publishing import publish
from pollenmon.monitor.store.values.series import Series, lock_series
from pollenmon.taxa import TAXA, UNCLASSIFIED, UNKNOWN, sums_of

INVALID = "invalid"
"""A source gives a sample this flag to have its values null, whatever was counted."""
SUPERSEDED = "superseded"
"""Its sample.toml now says that it was dated or read wrongly, so its values are null."""
TELLING_GRAINS = 10
"""Where no target count can speak for a sample, this many grains make up for a small volume."""
PROVISIONAL_VOLUME = 10
"""A scan's first fields would read zero in most air, so until its end it needs this many times the least volume."""
Renewal = Literal["count", "volume", "nothing"]
_SAMPLES_AT_ONCE = 200
_COUNTED = ("counts", "others", "pollen_like", "unknown_pollen_like", "framed_area_mm2")
_p = particles.c
_SIGHTINGS = select(
    _p.field_id, _p.z_um, _p.y_um, _p.x_um, _p.diameter_um, func.coalesce(_p.corrected_label, _p.label), _p.pollen_like
).where(_p.sample_id == bindparam("sample"))
_FIELDS = (
    select(fields, models.c.taxa)
    .outerjoin(models)
    .where(fields.c.sample_id == bindparam("sample"))
    .order_by(fields.c.number)
)


def republish(db: Connection, sample_ids: Iterable[int], renew: Renewal = "count") -> None:
    """Publish these samples again, under the corrections in force.

    Of their last tally, the count is renewed with the volume, or the volume alone, which reads no particle, or nothing.
    """
    ids = sorted(set(sample_ids))
    for first in range(0, len(ids), _SAMPLES_AT_ONCE):
        chosen = samples.c.id.in_(ids[first : first + _SAMPLES_AT_ONCE])
        for series_id in sorted(set(db.scalars(select(samples.c.series_id).where(chosen)))):
            series, in_force = lock_series(db, series_id), corrections_in_force(db, series_id)
            query = select(samples).where(chosen, samples.c.series_id == series_id).order_by(samples.c.start)
            rows = [dict(row) for row in db.execute(query).mappings()]
            effects = [effect_on(row["start"], row["end"], in_force) for row in rows]
            if renew != "nothing":
                counts = _recount(db, rows) if renew == "count" else list(map(_last_count, rows))
                _keep_tallies(db, series, rows, counts, effects)
            publish(db, series_id, _values(rows, effects))


def corrections_in_force(db: Connection, series_id: int) -> list[Correction]:
    c = corrections.c
    query = select(c.kind, c.start, c.end, c.taxon, c.value).where(c.series_id == series_id, c.reverted_at.is_(None))
    return [Correction(*row) for row in db.execute(query.order_by(c.id))]


def _stored_fields(db: Connection, sample_id: int) -> list[tuple[Row[Any], CountedField]]:
    seen = defaultdict(list)
    for field_id, z, y, x, diameter_um, label, pollen_like in db.execute(_SIGHTINGS, {"sample": sample_id}).all():
        seen[field_id].append(Sighting((z, y, x), diameter_um, label, pollen_like))

    def counted(row: Row[Any]) -> CountedField:
        frame = Rectangle(row.top_um, row.left_um, row.bottom_um, row.right_um)
        return CountedField(frame, row.positioned, row.coverage, seen[row.id])

    return [(row, counted(row)) for row in db.execute(_FIELDS, {"sample": sample_id})]


def _recognised(stored: list[tuple[Row[Any], CountedField]]) -> tuple[list[CountedField], list[str], list[str]]:
    """The fields that count, the taxa that were looked for in all of them, and the models that looked."""
    judged = [(row, field) for row, field in stored if row.model_id is not None]
    if judged:
        taxa = set.intersection(*(set(row.taxa) for row, _ in judged))
        return [field for _, field in judged], sorted(taxa), sorted({row.model_id for row, _ in judged})
    # With no model, people's labels give a count only once they have seen every grain. Until then it would be low.
    found = [particle for _, field in stored for particle in field.particles]
    is_open = any(particle.pollen_like and particle.label == UNCLASSIFIED for particle in found)
    return [field for _, field in stored], [] if is_open else sorted({p.label for p in found} & TAXA.keys()), []


def _recount(db: Connection, rows: list[dict[str, Any]]) -> list[Count]:
    """Each row is told how many fields and which models its count comes from."""
    counts = []
    for row in rows:
        counted, taxa, model_ids = _recognised(_stored_fields(db, row["id"]))
        row.update(fields=len(counted), models=model_ids)
        counts.append(count_fields(counted, taxa, OVERLOADED in row["flags"], TallyRules()))
    return counts


def _last_count(row: dict[str, Any]) -> Count:
    return Count(**{name: row[name] for name in _COUNTED}, flags=frozenset(row["tally_flags"]))


def _keep_tallies(
    db: Connection, series: Series, rows: list[dict[str, Any]], counts: Sequence[Count], effects: Sequence[Effect]
) -> None:
    tallies = []
    for row, count, effect in zip(rows, counts, effects, strict=True):
        least_m3 = series.measurement.min_analysed_volume_m3 * (1 if row["finished_at"] else PROVISIONAL_VOLUME)
        facts = TallyFacts(
            row["air_volume_m3"] * effect.flow_factor,
            effect.deposit_area_mm2 or row["deposit_area_mm2"],
            effect.collection_efficiency or row["collection_efficiency"],
            sum(count.counts.values()) >= TELLING_GRAINS if row["target_reached"] is None else row["target_reached"],
        )
        result = with_volume(count, facts, TallyRules(least_m3))
        latest = {name: getattr(result, name) for name in (*_COUNTED, "analysed_area_mm2", "analysed_volume_m3")}
        is_valid = result.valid and {INVALID, SUPERSEDED}.isdisjoint(row["flags"])
        row.update(latest := latest | {"valid": is_valid, "tally_flags": sorted(result.flags)})
        tallies.append(latest | {"sample": row["id"], "fields": row["fields"], "models": row["models"]})
    db.execute(update(samples).where(samples.c.id == bindparam("sample")), tallies)


def _values(rows: list[dict[str, Any]], effects: Sequence[Effect]) -> Values:
    taxa = sorted({taxon for row in rows for taxon in row["counts"]})
    columns = [*taxa, UNKNOWN, *sums_of(taxa)] if taxa else []
    volumes = np.array([row["analysed_volume_m3"] for row in rows])
    values = Values(
        np.array([to_us(row["start"]) for row in rows]),
        np.array([to_us(row["end"]) for row in rows]),
        columns,
        null_cells(len(rows), len(columns)),
        volumes,
        np.array([row["finished_at"] is None for row in rows]),
        [tuple(sorted({*r["flags"], *r["tally_flags"], *e.flags})) for r, e in zip(rows, effects, strict=True)],
        [tuple(row["models"]) for row in rows],
    )
    # Samples that other models judged have other taxa, and so other members in their sums.
    places_by_taxa = defaultdict(list)
    for place, (row, effect) in enumerate(zip(rows, effects, strict=True)):
        if row["valid"] and row["counts"] and not effect.voided:
            places_by_taxa[tuple(row["counts"])].append(place)
    for known, places in places_by_taxa.items():
        own = [*known, UNKNOWN]
        counts = np.array([[*rows[place]["counts"].values(), rows[place]["unknown_pollen_like"]] for place in places])
        factors = np.array([[effects[place].factors.get(taxon, 1.0) for taxon in own] for place in places])
        cells = counted_cells(counts.astype(np.float64), volumes[places], factors)
        part = replace(values.rows(np.array(places)), taxa=own, cells=cells)
        values.cells[places] = part.with_sums(sums_of(known)).columns(columns).cells
    return values
