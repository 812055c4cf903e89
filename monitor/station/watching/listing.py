"""What is in the watched folder, as far as names, sizes and times tell."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pollenmon.monitor.stacks.sample_facts import facts_path
from pollenmon.monitor.stacks.sample_folder import SampleFolder

MAX_DEPTH = 4
"""Sample folders may be sorted into folders of years, months and days."""

Fingerprint = frozenset[tuple[str, int, int]]


def sample_folders(folder: Path, depth: int = MAX_DEPTH) -> Iterator[tuple[Path, int]]:
    """Each with the time at which its sample.toml was last written. One that cannot be looked into may be a sample."""
    for entry in list(os.scandir(folder)):
        try:
            if entry.is_dir() and not entry.name.startswith((".", "$", "lost+found", "System Volume Information")):
                facts = facts_path(Path(entry.path))
                if facts.exists():
                    yield facts.parent, facts.stat().st_mtime_ns
                elif depth > 1:
                    yield from sample_folders(facts.parent, depth - 1)
        except FileNotFoundError:
            continue
        except OSError:
            yield Path(entry.path), 0


def fingerprint(folder: Path) -> Fingerprint:
    """Hidden files count too: rsync writes under a hidden name."""
    files = set()
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                found = (path := Path(parent, name)).stat()
                files.add((str(path), found.st_size, found.st_mtime_ns))
    return frozenset(files)


def origin_of(sample: SampleFolder) -> str:
    """The same for as long as the sample's fields stay as and where they are, whatever its sample.toml says."""
    fields = set(sample.field_paths)
    own = [file for file in fingerprint(sample.path) if not fields.isdisjoint([Path(file[0]), Path(file[0]).parent])]
    oldest = min(((written_ns, Path(path).name, size) for path, size, written_ns in own), default=None)
    return "-".join(hashlib.sha256(ascii(part).encode()).hexdigest()[:24] for part in (oldest, sorted(own)))


def is_same_scan(origin: str, other: str) -> bool:
    """By its oldest file, which stays when the folder is renamed or gains files."""
    return origin.partition("-")[0] == other.partition("-")[0]
