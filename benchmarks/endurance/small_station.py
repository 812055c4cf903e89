"""The station of the long runs: birch and debris on 0.64 mm², from a bank of rendered particles."""

from pathlib import Path
from typing import Any

from pollenmon.monitor.station.configuration.template import toml_value
from pollenmon.monitor.store.files.models import DEMO_MODEL


def write_configuration(folder: Path, seed: int = 0, **tables: dict[str, Any]) -> Path:
    """Its clock runs as fast as the station keeps up."""
    air = {"grains_m3": {"betula": 30}, "debris_m3": 20, "dust_m3": 0}
    optics = {"frame_pixels": 768, "z_step_um": 0.8, "dwell_us": 5, "layout": {"deposit_size_um": [800, 800]}}
    defaults: dict[str, dict[str, Any]] = {
        "microscope": {"driver": "mock", "seed": seed, "bank": 8, "air": air, **optics},
        "trap": {"driver": "mock"},
        "scanning": {"target_count": 8},
        "recognition": {"model": DEMO_MODEL, "workers": 1},
        "retention": {"min_free_gb": 0.1},
        "clock": {"start": "2024-04-14T10:00:00Z", "rate": 1e6},
    }
    merged = {name: defaults.get(name, {}) | tables.get(name, {}) for name in defaults | tables}
    path = folder / "station.toml"
    path.write_text("".join(f"{name} = {toml_value(table)}\n" for name, table in merged.items()), encoding="utf-8")
    return path
