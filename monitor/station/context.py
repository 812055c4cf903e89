"""A station as commands, routes and services see it: its configuration, its clock and its database."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from pollenmon.clock import Clock, SteppedClock, SystemClock
from pollenmon.errors import NotFoundError
from pollenmon.monitor.station.configuration.root import Configuration, load_configuration
from pollenmon.monitor.station.status import Report
from pollenmon.monitor.store.database import DatabaseUnavailableError, Store, open_store
from pollenmon.monitor.store.values.series import Series
from pollenmon.monitor.store.values.stations import (
    StationFacts,
    list_stations,
    register_station,
    registered_id,
    station_id_of,
)


def station_clock(config: Configuration) -> Clock:
    if config.clock is None:
        return SystemClock()
    return SteppedClock.create(config.station.data_dir / "clock", config.clock.start)


class Station:
    """Making one touches no database, so that a daemon can begin to sample while its database is away."""

    def __init__(self, config: Configuration, clock: Clock | None = None) -> None:
        self.config = config
        self.clock = clock or station_clock(config)
        self.store = Store(config.database_url, config.database.lock_timeout_s)
        self.live_report: Callable[[], Report] | None = None
        """Set while this process runs the station's daemon."""
        self._id: int | None = None
        self._inode: int | None = None
        self._preparing = threading.Lock()

    @property
    def data_dir(self) -> Path:
        return self.config.station.data_dir

    @property
    def code(self) -> str:
        return self.config.station.id

    @property
    def id(self) -> int:
        """Its row in the database. The first use prepares the database, so it must lie outside any transaction."""
        return self._id or self.prepare()

    def now_for(self, series: Series) -> datetime:
        """Real values, such as imported ones, stay in real time at a station on a simulated clock."""
        return SystemClock().now() if self.config.clock and not series.simulated else self.clock.now()

    def interval_for(self, series: Series) -> timedelta:
        """How long its samples are meant to be. Zero unless this station's trap takes them."""
        is_own = self.config.trap and series.station == self.code and not series.imported
        return self.config.sampling.interval if is_own else timedelta()

    def migrate(self) -> None:
        open_store(self.config.database_url, self.config.database.lock_timeout_s).close()

    def prepare(self) -> int:
        """Make sure that the database is there, with its tables and this station as it is configured."""
        with self._preparing:
            if self._id is None:
                self.migrate()
                self._inode = self._database_inode()
                self._id = self._register()
        # SQLite would go on writing to a deleted file, and all of that would be lost.
        if self._database_inode() != self._inode:
            raise DatabaseUnavailableError(f"the database file {self.store.engine.url.database} is gone or replaced")
        return self._id

    def _database_inode(self) -> int | None:
        path = Path(self.store.engine.url.database or "")
        return path.stat().st_ino if self.store.is_sqlite and path.exists() else None

    def _register(self) -> int:
        place = self.config.station.model_dump(exclude={"id", "data_dir"})
        facts = StationFacts(self.code, **place, simulated=self.config.simulated, measurement=self.config.measurement)
        with self.store.read() as db:
            # Otherwise a network's server would add a station that never runs, or reset the settings of one.
            if self.config.is_bare and not self.store.is_sqlite and list_stations(db):
                return station_id_of(db, self.code)
            known = registered_id(db, facts)
        if known:
            return known
        with self.store.write() as db:
            return register_station(db, facts)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_station(config: Path | Configuration, clock: Clock | None = None) -> Station:
    """With its database ready. Use it in a `with` block, or close it."""
    station = Station(load_configuration(config) if isinstance(config, Path) else config, clock)
    with suppress(NotFoundError):  # A network's server is no station itself, and reads the others.
        station.prepare()
    return station
