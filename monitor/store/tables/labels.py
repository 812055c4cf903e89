"""What people said about particles, the audits that asked them, and the models trained from it."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Index, Integer, Table, Text

from pollenmon.monitor.store.schema import Id, Instant, metadata, partial_index
from pollenmon.monitor.store.tables.measurements import particles
from pollenmon.monitor.store.tables.values import stations

_p = particles.c
IS_EXAMPLE = _p.image.is_not(None) & _p.corrected_label.is_not(None)
partial_index("particles_as_examples", _p.station_id, _p.corrected_label, _p.confidence, _p.id, where=IS_EXAMPLE)

edits = Table(
    "edits",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False),
    Column("operator", Text, nullable=False),
    Column("made", Instant, nullable=False),
    Column("label", Text),  # Null where each particle's own label was confirmed.
    Column("particles", Integer, nullable=False),
    Column("undone_by", Text),
    Column("undone", Instant),
    Index(None, "station_id", "id"),
)

edited_particles = Table(
    "edited_particles",
    metadata,
    Column("particle_id", ForeignKey(particles.c.id), primary_key=True),
    Column("edit_id", ForeignKey(edits.c.id), primary_key=True, index=True),
    Column("label", Text, nullable=False),
)

audits = Table(
    "audits",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False, index=True),
    Column("model_id", Text, nullable=False),
    Column("drawn_by", Text, nullable=False),
    Column("drawn", Instant, nullable=False),
)

audited_particles = Table(
    "audited_particles",
    metadata,
    Column("audit_id", ForeignKey(audits.c.id), primary_key=True),
    Column("place", Integer, primary_key=True),  # In the queue.
    Column("particle_id", ForeignKey(particles.c.id), nullable=False, index=True),
    Column("label", Text, nullable=False),  # The model's at the draw, which reprocessing leaves alone.
    Column("image_weight", Double, nullable=False),
    Column("stratum", Text, nullable=False),
    Column("population", Integer, nullable=False),  # Of the stratum, with or without an image.
)

candidates = Table(
    "candidates",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False, index=True),
    Column("started_by", Text, nullable=False),
    Column("started", Instant, nullable=False),
    Column("state", Text, nullable=False),
    Column("remark", Text, nullable=False, default=""),  # The stage that it has reached, or why it failed.
    Column("progress", Double, nullable=False, default=0.0),
    Column("model_id", Text),
    Column("comparison", JSON(none_as_null=True)),
)
