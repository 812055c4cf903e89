"""Keeping the disk bounded."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from pollenmon.files import PARTIAL_PREFIX, atomic_path
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.spooling.shelves import KEPT, SET_ASIDE, prune_shelf
from pollenmon.monitor.store.measurements import images
from pollenmon.monitor.store.operation.events import drop_events
from pollenmon.monitor.store.operation.health import drop_readings

CATCH_UP = 2.0
"""Ages are measured on a clock that runs at most this much faster than time really passes."""


def remove_partial_files(station: Station) -> None:
    """What a crash of the daemon left of the files that it was writing."""
    for pattern in ("{}*-sampling*.json", "{}*-aged-until*.txt", "models/{}*"):
        for path in station.data_dir.glob(pattern.format(PARTIAL_PREFIX)):
            path.unlink()


class Housekeeper:
    """`stored_bytes` is a running count of what the daemon has put into each folder that has a budget."""

    def __init__(self, station: Station, stored_bytes: Mapping[str, int]) -> None:
        self._station, self._stored_bytes = station, stored_bytes
        self._full_at: dict[str, float] = {}
        self._running = threading.Lock()
        self._path = station.data_dir / f"aged-until{'-simulated' * bool(station.config.clock)}.txt"
        self._elapsed_s = station.clock.elapsed_s()
        self._aged_until = station.clock.now()
        with suppress(FileNotFoundError, ValueError):
            self._aged_until = datetime.fromisoformat(self._path.read_text(encoding="ascii"))

    @property
    def is_overdue(self) -> bool:
        """Whether the room that the last run left in some folder has been used up."""
        return any(stored > self._full_at.get(name, 0) for name, stored in dict(self._stored_bytes).items())

    def run(self) -> None:
        with self._running:
            # Set first, so that a run which fails is due again only when more has been stored.
            self._full_at = dict(self._stored_bytes)
            now = self._trusted_now()
            for name, room in self._prune(now):
                self._full_at[name] = self._full_at.get(name, 0) + max(room, 0)
            before, station_id = now - timedelta(days=self._station.config.retention.history_days), self._station.id
            with self._station.store.write() as db:
                drop_events(db, station_id, before)
                drop_readings(db, station_id, before)

    def _prune(self, now: datetime) -> Iterator[tuple[str, float]]:
        """The room left in each folder. Those that need no database come first, since it may need their space."""
        retention, folder = self._station.config.retention, self._station.data_dir
        yield KEPT, prune_shelf(folder / KEPT, now - timedelta(days=retention.stacks_days), retention.stacks_gb * 1e9)
        yield SET_ASIDE, prune_shelf(folder / SET_ASIDE, None, retention.set_aside_gb * 1e9)
        store, station_id, budget = self._station.store, self._station.prepare(), retention.images_gb * 1e9
        images.drop_images(store, folder, station_id, now - timedelta(days=retention.images_days), budget)
        with store.read() as db:
            held = images.image_bytes(db, station_id)
        yield images.FOLDER_NAME, budget - held

    def _trusted_now(self) -> datetime:
        """A clock that leaps ahead, even while the daemon is down, ages nothing out."""
        clock, before_s = self._station.clock, self._elapsed_s
        self._elapsed_s = clock.elapsed_s()
        latest = self._aged_until + timedelta(seconds=self._elapsed_s - before_s) * CATCH_UP
        self._aged_until = max(self._aged_until, min(clock.now(), latest))
        with suppress(OSError), atomic_path(self._path) as partial:  # A full disk must not stop what frees it.
            partial.write_text(self._aged_until.isoformat(), encoding="ascii")
        return min(clock.now(), self._aged_until)
