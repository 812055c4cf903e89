"""A new station's folder: its `station.toml`, and what that names."""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pollenmon.drivers import registry
from pollenmon.errors import ConflictError
from pollenmon.files import atomic_path
from pollenmon.monitor.station.configuration.folder import FolderSettings
from pollenmon.monitor.station.configuration.root import Configuration, load_configuration, section_of
from pollenmon.monitor.station.configuration.settings import StationSettings
from pollenmon.monitor.station.configuration.template import is_list, table_lines

FILE_NAME = "station.toml"
MODEL_NAME = "simulated-model.npz"
Tables = dict[str, dict[str, Any]]

_HEADING = """\
## A pollenmon station. A key behind one # shows its default, or an example where it has none.
## Relative paths start at this file's folder. Changes take effect when the daemon is started again."""

# Smaller than the reference station, so that two cores render and judge a sample in seconds.
_MOCK: Tables = {
    "station": {
        "id": "demo",
        "name": "Simulated station",
        "timezone": "Europe/Zurich",
        "latitude": 47.56,
        "longitude": 7.58,
    },
    "microscope": {
        "driver": "mock",
        "frame_pixels": 768,
        "z_step_um": 0.8,
        "dwell_us": 10.0,
        "air": {"debris_m3": 300.0},
        "layout": {"deposit_size_um": [2500.0, 2500.0]},
    },
    "trap": {"driver": "mock"},
    "scanning": {"target_count": 60},
    "recognition": {"model": MODEL_NAME},
    "retention": {"spool_gb": 1.0, "images_gb": 0.5, "min_free_gb": 0.2},
    "clock": {"start": datetime(2024, 4, 14, 10, tzinfo=UTC), "rate": 120.0},
}


def _tables(driver: str) -> Tables:
    if driver == "mock":
        return _MOCK
    if driver == "folder":
        return {"folder": {}}
    # No fact about an instrument is guessed, so this file is refused until its required keys are filled in.
    return {"microscope": {"driver": driver, "limits": {}, "layout": {}}, "trap": {"driver": "fixed_flow"}}


def _lines(tables: Tables) -> Iterator[str]:
    yield _HEADING
    unused = {"microscope", "trap", "sampling", "scanning", "clock"} if "folder" in tables else {"folder"}
    for name, key in Configuration.model_fields.items():
        model, values = section_of(key.annotation), tables.get(name)
        if values and name in ("microscope", "trap"):
            model = registry.find_driver("trap" if name == "trap" else "microscope", values["driver"]).settings
        if model and name not in unused and (name != "clock" or values):
            is_optional = key.default is None or is_list(key)
            yield from table_lines(name, model, values if is_optional else values or {}, is_list(key))


def found_station(folder: Path, driver: str) -> Path:
    """Gives the new station's data folder."""
    path = folder / FILE_NAME
    if path.exists():
        raise ConflictError(f"{path} exists already: edit it, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    if driver == "mock":
        _copy_demo_model(folder / MODEL_NAME)
    with atomic_path(path) as partial:
        partial.touch(mode=0o640)  # It may come to hold passwords.
        partial.write_text("\n".join(_lines(_tables(driver))) + "\n", encoding="utf-8")
    if driver == "folder":
        (folder / FolderSettings().path).mkdir(exist_ok=True)
    return folder / StationSettings().data_dir


def demo_station(folder: Path) -> Configuration:
    """The demo that is in this folder, or else a new one."""
    if not (folder / FILE_NAME).exists():
        found_station(folder, "mock")
    config = load_configuration(folder / FILE_NAME)
    if not config.simulated:
        raise ConflictError(f"{folder} holds a real station: give the demo another --data-dir")
    return config


def _copy_demo_model(path: Path) -> None:
    from pollenmon.monitor.store.files.models import DEMO_MODEL

    shutil.copyfile(DEMO_MODEL, path)
