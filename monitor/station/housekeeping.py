"""Keeping the disk bounded."""

from contextlib import suppress
from datetime import datetime, timedelta

from pollenmon.files import PARTIAL_PREFIX, atomic_path
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.stack_shelves import KEPT, SET_ASIDE, prune_shelf
from pollenmon.monitor.station.status import Condition
from pollenmon.monitor.store.events import drop_events
from pollenmon.monitor.store.health import drop_readings
from pollenmon.monitor.store.images import drop_images

CATCH_UP = 2.0
"""Ages are measured on a clock that runs at most this much faster than time really passes."""


def remove_partial_files(station: Station) -> None:
    """What a crash of the daemon left of the files that it was writing."""
    for pattern in ("{}*-sampling*.json", "{}*-aged-until*.txt", "models/{}*"):
        for path in station.data_dir.glob(pattern.format(PARTIAL_PREFIX)):
            path.unlink()


class Housekeeper:
    def __init__(self, station: Station) -> None:
        self._station = station
        self._path = station.data_dir / f"aged-until{'-simulated' * bool(station.config.clock)}.txt"
        self._elapsed_s = station.clock.elapsed_s()
        self._aged_until = station.clock.now()
        with suppress(FileNotFoundError, ValueError):
            self._aged_until = datetime.fromisoformat(self._path.read_text(encoding="ascii"))

    def run(self) -> list[Condition]:
        retention, folder, now = self._station.config.retention, self._station.data_dir, self._trusted_now()
        prune_shelf(folder / KEPT, now - timedelta(days=retention.stacks_days), retention.stacks_gb * 1e9)
        prune_shelf(folder / SET_ASIDE, None, retention.set_aside_gb * 1e9)
        store, station_id = self._station.store, self._station.prepare()
        drop_images(store, folder, station_id, now - timedelta(days=retention.images_days), retention.images_gb * 1e9)
        with store.write() as db:
            drop_events(db, station_id, now - timedelta(days=retention.history_days))
            drop_readings(db, station_id, now - timedelta(days=retention.history_days))
        return []

    def _trusted_now(self) -> datetime:
        """A clock that leaps ahead, even while the daemon is down, ages nothing out."""
        clock, before_s = self._station.clock, self._elapsed_s
        self._elapsed_s = clock.elapsed_s()
        latest = self._aged_until + timedelta(seconds=self._elapsed_s - before_s) * CATCH_UP
        self._aged_until = max(self._aged_until, min(clock.now(), latest))
        with suppress(OSError), atomic_path(self._path) as partial:  # A full disk must not stop what frees it.
            partial.write_text(self._aged_until.isoformat(), encoding="ascii")
        return min(clock.now(), self._aged_until)
