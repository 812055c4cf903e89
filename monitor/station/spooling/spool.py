"""The folder in which a source's events wait, synced, until the daemon has committed them.

    <sample>/started.json     <sample>/00007.npz     <sample>/finished.json

Each file appears whole, by a rename. The spool is a plain value, so any process can write to it.
"""

import errno
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from pollenmon.errors import PollenmonError
from pollenmon.files import PARTIAL_PREFIX, atomic_path, sync
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.station.spooling.field_files import field_bytes, write_field

STARTED, FINISHED = "started.json", "finished.json"
_started, _finished = TypeAdapter(SampleStarted), TypeAdapter(SampleFinished)


class SpoolFullError(PollenmonError):
    """The spool is at its cap, or the disk has no room."""


@dataclass(frozen=True)
class SpooledSample:
    started: SampleStarted
    fields: dict[int, Path]
    """By their index."""
    finished: SampleFinished | None


def folder_bytes(folder: Path) -> int:
    """Files may come and go while it is counted."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total


@contextmanager
def _new_file(path: Path) -> Iterator[Path]:
    try:
        with atomic_path(path) as partial:
            yield partial
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise SpoolFullError(f"the disk that holds {path.parent} is full") from error
        raise


@dataclass(frozen=True)
class Spool:
    folder: Path
    cap_bytes: float = 20e9
    min_free_bytes: float = 0
    """Room left for the database, so that what is queued can still be counted and deleted."""

    def sample_folder(self, key: str) -> Path:
        readable = re.sub(r"[^A-Za-z0-9]+", "-", key)[-40:].strip("-")
        return self.folder / f"{readable}-{hashlib.sha256(os.fsencode(key)).hexdigest()[:10]}"

    def field_path(self, key: str, index: int) -> Path:
        return self.sample_folder(key) / f"{index:05d}.npz"

    def start(self, sample: SampleStarted) -> None:
        self._write_once(self.sample_folder(sample.key) / STARTED, _started.dump_json(sample))
        sync(self.folder)

    def add_field(self, key: str, index: int, field: Field) -> None:
        """A field that is there already stays as it is, since a worker may be reading it."""
        if self.field_path(key, index).exists():
            return
        size, used = field_bytes(field), self.used_bytes()
        if used + size > self.cap_bytes:
            raise SpoolFullError(f"the spool holds {used / 1e9:.2f} GB, and retention.spool_gb allows no more")
        if shutil.disk_usage(self.folder).free - size < self.min_free_bytes:
            raise SpoolFullError(f"the disk that holds {self.folder} has less room than retention.min_free_gb")
        with _new_file(self.field_path(key, index)) as partial, partial.open("wb") as file:
            write_field(file, field)

    def finish(self, sample: SampleFinished) -> None:
        if (self.sample_folder(sample.key) / STARTED).exists():
            self._write_once(self.sample_folder(sample.key) / FINISHED, _finished.dump_json(sample))

    def is_finished(self, key: str) -> bool:
        return (self.sample_folder(key) / FINISHED).exists()

    def used_bytes(self) -> int:
        return folder_bytes(self.folder)

    def sample_folders(self) -> list[Path]:
        return sorted(path.parent for path in self.folder.glob(f"*/{STARTED}"))

    def read(self, folder: Path) -> SpooledSample:
        # Read before the fields are listed: a sample seen as finished then has all of them.
        finished = _finished.validate_json((folder / FINISHED).read_bytes()) if (folder / FINISHED).exists() else None
        fields = {int(path.stem): path for path in sorted(folder.glob("[0-9]*.npz"))}
        return SpooledSample(_started.validate_json((folder / STARTED).read_bytes()), fields, finished)

    def samples(self) -> list[SpooledSample]:
        """Oldest first, and without any that is damaged."""
        found = []
        for folder in self.sample_folders():
            with suppress(ValueError):
                found.append(self.read(folder))
        return sorted(found, key=lambda sample: sample.started.start)

    def remove(self, key: str) -> None:
        """Without `started` the folder is no sample, so a crash halfway leaves nothing that looks unfinished."""
        (self.sample_folder(key) / STARTED).unlink()
        shutil.rmtree(self.sample_folder(key))

    def tidy(self) -> None:
        """Remove what a crash left half written or half removed. No source may be running."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for partial in self.folder.glob(f"*/{PARTIAL_PREFIX}*"):
            partial.unlink()
        for folder in self.folder.glob("*/"):
            if folder.is_dir() and not (folder / STARTED).exists():
                shutil.rmtree(folder)

    def _write_once(self, path: Path, content: bytes) -> None:
        if not path.exists():
            with _new_file(path) as partial:
                partial.write_bytes(content)
