"""How far a receiver has got."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from pollenmon.files import atomic_path
from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.values.changes import Changes, StaleCursorError, latest_cursor, read_changes
from pollenmon.monitor.store.values.series import list_series

_INTERVALS_A_MESSAGE = 24
_MESSAGES_A_RUN = 20


class Bookmark:
    """Kept in a file, not in the database, so that it notices a restore instead of being restored itself."""

    def __init__(self, data_dir: Path, *receiver: object) -> None:
        self._path = data_dir / "cursors" / hashlib.sha256(repr(receiver).encode()).hexdigest()[:16]
        self.place = self._path.read_text() if self._path.exists() else None

    def move(self, place: str) -> None:
        """The place holds in memory even if the disk is full, so nothing is sent over and over."""
        if place != self.place:
            self.place = place
            with atomic_path(self._path) as partial:
                partial.write_text(place)


class ChangeFeed:
    """A station's changes for one receiver. Each is sent at least once, and in order."""

    def __init__(self, station: Station, receiver: str, resolutions: Sequence[Resolution], history: bool) -> None:
        self._station, self._resolutions, self._history = station, resolutions, history
        self._bookmark = Bookmark(station.data_dir, "changes", receiver, sorted(resolutions))

    def begin(self) -> None:
        """Mark where a new receiver starts, whether or not it can be reached yet."""
        self._station.prepare()
        if self._bookmark.place is None:
            with self._station.store.read() as db:
                self._bookmark.move("" if self._history else latest_cursor(db))

    def deliver(self, send: Callable[[dict[str, object]], None]) -> None:
        """`send` returns once the receiver has the message, and raises otherwise."""
        self.begin()
        for _ in range(_MESSAGES_A_RUN):
            try:
                reset, changes = False, self._read(self._bookmark.place)
            except StaleCursorError:
                reset, changes = True, self._read(None)
            if changes["items"] or reset:
                simulated = self._station.config.simulated or any(item["simulated"] for item in changes["items"])
                station = {"station": self._station.code, "simulated": simulated}
                send({"type": "changes", **station, "reset": reset, **changes})
            self._bookmark.move(changes["cursor"])
            if not changes["more"]:
                return

    def _read(self, since: str | None) -> Changes:
        with self._station.store.read() as db:
            own = [series for series in list_series(db, self._station.code) if not series.imported]
            return read_changes(db, since, series=own, resolutions=self._resolutions, intervals=_INTERVALS_A_MESSAGE)
