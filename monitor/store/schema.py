"""The metadata that every table is declared on, and types and inserts that serve both SQLite and PostgreSQL."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, Column, ColumnElement, Connection, Dialect, Index, Integer, MetaData, Table, exc
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.types import TypeDecorator

from pollenmon.monitor.aerobiology.intervals import from_us, to_us

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "fk": "%(table_name)s_%(column_0_name)s_refers",
        "uq": "%(table_name)s_%(column_0_N_name)s_unique",
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
    }
)

Id = BigInteger().with_variant(Integer, "sqlite")
"""Sixty-four bits on both: SQLite numbers rows only in a column that is called INTEGER."""
MAX_ID = 2**63 - 1


class Instant(TypeDecorator[datetime]):
    """A time with an offset, kept as microseconds since 1970, since SQLite drops an offset without converting."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else to_us(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else from_us(value)


def partial_index(name: str, *columns: Column[Any], where: ColumnElement[bool]) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


def upsert(db: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT with `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def insert_rows(db: Connection, columns: Sequence[Column[Any]], rows: Iterable[Sequence[Any]]) -> None:
    """By the quickest way. At least one row, of numbers, text and bytes as the drivers take them, unconverted."""
    place = f"{columns[0].table.name} ({', '.join(map(db.dialect.identifier_preparer.format_column, columns))})"
    if db.dialect.name == "sqlite":
        db.exec_driver_sql(f"INSERT INTO {place} VALUES ({', '.join('?' * len(columns))})", [*map(tuple, rows)])
        return
    statement, failure = f"COPY {place} FROM STDIN", db.dialect.loaded_dbapi.Error
    try:
        with closing(db.connection.cursor()) as cursor, cursor.copy(statement) as stream:
            for row in rows:
                stream.write_row(row)
    except failure as error:  # SQLAlchemy has no COPY, so it has not wrapped this.
        raise exc.DBAPIError.instance(statement, None, error, failure) from error
