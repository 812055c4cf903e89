"""What one hour of the birch season costs at the reference station: CPU, fields to send, images and rows."""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.endurance.running import Command
from benchmarks.waiting import wait_until
from pollenmon.monitor.station.configuration.template import toml_value
from pollenmon.monitor.station.spooling.spool import folder_bytes
from pollenmon.monitor.store.files.models import DEMO_MODEL

# The clock begins a sample ahead and then crawls, so each run measures one sample.
_REFERENCE = {
    "microscope": {"driver": "mock"},
    "trap": {"driver": "mock"},
    "recognition": {"model": DEMO_MODEL, "workers": 1},
    "retention": {"stacks_days": 1},
    "clock": {"start": "2024-04-14T10:00:00Z", "rate": 1},
}


def _database_bytes(path: Path) -> int:
    with closing(sqlite3.connect(path)) as db:
        return int(db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def measure(folder: Path) -> dict[str, float]:
    """CPU includes each process's start. The simulator's own is left out."""
    (config := folder / "station.toml").write_text("".join(f"{k} = {toml_value(v)}\n" for k, v in _REFERENCE.items()))
    data, path = folder / "data", "/api/v1/concentrations?taxon=total&resolution=sample"
    with Command(folder / "log", "run", "--config", config) as daemon:
        daemon.address()
        empty = _database_bytes(data / "pollenmon.sqlite")
        final = wait_until(
            lambda: [one for one in daemon.get(path)["items"] if not one["provisional"]], "a sample", 900, 2
        )
        worker = next(child for child in daemon.process.children() if "spawn_main" in str(child.cmdline()))
        cpu_s = {"worker CPU, s": sum(worker.cpu_times()[:2]), "daemon CPU, s": sum(daemon.process.cpu_times()[:2])}
        daemon.stop()
    sizes = {name: folder_bytes(data / name) for name in ("stacks", "images")}
    sizes["database"] = _database_bytes(data / "pollenmon.sqlite") - empty
    return {"grains": final[0]["count"], **cpu_s, **{f"{name}, MB": size / 1e6 for name, size in sizes.items()}}


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        for what, amount in measure(Path(name)).items():
            print(f"| {what} (simulated) | {amount:.3g} |")
