"""Opening a database, and its transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

import orjson
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from pollenmon.errors import ConfigurationError, InputError, PollenmonError
from pollenmon.extras import needs_extra
from pollenmon.monitor.store import migrate

LOCK_TIMEOUT_S = 15.0
_PRAGMAS = ("synchronous=FULL", "foreign_keys=ON", "journal_size_limit=67108864")


class DatabaseUnavailableError(PollenmonError):
    """The database is locked, full, damaged or out of reach. The transaction left no trace, and may be tried again."""


def _first_line(error: object) -> str:
    return str(error).partition("\n")[0]


def _to_json(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _use_write_ahead_log(connection: sqlite3.Connection, lock_timeout_s: float) -> None:
    """When two connections switch a new file over at once, SQLite refuses one of them without waiting."""
    deadline_s = time.monotonic() + lock_timeout_s
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline_s:
                raise
            time.sleep(0.01)


def _prepare_sqlite(lock_timeout_s: float, connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # The store begins its transactions itself.
    connection.execute("PRAGMA page_size=8192")
    _use_write_ahead_log(connection, lock_timeout_s)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _parse_url(url: str) -> URL:
    if url.startswith("sqlite:///") and len(url) > len("sqlite:///"):
        return URL.create("sqlite", database=url.removeprefix("sqlite:///"))  # A path may hold ? and %.
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgresql", "postgres"):
        raise ConfigurationError("database.url must read postgresql://USER@HOST/NAME or sqlite:///FILE")
    return address.set(drivername="postgresql+psycopg")


def _create_engine(address: URL, lock_timeout_s: float) -> Engine:
    shared: dict[str, Any] = {"json_serializer": _to_json, "json_deserializer": orjson.loads, "hide_parameters": True}
    if address.drivername == "sqlite":
        Path(address.database or "").parent.mkdir(parents=True, exist_ok=True)
        engine = create_engine(address, connect_args={"timeout": lock_timeout_s}, max_overflow=-1, **shared)
        event.listen(engine, "connect", partial(_prepare_sqlite, lock_timeout_s))
        return engine
    options = f"{address.query.get('options', '')} -c lock_timeout={round(lock_timeout_s * 1000)}"
    link = {"options": options, "connect_timeout": 5, "tcp_user_timeout": 30_000, "keepalives_idle": 30}
    with needs_extra("postgres", "PostgreSQL"):
        return create_engine(address, connect_args=link, pool_pre_ping=True, **shared)


class Store:
    """A database that any thread may use. Functions that take a connection run inside their caller's transaction."""

    def __init__(self, url: str, lock_timeout_s: float = LOCK_TIMEOUT_S) -> None:
        self.engine = _create_engine(_parse_url(url), lock_timeout_s)
        self.is_sqlite = self.engine.dialect.name == "sqlite"

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """For one statement that only reads."""
        try:
            with self.engine.connect() as db:
                yield db
        except exc.DataError as error:  # PostgreSQL takes no text with a NUL in it, for one.
            raise InputError(f"the database cannot hold this value: {_first_line(error.orig)}") from error
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if type(error) not in (exc.OperationalError, exc.InterfaceError, exc.DatabaseError, exc.TimeoutError):
                raise
            cause = _first_line(getattr(error, "orig", error))
            raise DatabaseUnavailableError(f"the database cannot be used: {cause}") from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Every query in the block sees the same moment. It holds no writer up."""
        with self.connect() as db:
            db.exec_driver_sql("BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All of the block is on the disk when it ends, or none of it is."""
        with self.connect() as db:
            if self.is_sqlite:  # A reader that later turns writer would fail at once instead of waiting.
                db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_store(url: str, lock_timeout_s: float = LOCK_TIMEOUT_S) -> Store:
    """The database at `url`, with its tables made or brought up to date."""
    store = Store(url, lock_timeout_s)
    try:
        with store.read() as db:
            current = migrate.is_current(db)
        if not current:
            with store.write() as db:
                migrate.upgrade(db)
    except BaseException:
        store.close()
        raise
    return store
