"""Where raw fields go when they leave the spool without being deleted."""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from pollenmon.monitor.station.spooling.spool import folder_bytes

KEPT, SET_ASIDE = "stacks", "set-aside"
_STAMP = "%Y%m%dT%H%M%SZ"


def shelf_folder(shelf: Path, start: datetime, spool_folder: Path) -> Path:
    """A sample's folder. Its name begins with the sample's start, which gives its age."""
    return shelf / f"{start.astimezone(UTC):{_STAMP}}_{spool_folder.name}"


def shelve(path: Path, shelf: Path, start: datetime) -> int:
    """Gives the bytes added. A field that a source has sent again does not replace the one that was counted."""
    folder = shelf_folder(shelf, start, path.parent)
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / path.name).exists():
        path.unlink(missing_ok=True)
        return 0
    size = path.stat().st_size
    path.replace(folder / path.name)
    return size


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
