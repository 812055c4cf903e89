"""A station as one ZIP file: its rows as a SQLite database, and its images, models and logins."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, func, select

from pollenmon.errors import InputError
from pollenmon.files import PARTIAL_PREFIX, atomic_path
from pollenmon.monitor.store.backups.transfer import copy_station
from pollenmon.monitor.store.database import Store, open_store
from pollenmon.monitor.store.measurements import images
from pollenmon.monitor.store.tables.measurements import particles, samples
from pollenmon.monitor.store.tables.values import published, series
from pollenmon.monitor.store.values.stations import list_stations, station_id_of
from pollenmon.progress import Progress, no_progress

MANIFEST, DATABASE, CONFIGURATION = "backup.json", "database.sqlite", "station.toml"
MODELS, LOGINS, CLOCK = "models", "access.json", "clock"
CONFIGURED_MODEL = "configured-model.npz"


class Manifest(BaseModel):
    format: Literal["pollenmon-backup"] = "pollenmon-backup"
    version: Literal[1] = 1
    station: str
    made_at: datetime


@dataclass(frozen=True)
class Contents:
    station: str
    samples: int
    particles: int
    intervals: int
    files: int


def count_rows(db: Connection, station_id: int) -> tuple[int, int, int]:
    """Of samples, particles, and intervals as they were measured or imported."""
    intervals = select(func.count()).select_from(published.join(series)).where(published.c.grid == "sample")
    queries = [select(func.count()).where(table.c.station_id == station_id) for table in (samples, particles)]
    first, second, third = (
        db.execute(query).scalar_one() for query in (*queries, intervals.where(series.c.station_id == station_id))
    )
    return first, second, third


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Beside the data, since the system's own folder may be too small for a database."""
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=parent) as folder:
        yield Path(folder)


def _file_names(db: Connection, data_dir: Path, all_images: bool) -> list[str]:
    kept = select(particles.c.image).distinct().where(particles.c.image.is_not(None))
    kept = kept if all_images else kept.where(particles.c.corrected_label.is_not(None))
    models = [f"{MODELS}/{path.name}" for path in sorted((data_dir / MODELS).glob("[!.]*.npz"))]
    return [LOGINS, CLOCK, *models, *(f"{images.FOLDER_NAME}/{name}" for name in db.scalars(kept))]


def _copy_rows(store: Store, station: str, path: Path, progress: Progress) -> None:
    with store.connect() as db:
        station_id = station_id_of(db, station)
        if store.is_sqlite and list(list_stations(db)) == [station_id]:  # There is nothing to leave out.
            db.exec_driver_sql("VACUUM INTO ?", (str(path),))
            return
    with open_store(f"sqlite:///{path}") as copy, store.read() as source, copy.write() as target:
        copy_station(source, target, station_id, progress)


def back_up(
    store: Store,
    station: str,
    data_dir: Path,
    configuration: Path,
    output: Path,
    *,
    configured_model: Path | None = None,
    all_images: bool = True,
    progress: Progress = no_progress,
) -> Contents:
    """The station as it was at one moment. It may go on running meanwhile."""
    if output.exists() and not _is_backup(output):
        raise InputError(f"{output} exists and is no backup: name another file")
    with scratch_folder(output.parent) as scratch, atomic_path(output) as partial:
        _copy_rows(store, station, scratch / DATABASE, progress)
        with open_store(f"sqlite:///{scratch / DATABASE}") as copy, copy.read() as db:
            counts, names = count_rows(db, station_id_of(db, station)), _file_names(db, data_dir, all_images)
        partial.touch(0o600)  # It holds the logins, and the configuration may hold passwords.
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, Manifest(station=station, made_at=datetime.now(UTC)).model_dump_json(indent=2))
            archive.write(configuration, CONFIGURATION)
            if configured_model and configured_model.is_file():
                archive.write(configured_model, CONFIGURED_MODEL)
            archive.write(scratch / DATABASE, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            files = 0
            for done, name in enumerate(names, 1):
                with suppress(FileNotFoundError):  # Retention may have dropped an image since.
                    archive.write(data_dir / name, name)
                    files += 1
                progress("Files", done, len(names))
    return Contents(station, *counts, files)


def _is_backup(path: Path) -> bool:
    try:
        with open_backup(path):
            return True
    except InputError:
        return False


@contextmanager
def open_backup(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    try:
        with zipfile.ZipFile(path) as archive:
            if not {MANIFEST, DATABASE} <= set(archive.namelist()):
                raise InputError(f"{path} is no backup of a station")
            try:
                manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            except ValidationError:
                raise InputError(f"{path} has a backup format that this version of pollenmon does not know") from None
            yield archive, manifest
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is damaged or no backup: {error}") from None
