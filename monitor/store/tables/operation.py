"""What runs a station: its queue, the commands it was given, and the record of its health."""

from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Index, Integer, Table, Text

from pollenmon.monitor.store.schema import Id, Instant, metadata
from pollenmon.monitor.store.tables.measurements import samples
from pollenmon.monitor.store.tables.values import stations

# A job is deleted in the transaction that records its field. One that was set aside stays.
jobs = Table(
    "jobs",
    metadata,
    Column("sample_id", ForeignKey(samples.c.id), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("failures", Integer, nullable=False, default=0),
    Column("error", Text),
    Column("set_aside_at", Instant),
)

commands = Table(
    "commands",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False),
    Column("kind", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", Instant, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("ended_at", Instant),  # When it was carried out to its end, or taken back.
    Index(None, "station_id", "kind", "id"),
)

events = Table(
    "events",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False),
    Column("time", Instant, nullable=False),
    Column("kind", Text, nullable=False),
    Column("code", Text, nullable=False),
    Column("severity", Text, nullable=False),
    Column("message", Text, nullable=False),
    Column("advice", Text),
    Column("made_by", Text),
    Index(None, "station_id", "id"),
)

readings = Table(
    "readings",
    metadata,
    Column("station_id", ForeignKey(stations.c.id), primary_key=True),
    Column("slot", BigInteger, primary_key=True),  # Counts periods of operation.health.SLOT_S since 1970.
    Column("values", JSON, nullable=False),
)

reports = Table(
    "reports",
    metadata,
    Column("station_id", ForeignKey(stations.c.id), primary_key=True),
    Column("report", JSON, nullable=False),  # What its daemon last said, for a server elsewhere.
    Column("announced", JSON, nullable=False),  # The conditions that have been raised as events and not cleared.
)
