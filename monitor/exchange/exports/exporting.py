"""From a request to files, for the command line, the API and the schedule alike."""

import importlib
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pollenmon.errors import ConflictError, InputError
from pollenmon.files import atomic_path
from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.monitor.exchange.exports.extract import ExportFile, Extract, file_blocks
from pollenmon.monitor.exchange.exports.settings import EbasSettings, Format
from pollenmon.monitor.store.database import Store
from pollenmon.monitor.store.values.pages import parse_selection
from pollenmon.monitor.store.values.reading import span
from pollenmon.monitor.store.values.series import Series
from pollenmon.monitor.store.values.stations import get_station

_MARKS_SIMULATED = ("csv", "netcdf")
"""These also carry each sample as it was measured. The others' readers expect hours."""


@dataclass(frozen=True)
class ExportRequest:
    format: Format
    resolution: Resolution | None = None
    taxa: list[str] | None = None
    start: str | None = None
    end: str | None = None
    zone: str | None = None
    day_start_hour: int | None = None
    allow_simulated: bool = False


def export(
    store: Store,
    series: Series,
    request: ExportRequest,
    now: datetime,
    ebas: EbasSettings | None,
    remark: Callable[[str], None] = lambda text: None,
) -> list[ExportFile]:
    """Values are read as the files' chunks are taken."""
    if series.simulated and request.format not in _MARKS_SIMULATED and not request.allow_simulated:
        raise ConflictError(
            f"{request.format} cannot mark values as simulated: to write them all the same, give --allow-simulated "
            "(allow_simulated in the API and in [[exports]])"
        )
    with store.read() as db:
        station = get_station(db, series.station_id)
        hourly = request.format not in _MARKS_SIMULATED and span(db, series, "1h")
        resolution = request.resolution or ("1h" if hourly else "sample")
        held = span(db, series, resolution)
    if series.stamp and held is None:
        raise InputError(f"the series {series.name} was measured in longer intervals than {resolution}")
    period = (request.start, request.end, request.zone, request.day_start_hour)
    selection = parse_selection(series, resolution, request.taxa, *period)
    if held is None or (selection.start or held[0]) >= held[1] or (selection.end or held[1]) <= held[0]:
        remark(f"the series {series.name} has no values in this period")
    extract = Extract(store, station, series, selection, selection.taxa or (), now, ebas, remark)
    # Imported on demand: netCDF needs an extra.
    writer = importlib.import_module(f"{__package__}.{'tidy_csv' if request.format == 'csv' else request.format}")
    files: list[ExportFile] = writer.files(extract)
    return files


def _zipped(files: list[ExportFile], name: str) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as scratch:
        with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                with archive.open(name + file.suffix, "w") as member:
                    member.writelines(file.chunks)
        yield from file_blocks(scratch)


def _archive(files: list[ExportFile], name: str) -> ExportFile:
    return ExportFile(".zip", "application/zip", _zipped(files, name))


def as_one(files: list[ExportFile], name: str) -> ExportFile:
    return files[0] if len(files) == 1 else _archive(files, name)


def file_stem(series: Series) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", f"{series.station}-{series.name}")


def write_files(files: list[ExportFile], paths: list[Path]) -> list[Path]:
    """None takes its place before all are written."""
    with ExitStack() as renames:
        for file, path in zip(files, paths, strict=True):
            with renames.enter_context(atomic_path(path)).open("wb") as output:
                output.writelines(file.chunks)
    return paths


def write_into(folder: Path, name: str, files: list[ExportFile]) -> list[Path]:
    return write_files(files, [folder / (name + file.suffix) for file in files])


def write_to(target: Path, name: str, files: list[ExportFile]) -> list[Path]:
    """`target` is a file, a folder or a zip archive. Several files for one name each add their species to it."""
    if target.is_dir():
        return write_into(target, name, files)
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a file that can be replaced: give -o - for standard output")
    if target.suffix.lower() == ".zip":
        return write_files([_archive(files, target.stem)], [target])
    stems = [target.stem + Path(file.suffix).stem for file in files]
    return write_files(files, [target] if len(files) == 1 else [target.with_stem(stem) for stem in stems])
