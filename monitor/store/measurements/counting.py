"""From a sample's stored fields and particles, through the tally, to its published values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, bindparam, func, select, update

from pollenmon.monitor.aerobiology.corrections import Correction, Effect, effect_on
from pollenmon.monitor.aerobiology.intervals import to_us
from pollenmon.monitor.aerobiology.values import OVERLOADED, Values, counted_cells, null_cells
from pollenmon.monitor.analysis.tally import CountedField, SampleFacts, Sighting, TallyRules, tally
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
_SAMPLES_AT_ONCE = 200


def republish(db: Connection, sample_ids: Iterable[int], *, recount: bool = True) -> None:
    """Tally these samples again and publish them, under the corrections in force.

    Without `recount` their last tally is used, which is right as long as neither labels nor volumes have changed.
    """
    ids = sorted(set(sample_ids))
    for first in range(0, len(ids), _SAMPLES_AT_ONCE):
        chosen = samples.c.id.in_(ids[first : first + _SAMPLES_AT_ONCE])
        for series_id in sorted(set(db.scalars(select(samples.c.series_id).where(chosen)))):
            series, in_force = lock_series(db, series_id), corrections_in_force(db, series_id)
            query = select(samples).where(chosen, samples.c.series_id == series_id).order_by(samples.c.start)
            rows = [dict(row) for row in db.execute(query).mappings()]
            effects = [effect_on(row["start"], row["end"], in_force) for row in rows]
            if recount:
                _recount(db, series, rows, effects)
            publish(db, series_id, _values(rows, effects))


def corrections_in_force(db: Connection, series_id: int) -> list[Correction]:
    c = corrections.c
    query = select(c.kind, c.start, c.end, c.taxon, c.value).where(c.series_id == series_id, c.reverted_at.is_(None))
    return [Correction(*row) for row in db.execute(query.order_by(c.id))]


def _stored_fields(db: Connection, sample_ids: list[int]) -> dict[int, list[tuple[Row[Any], CountedField]]]:
    p, seen = particles.c, defaultdict(list)
    label = func.coalesce(p.corrected_label, p.label)
    found = select(p.field_id, p.z_um, p.y_um, p.x_um, p.diameter_um, label, p.pollen_like)
    for field_id, z, y, x, *rest in db.execute(found.where(p.sample_id.in_(sample_ids))).all():
        seen[field_id].append(Sighting((z, y, x), *rest))
    query = select(fields, models.c.taxa).outerjoin(models).where(fields.c.sample_id.in_(sample_ids))
    rows = db.execute(query.order_by(fields.c.sample_id, fields.c.number))

    def counted(row: Row[Any]) -> CountedField:
        frame = Rectangle(row.top_um, row.left_um, row.bottom_um, row.right_um)
        return CountedField(frame, row.positioned, row.coverage, seen[row.id])

    return {id_: [(row, counted(row)) for row in own] for id_, own in groupby(rows, lambda row: row.sample_id)}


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


def _recount(db: Connection, series: Series, rows: list[dict[str, Any]], effects: Sequence[Effect]) -> None:
    stored, tallies = _stored_fields(db, [row["id"] for row in rows]), []
    for row, effect in zip(rows, effects, strict=True):
        counted, taxa, model_ids = _recognised(stored.get(row["id"], []))
        least_m3 = series.measurement.min_analysed_volume_m3 * (1 if row["finished_at"] else PROVISIONAL_VOLUME)
        grains = sum(particle.label in taxa for field in counted for particle in field.particles)
        facts = SampleFacts(
            row["air_volume_m3"] * effect.flow_factor,
            effect.deposit_area_mm2 or row["deposit_area_mm2"],
            effect.collection_efficiency or row["collection_efficiency"],
            grains >= TELLING_GRAINS if row["target_reached"] is None else row["target_reached"],
            OVERLOADED in row["flags"],
        )
        result = tally(counted, taxa, facts, TallyRules(least_m3))
        kept = ("analysed_area_mm2", "analysed_volume_m3", "counts", "others", "pollen_like", "unknown_pollen_like")
        latest = {name: getattr(result, name) for name in kept} | {"fields": len(counted), "models": model_ids}
        is_valid = result.valid and {INVALID, SUPERSEDED}.isdisjoint(row["flags"])
        latest |= {"valid": is_valid, "tally_flags": sorted(result.flags)}
        row.update(latest)
        tallies.append(latest | {"sample": row["id"]})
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
