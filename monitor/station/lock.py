"""One process at a time drives a station's hardware and spool."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from pollenmon.errors import ConflictError
from pollenmon.monitor.station.configuration.root import Configuration


@contextmanager
def station_lock(config: Configuration) -> Iterator[None]:
    """The operating system lets go of it when its process ends, however that happens."""
    folder = config.station.data_dir
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "daemon.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ConflictError(f"station {config.station.id} is already running in {folder}: stop it first") from None
    try:
        yield
    finally:
        lock.release()
