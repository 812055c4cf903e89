"""All checks, in the order in which a newcomer would mend them."""

import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from pollenmon.clock import Clock
from pollenmon.drivers.microscope import MicroscopeInfo
from pollenmon.errors import ConflictError, PollenmonError
from pollenmon.monitor.aerobiology.concentration import analysed_volume_m3
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.station.configuration.root import Configuration
from pollenmon.monitor.station.context import open_station
from pollenmon.monitor.station.control.models import configured_model, list_models, model_path, read_model
from pollenmon.monitor.station.doctor.computer import check_clock, check_disk
from pollenmon.monitor.station.doctor.devices import check_microscope, check_trap
from pollenmon.monitor.station.doctor.findings import Finding
from pollenmon.monitor.station.lock import station_lock
from pollenmon.monitor.station.scanning.grid import field_positions, frame_size_um
from pollenmon.monitor.station.scanning.slide import bench_clock, nominal_air_m3
from pollenmon.monitor.store.measurements.samples import last_sample
from pollenmon.monitor.store.values.series import find_series
from pollenmon.stack import Stack


def examine(config: Configuration, picture: Path | None = None) -> list[Finding]:
    """A check that fails does not keep the others from running."""
    config.station.data_dir.mkdir(parents=True, exist_ok=True)
    clock = bench_clock(config)
    now, mark = clock.now(), " (simulated)" * config.simulated
    summary = f"station.id is {config.station.id!r}{mark}, and its data are in {config.station.data_dir}"
    database, last_end = _check_database(config)
    hardware, info = _check_source(config, clock, picture or config.station.data_dir / "doctor.png")
    return [
        Finding("configuration", "ok", summary),
        database,
        *hardware,
        *_check_model(config, info, database.verdict == "ok"),
        check_disk(config, info),
        check_clock(config, now, last_end),
    ]


def _check_database(config: Configuration) -> tuple[Finding, datetime | None]:
    """Also when the last sample ended."""
    try:
        with open_station(config) as station, station.store.read() as db:
            latest = last_sample(db, find_series(db, station.code).id)
    except PollenmonError as error:
        return Finding("database", "fault", str(error), "Check database.url, and that the server runs."), None
    kind = "SQLite" if station.store.is_sqlite else "PostgreSQL"
    return Finding("database", "ok", kind), latest.end if latest else None


def _check_source(config: Configuration, clock: Clock, picture: Path) -> tuple[list[Finding], MicroscopeInfo | None]:
    if config.folder:
        if config.folder.path.is_dir() and os.access(config.folder.path, os.R_OK | os.X_OK):
            return [Finding("folder", "ok", f"{config.folder.path} can be read")], None
        return [Finding("folder", "fault", f"{config.folder.path} cannot be read", "Make it, or mount it.")], None
    if config.microscope is None:
        advice = "Add [microscope] and [trap], or [folder]. Without them it can only serve its database."
        return [Finding("devices", "warning", "the station has no source of samples", advice)], None
    try:
        with station_lock(config):
            microscope, info = check_microscope(config, clock, picture)
            return [*check_trap(config, clock), *microscope], info
    except ConflictError:
        advice = "Stop it to have them tried. /api/v1/health says how they are."
        return [Finding("devices", "warning", "the station is running, so its devices were left alone", advice)], None
    except PollenmonError as error:
        return [Finding("devices", "fault", str(error), "Correct [microscope] or [trap].")], None


def _model_in_use(config: Configuration, has_database: bool) -> Model | None:
    """The one that the daemon would use: the file's if that is new, or else the one last activated."""
    configured = configured_model(config)
    if not has_database:
        return configured
    with open_station(config) as station:
        models = list_models(station)
        if configured and not models.has_adopted(configured.id):
            return configured
        return read_model(model_path(station, models.active)) if models.active else None


def _check_model(config: Configuration, info: MicroscopeInfo | None, has_database: bool) -> Iterator[Finding]:
    try:
        model = _model_in_use(config, has_database)
        if model and info:
            voxel_size_um = (info.z_step_um, info.pixel_size_um, info.pixel_size_um)
            voxels = np.zeros((2 if model.volume else 1, 1, 1))
            model.check(Stack(voxels, voxel_size_um, modality=info.modality, simulated=info.simulated))
    except PollenmonError as error:
        yield Finding("model", "fault", str(error), "Train a model on stacks from this microscope.")
        return
    if model:
        origin = ", simulated" if model.simulated else ""
        yield Finding("model", "ok", f"{model.id} ({model.modality}{origin}) knows {len(model.pollen_labels)} taxa")
    else:
        advice = "Label its particles on the dashboard, or set recognition.model."
        yield Finding("model", "warning", "there is none, so no taxon is published", advice)
    if info:
        yield _check_area(config, info, model)


def _check_area(config: Configuration, info: MicroscopeInfo, model: Model | None) -> Finding:
    """Whether a scan of the whole deposit can give a value at all."""
    try:
        frame_um = frame_size_um(info, model.largest_diameter_um if model else None)
        fields = len(field_positions(info.layout, frame_um, "doctor"))
    except PollenmonError as error:
        return Finding("area", "fault", str(error), "Correct microscope.layout, or scan larger fields.")
    area_mm2, air_m3 = fields * frame_um[0] * frame_um[1] / 1e6, nominal_air_m3(config)
    volume_m3 = analysed_volume_m3(
        air_m3, area_mm2, info.layout.deposit_area_mm2, config.measurement.collection_efficiency
    )
    message = f"a whole scan has {fields} fields, which stand for {volume_m3:.3g} m³ of air"
    if volume_m3 < config.measurement.min_analysed_volume_m3:
        advice = "Sample for longer, or lower measurement.min_analysed_volume_m3."
        return Finding("area", "fault", f"{message}: too little for a value", advice)
    return Finding("area", "ok", message)
