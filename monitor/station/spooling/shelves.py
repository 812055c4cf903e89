"""Where raw fields go when they leave the spool without being deleted."""

import shutil
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from pollenmon.monitor.station.spooling.spool import folder_bytes

KEPT, SET_ASIDE = "stacks", "set-aside"
_STAMP = "%Y%m%dT%H%M%SZ"


class Shelves:
    """A sample has a folder on each. Its name begins with the sample's start, which gives its age."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self.stored_bytes: Counter[str] = Counter()
        """All that has been put on each."""

    def put(self, shelf: str, field: Path, start: datetime) -> None:
        """A field that a source has sent again does not replace the one that was counted."""
        target = self._folder(shelf, field.parent, start) / field.name
        if target.exists():
            field.unlink(missing_ok=True)
        else:
            self.stored_bytes[shelf] += field.stat().st_size
            field.replace(target)

    def set_sample_aside(self, spooled: Path, start: datetime) -> None:
        self.stored_bytes[SET_ASIDE] += folder_bytes(spooled)
        target = self._folder(SET_ASIDE, spooled, start)
        for path in sorted(spooled.iterdir()):
            path.replace(target / path.name)
        spooled.rmdir()

    def is_set_aside(self, spooled: Path) -> bool:
        return any((self._data_dir / SET_ASIDE).glob(f"*_{spooled.name}"))

    def _folder(self, shelf: str, spooled: Path, start: datetime) -> Path:
        folder = self._data_dir / shelf / f"{start.astimezone(UTC):{_STAMP}}_{spooled.name}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _oldest_first(shelf: Path) -> Iterator[tuple[datetime, Path]]:
    for folder in sorted(shelf.glob("[0-9]" * 8 + "T" + "[0-9]" * 6 + "Z_*")):
        yield datetime.strptime(folder.name.partition("_")[0], _STAMP).replace(tzinfo=UTC), folder


def prune_shelf(shelf: Path, before: datetime | None, max_bytes: float) -> float:
    """Delete the samples that began before then, and the oldest past the budget. Gives the room that is left."""
    held = [(start, folder, folder_bytes(folder)) for start, folder in _oldest_first(shelf)]
    excess = sum(size for _, _, size in held) - max_bytes
    for start, folder, size in held:
        if excess <= 0 and (before is None or start >= before):
            break
        shutil.rmtree(folder)
        excess -= size
    return -excess
