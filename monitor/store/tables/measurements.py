"""The facts that values are derived from: sample, field, particle, and corrections to a period."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from pollenmon.monitor.store.schema import Id, Instant, metadata, partial_index
from pollenmon.monitor.store.tables.values import series, stations

models = Table(
    "models",
    metadata,
    Column("id", Text, primary_key=True),
    Column("taxa", JSON, nullable=False),  # Those that it can recognise.
)

samples = Table(
    "samples",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False),
    Column("series_id", ForeignKey(series.c.id), nullable=False),
    Column("key", Text, nullable=False),
    Column("start", Instant, nullable=False),
    Column("end", Instant, nullable=False),
    Column("air_volume_m3", Double, nullable=False),
    Column("deposit_area_mm2", Double, nullable=False),
    Column("collection_efficiency", Double, nullable=False),
    Column("flags", JSON, nullable=False),
    Column("target_reached", Boolean),  # Null until its scan has ended, and where the source has no target.
    Column("failed_fields", Integer, nullable=False, default=0),
    Column("finished_at", Instant),  # Null while it is provisional.
    Column("image_bytes", BigInteger, nullable=False, default=0),  # Of the images that retention may drop.
    Column("images_dropped", Boolean, nullable=False, default=False),
    Column("own_efficiency", Boolean, nullable=False, default=False),  # Whether its sample.toml gave the efficiency.
    Column("origin", Text),  # Of a watched folder's sample: a digest of the files that were counted,
    Column("read_as", Text),  # and the voxel size and channel that its sample.toml gave them.
    # Its latest tally.
    Column("fields", Integer, nullable=False, default=0),
    Column("framed_area_mm2", Double, nullable=False, default=0.0),
    Column("analysed_area_mm2", Double, nullable=False, default=0.0),
    Column("analysed_volume_m3", Double, nullable=False, default=0.0),
    Column("counts", JSON, nullable=False, default=dict),
    Column("others", JSON, nullable=False, default=dict),
    Column("pollen_like", Integer, nullable=False, default=0),
    Column("unknown_pollen_like", Integer, nullable=False, default=0),
    Column("valid", Boolean, nullable=False, default=False),
    Column("tally_flags", JSON, nullable=False, default=list),
    Column("models", JSON, nullable=False, default=list),
    UniqueConstraint("station_id", "key", "series_id"),
    UniqueConstraint("series_id", "start"),
)
partial_index("samples_unfinished", samples.c.station_id, samples.c.start, where=samples.c.finished_at.is_(None))
partial_index("samples_with_images", samples.c.station_id, samples.c.start, where=samples.c.image_bytes > 0)
partial_index("samples_by_origin", samples.c.series_id, samples.c.origin, where=samples.c.origin.is_not(None))

fields = Table(
    "fields",
    metadata,
    Column("id", Id, primary_key=True),
    Column("sample_id", ForeignKey(samples.c.id), nullable=False),
    Column("number", Integer, nullable=False),  # In the order of the scan.
    Column("top_um", Double, nullable=False),  # The counting frame.
    Column("left_um", Double, nullable=False),
    Column("bottom_um", Double, nullable=False),
    Column("right_um", Double, nullable=False),
    Column("positioned", Boolean, nullable=False),
    Column("coverage", Double, nullable=False),
    Column("model_id", ForeignKey(models.c.id)),
    Column("noise", Double),  # Of its background, in gray values. Null where a reference spot vouches for the lamp.
    UniqueConstraint("sample_id", "number"),
)

particles = Table(
    "particles",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False),
    Column("sample_id", ForeignKey(samples.c.id), nullable=False),
    Column("field_id", ForeignKey(fields.c.id), nullable=False, index=True),
    Column("z_um", Double, nullable=False),
    Column("y_um", Double, nullable=False),
    Column("x_um", Double, nullable=False),
    Column("diameter_um", Double, nullable=False),
    Column("pollen_like", Boolean, nullable=False),
    Column("label", Text, nullable=False),  # The model's, `unknown`, or `unclassified`.
    Column("unweighted_label", Text),  # The model's class without the calendar.
    Column("best_guess", Text),
    Column("confidence", Double, nullable=False),
    Column("view", Text),
    Column("model_id", Text),
    Column("corrected_label", Text),  # A person's, also where they only confirmed.
    Column("image", Text),  # Under the station's image folder. Null if never kept, or dropped.
    Column("image_weight", Double),  # How many particles this one's image stands for. Null if never kept.
    Column("embedding", LargeBinary),  # float32; only with an image.
    Index(None, "sample_id", "id"),
    Index(None, "station_id", "id"),
    Index(None, "station_id", "label", "id"),
)
_p = particles.c
AWAITS_REVIEW = _p.image.is_not(None) & _p.corrected_label.is_(None)
partial_index("particles_by_doubt", _p.station_id, _p.confidence, _p.id, where=AWAITS_REVIEW)
partial_index("particles_by_label_and_doubt", _p.station_id, _p.label, _p.confidence, _p.id, where=AWAITS_REVIEW)
partial_index("particles_corrected", _p.station_id, _p.corrected_label, _p.id, where=_p.corrected_label.is_not(None))

latest_fields = Table(
    "latest_fields",
    metadata,
    Column("station_id", ForeignKey(stations.c.id), primary_key=True),
    Column("field_id", ForeignKey(fields.c.id), nullable=False),
    Column("extent_um", JSON, nullable=False),  # Top, left, bottom, right of the picture.
    Column("bounds_um", JSON, nullable=False),  # The same for each particle, in the order of their ids.
    Column("jpeg", LargeBinary, nullable=False),
)

corrections = Table(
    "corrections",
    metadata,
    Column("id", Id, primary_key=True),
    Column("series_id", ForeignKey(series.c.id), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("start", Instant),
    Column("end", Instant),
    Column("taxon", Text),
    Column("value", Double),
    Column("reason", Text, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", Instant, nullable=False),
    Column("reverted_by", Text),
    Column("reverted_at", Instant),
)
