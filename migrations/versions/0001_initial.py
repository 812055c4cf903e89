"""The tables. Written by `python -m pollenmon.migrations.regenerate`."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "counter",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("epoch", sa.Text(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("counter_key")),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("taxa", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("models_key")),
    )
    op.create_table(
        "stations",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("latitude", sa.Double(), nullable=True),
        sa.Column("longitude", sa.Double(), nullable=True),
        sa.Column("altitude_m", sa.Double(), nullable=True),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("instrument_series", sa.Text(), nullable=False),
        sa.Column("measurement", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("stations_key")),
        sa.UniqueConstraint("code", name=op.f("stations_code_unique")),
    )
    op.create_table(
        "audits",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("model_id", sa.Text(), nullable=False),
        sa.Column("drawn_by", sa.Text(), nullable=False),
        sa.Column("drawn", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("audits_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("audits_key")),
    )
    op.create_index(op.f("audits_by_station_id"), "audits", ["station_id"], unique=False)
    op.create_table(
        "candidates",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("started_by", sa.Text(), nullable=False),
        sa.Column("started", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("remark", sa.Text(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("model_id", sa.Text(), nullable=True),
        sa.Column("comparison", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("candidates_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("candidates_key")),
    )
    op.create_index(op.f("candidates_by_station_id"), "candidates", ["station_id"], unique=False)
    op.create_table(
        "commands",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.BigInteger(), nullable=False),
        sa.Column("progress", sa.JSON(), nullable=False),
        sa.Column("ended_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("commands_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("commands_key")),
    )
    op.create_index(op.f("commands_by_station_id_kind_id"), "commands", ["station_id", "kind", "id"], unique=False)
    op.create_table(
        "edits",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("operator", sa.Text(), nullable=False),
        sa.Column("made", sa.BigInteger(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("particles", sa.Integer(), nullable=False),
        sa.Column("undone_by", sa.Text(), nullable=True),
        sa.Column("undone", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("edits_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("edits_key")),
    )
    op.create_index(op.f("edits_by_station_id_id"), "edits", ["station_id", "id"], unique=False)
    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("advice", sa.Text(), nullable=True),
        sa.Column("made_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("events_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("events_key")),
    )
    op.create_index(op.f("events_by_station_id_id"), "events", ["station_id", "id"], unique=False)
    op.create_table(
        "readings",
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("slot", sa.BigInteger(), nullable=False),
        sa.Column("values", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("readings_station_id_refers")),
        sa.PrimaryKeyConstraint("station_id", "slot", name=op.f("readings_key")),
    )
    op.create_table(
        "reports",
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("announced", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("reports_station_id_refers")),
        sa.PrimaryKeyConstraint("station_id", name=op.f("reports_key")),
    )
    op.create_table(
        "series",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("day_start_hour", sa.Integer(), nullable=False),
        sa.Column("taxa", sa.JSON(), nullable=False),
        sa.Column("given_sums", sa.JSON(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("series_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("series_key")),
        sa.UniqueConstraint("station_id", "name", name=op.f("series_station_id_name_unique")),
    )
    op.create_table(
        "corrections",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("series_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=True),
        sa.Column("end", sa.BigInteger(), nullable=True),
        sa.Column("taxon", sa.Text(), nullable=True),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.BigInteger(), nullable=False),
        sa.Column("reverted_by", sa.Text(), nullable=True),
        sa.Column("reverted_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["series_id"], ["series.id"], name=op.f("corrections_series_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("corrections_key")),
    )
    op.create_index(op.f("corrections_by_series_id"), "corrections", ["series_id"], unique=False)
    op.create_table(
        "published",
        sa.Column("series_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("grid", sa.Text(), nullable=False),
        sa.Column("start_us", sa.BigInteger(), nullable=False),
        sa.Column("end_us", sa.BigInteger(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.Column("provisional", sa.Boolean(), nullable=False),
        sa.Column("analysed_volume_m3", sa.Double(), nullable=True),
        sa.Column("flags", sa.Text(), nullable=False),
        sa.Column("models", sa.Text(), nullable=False),
        sa.Column("cells", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["series_id"], ["series.id"], name=op.f("published_series_id_refers")),
        sa.PrimaryKeyConstraint("series_id", "grid", "start_us", name=op.f("published_key")),
        sa.UniqueConstraint("stamp", name=op.f("published_stamp_unique")),
    )
    op.create_index(op.f("published_by_series_id_stamp"), "published", ["series_id", "stamp"], unique=False)
    op.create_table(
        "samples",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("series_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=False),
        sa.Column("end", sa.BigInteger(), nullable=False),
        sa.Column("air_volume_m3", sa.Double(), nullable=False),
        sa.Column("deposit_area_mm2", sa.Double(), nullable=False),
        sa.Column("collection_efficiency", sa.Double(), nullable=False),
        sa.Column("flags", sa.JSON(), nullable=False),
        sa.Column("target_reached", sa.Boolean(), nullable=True),
        sa.Column("failed_fields", sa.Integer(), nullable=False),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.Column("image_bytes", sa.BigInteger(), nullable=False),
        sa.Column("images_dropped", sa.Boolean(), nullable=False),
        sa.Column("own_efficiency", sa.Boolean(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("read_as", sa.Text(), nullable=True),
        sa.Column("fields", sa.Integer(), nullable=False),
        sa.Column("framed_area_mm2", sa.Double(), nullable=False),
        sa.Column("analysed_area_mm2", sa.Double(), nullable=False),
        sa.Column("analysed_volume_m3", sa.Double(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.Column("others", sa.JSON(), nullable=False),
        sa.Column("pollen_like", sa.Integer(), nullable=False),
        sa.Column("unknown_pollen_like", sa.Integer(), nullable=False),
        sa.Column("valid", sa.Boolean(), nullable=False),
        sa.Column("tally_flags", sa.JSON(), nullable=False),
        sa.Column("models", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["series_id"], ["series.id"], name=op.f("samples_series_id_refers")),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("samples_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("samples_key")),
        sa.UniqueConstraint("series_id", "start", name=op.f("samples_series_id_start_unique")),
        sa.UniqueConstraint("station_id", "key", "series_id", name=op.f("samples_station_id_key_series_id_unique")),
    )
    op.create_index(
        "samples_by_origin",
        "samples",
        ["series_id", "origin"],
        unique=False,
        sqlite_where=sa.text("origin IS NOT NULL"),
        postgresql_where=sa.text("origin IS NOT NULL"),
    )
    op.create_index(
        "samples_unfinished",
        "samples",
        ["station_id", "start"],
        unique=False,
        sqlite_where=sa.text("finished_at IS NULL"),
        postgresql_where=sa.text("finished_at IS NULL"),
    )
    op.create_index(
        "samples_with_images",
        "samples",
        ["station_id", "start"],
        unique=False,
        sqlite_where=sa.text("image_bytes > 0"),
        postgresql_where=sa.text("image_bytes > 0"),
    )
    op.create_table(
        "fields",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("sample_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("top_um", sa.Double(), nullable=False),
        sa.Column("left_um", sa.Double(), nullable=False),
        sa.Column("bottom_um", sa.Double(), nullable=False),
        sa.Column("right_um", sa.Double(), nullable=False),
        sa.Column("positioned", sa.Boolean(), nullable=False),
        sa.Column("coverage", sa.Double(), nullable=False),
        sa.Column("model_id", sa.Text(), nullable=True),
        sa.Column("noise", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name=op.f("fields_model_id_refers")),
        sa.ForeignKeyConstraint(["sample_id"], ["samples.id"], name=op.f("fields_sample_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("fields_key")),
        sa.UniqueConstraint("sample_id", "number", name=op.f("fields_sample_id_number_unique")),
    )
    op.create_table(
        "jobs",
        sa.Column("sample_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("set_aside_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["sample_id"], ["samples.id"], name=op.f("jobs_sample_id_refers")),
        sa.PrimaryKeyConstraint("sample_id", "number", name=op.f("jobs_key")),
    )
    op.create_table(
        "latest_fields",
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("field_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("extent_um", sa.JSON(), nullable=False),
        sa.Column("bounds_um", sa.JSON(), nullable=False),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["field_id"], ["fields.id"], name=op.f("latest_fields_field_id_refers")),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("latest_fields_station_id_refers")),
        sa.PrimaryKeyConstraint("station_id", name=op.f("latest_fields_key")),
    )
    op.create_table(
        "particles",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("station_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("sample_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("field_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("z_um", sa.Double(), nullable=False),
        sa.Column("y_um", sa.Double(), nullable=False),
        sa.Column("x_um", sa.Double(), nullable=False),
        sa.Column("diameter_um", sa.Double(), nullable=False),
        sa.Column("pollen_like", sa.Boolean(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("unweighted_label", sa.Text(), nullable=True),
        sa.Column("best_guess", sa.Text(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("view", sa.Text(), nullable=True),
        sa.Column("model_id", sa.Text(), nullable=True),
        sa.Column("corrected_label", sa.Text(), nullable=True),
        sa.Column("image", sa.Text(), nullable=True),
        sa.Column("image_weight", sa.Double(), nullable=True),
        sa.Column("embedding", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["field_id"], ["fields.id"], name=op.f("particles_field_id_refers")),
        sa.ForeignKeyConstraint(["sample_id"], ["samples.id"], name=op.f("particles_sample_id_refers")),
        sa.ForeignKeyConstraint(["station_id"], ["stations.id"], name=op.f("particles_station_id_refers")),
        sa.PrimaryKeyConstraint("id", name=op.f("particles_key")),
    )
    op.create_index(
        "particles_as_examples",
        "particles",
        ["station_id", "corrected_label", "confidence", "id"],
        unique=False,
        sqlite_where=sa.text("image IS NOT NULL AND corrected_label IS NOT NULL"),
        postgresql_where=sa.text("image IS NOT NULL AND corrected_label IS NOT NULL"),
    )
    op.create_index(
        "particles_by_doubt",
        "particles",
        ["station_id", "confidence", "id"],
        unique=False,
        sqlite_where=sa.text("image IS NOT NULL AND corrected_label IS NULL"),
        postgresql_where=sa.text("image IS NOT NULL AND corrected_label IS NULL"),
    )
    op.create_index(op.f("particles_by_field_id"), "particles", ["field_id"], unique=False)
    op.create_index(
        "particles_by_label_and_doubt",
        "particles",
        ["station_id", "label", "confidence", "id"],
        unique=False,
        sqlite_where=sa.text("image IS NOT NULL AND corrected_label IS NULL"),
        postgresql_where=sa.text("image IS NOT NULL AND corrected_label IS NULL"),
    )
    op.create_index(op.f("particles_by_sample_id_id"), "particles", ["sample_id", "id"], unique=False)
    op.create_index(op.f("particles_by_station_id_id"), "particles", ["station_id", "id"], unique=False)
    op.create_index(op.f("particles_by_station_id_label_id"), "particles", ["station_id", "label", "id"], unique=False)
    op.create_index(
        "particles_corrected",
        "particles",
        ["station_id", "corrected_label", "id"],
        unique=False,
        sqlite_where=sa.text("corrected_label IS NOT NULL"),
        postgresql_where=sa.text("corrected_label IS NOT NULL"),
    )
    op.create_table(
        "audited_particles",
        sa.Column("audit_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("particle_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("image_weight", sa.Double(), nullable=False),
        sa.Column("stratum", sa.Text(), nullable=False),
        sa.Column("population", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["audit_id"], ["audits.id"], name=op.f("audited_particles_audit_id_refers")),
        sa.ForeignKeyConstraint(["particle_id"], ["particles.id"], name=op.f("audited_particles_particle_id_refers")),
        sa.PrimaryKeyConstraint("audit_id", "place", name=op.f("audited_particles_key")),
    )
    op.create_index(op.f("audited_particles_by_particle_id"), "audited_particles", ["particle_id"], unique=False)
    op.create_table(
        "edited_particles",
        sa.Column("particle_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("edit_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["edit_id"], ["edits.id"], name=op.f("edited_particles_edit_id_refers")),
        sa.ForeignKeyConstraint(["particle_id"], ["particles.id"], name=op.f("edited_particles_particle_id_refers")),
        sa.PrimaryKeyConstraint("particle_id", "edit_id", name=op.f("edited_particles_key")),
    )
    op.create_index(op.f("edited_particles_by_edit_id"), "edited_particles", ["edit_id"], unique=False)
