"""Putting a backup into a database, which may be of another kind and hold other stations."""

import os
import zipfile
from pathlib import Path

from sqlalchemy import Connection, bindparam, select, update

from pollenmon.errors import ConflictError, InputError
from pollenmon.files import atomic_path
from pollenmon.monitor.store.backups import backup, transfer
from pollenmon.monitor.store.database import Store, open_store
from pollenmon.monitor.store.measurements import images
from pollenmon.monitor.store.migrate import new_epoch
from pollenmon.monitor.store.tables.measurements import particles, samples
from pollenmon.monitor.store.tables.values import counter, stations
from pollenmon.monitor.store.values.series import list_series
from pollenmon.monitor.store.values.stations import station_id_of
from pollenmon.progress import Progress, no_progress


def restore(
    path: Path,
    store: Store,
    station: str,
    data_dir: Path,
    *,
    configured_model: Path | None = None,
    replace: bool = False,
    progress: Progress = no_progress,
) -> backup.Contents:
    """The database changes in one transaction, after every file has been read. The station must not be running."""
    with backup.open_backup(path) as (archive, manifest), backup.scratch_folder(data_dir) as scratch:
        if manifest.station != station:
            raise InputError(f"{path} is of the station {manifest.station}, not {station}: set station.id to match")
        with store.read() as db:
            _check_replaceable(db, station, replace)
        with open_store(f"sqlite:///{archive.extract(backup.DATABASE, scratch)}") as copy:
            files = _extract_files(archive, data_dir, configured_model, progress)
            with copy.write() as source:
                station_id = station_id_of(source, station)
                unused = _match_images(source, data_dir)
            with copy.read() as source, store.write() as target:
                counts = backup.count_rows(source, station_id)
                transfer.wait_for_other_transfers(target)
                has_data = _check_replaceable(target, station, replace)
                if old_id := target.scalar(select(stations.c.id).where(stations.c.code == station)):
                    transfer.remove_station(target, old_id)
                transfer.copy_station(source, target, station_id, progress)
                if has_data:  # Values that mirrors hold are gone, so every cursor ends.
                    target.execute(update(counter).values(epoch=new_epoch()))
    for name in unused if replace else ():
        images.image_path(data_dir, name).unlink()
    return backup.Contents(station, *counts, files)


def _check_replaceable(db: Connection, station: str, replace: bool) -> bool:
    """Gives whether it has published. Any command registers its station, so one that has not is simply replaced."""
    has_data = any(series.stamp for series in list_series(db, station))
    if has_data and not replace:
        raise ConflictError(
            f"the database has data of {station} already: give --replace to put the backup in its place"
        )
    return has_data


def _extract_files(archive: zipfile.ZipFile, data_dir: Path, configured_model: Path | None, progress: Progress) -> int:
    folders = (f"{images.FOLDER_NAME}/", f"{backup.MODELS}/")
    members = [name for name in archive.namelist() if name.startswith(folders) and ".." not in name]
    for done, name in enumerate(members, 1):
        content, path = archive.read(name), data_dir / name  # Read first, so that a damaged file replaces no good one.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        progress("Files", done, len(members))
    # What is here already stays, so that a restore brings back no login that was revoked.
    places = {name: data_dir / name for name in (backup.LOGINS, backup.CLOCK)}
    places |= {backup.CONFIGURED_MODEL: configured_model} if configured_model else {}
    absent = [name for name, place in places.items() if name in archive.namelist() and not place.exists()]
    for name in absent:
        with atomic_path(places[name]) as partial:
            partial.touch(0o600)
            partial.write_bytes(archive.read(name))
    if hasattr(os, "sync"):
        os.sync()
    return len(members) + len(absent)


def _match_images(db: Connection, data_dir: Path) -> set[str]:
    """Mark the images that are not on the disk as dropped. Gives the files that no particle names."""
    folder, p = images.image_path(data_dir, ""), particles.c
    present = {path.relative_to(folder).as_posix() for path in folder.glob("*/*/*")}
    unused, lost = set(present), []
    for particle_id, sample_id, name in db.execute(select(p.id, p.sample_id, p.image).where(p.image.is_not(None))):
        if name not in present:
            lost.append({"particle": particle_id, "sample": sample_id})
        unused.discard(name)
    if lost:
        db.execute(update(particles).where(p.id == bindparam("particle")).values(image=None, embedding=None), lost)
        emptied = [{"sample": sample_id} for sample_id in {row["sample"] for row in lost}]
        db.execute(update(samples).where(samples.c.id == bindparam("sample")).values(images_dropped=True), emptied)
    return unused
