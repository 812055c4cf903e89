"""What is published: station, series, value."""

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

from pollenmon.monitor.store.schema import Id, metadata

stations = Table(
    "stations",
    metadata,
    Column("id", Id, primary_key=True),
    Column("code", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("timezone", Text, nullable=False),
    Column("latitude", Double),
    Column("longitude", Double),
    Column("altitude_m", Double),
    Column("simulated", Boolean, nullable=False),  # As configured.
    Column("instrument_series", Text, nullable=False),  # The name of the series that it now measures.
    Column("measurement", JSON, nullable=False),  # Kept here, so that one server treats each station by its own rules.
)

series = Table(
    "series",
    metadata,
    Column("id", Id, primary_key=True),
    Column("station_id", ForeignKey(stations.c.id), nullable=False),
    Column("name", Text, nullable=False),
    Column("imported", Boolean, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("zone", Text, nullable=False),
    Column("day_start_hour", Integer, nullable=False),
    Column("taxa", JSON, nullable=False),  # The order of the cells in its values. It only grows.
    Column("given_sums", JSON, nullable=False),  # Sums that an import brought, which are not computed.
    Column("stamp", BigInteger, nullable=False, default=0),  # Of its latest change.
    Column("withdrawn", Boolean, nullable=False, default=False),  # Every interval that was imported has been.
    UniqueConstraint("station_id", "name"),
)

# One row holds all taxa of an interval, which makes a decade of hours 90,000 rows instead of three million.
published = Table(
    "published",
    metadata,
    Column("series_id", ForeignKey(series.c.id), primary_key=True),
    Column("grid", Text, primary_key=True),
    Column("start_us", BigInteger, primary_key=True),
    Column("end_us", BigInteger, nullable=False),
    Column("stamp", BigInteger, nullable=False, unique=True),
    Column("provisional", Boolean, nullable=False),
    Column("analysed_volume_m3", Double),
    Column("flags", Text, nullable=False),  # Words with spaces between, as are the models.
    Column("models", Text, nullable=False),
    Column("cells", LargeBinary, nullable=False),  # An array of aerobiology.values.CELL.
    Index(None, "series_id", "stamp"),
)

counter = Table(
    "counter",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("epoch", Text, nullable=False),  # Drawn anew by a restore.
    Column("stamp", BigInteger, nullable=False),
)
