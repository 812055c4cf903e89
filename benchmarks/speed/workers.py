"""How fast one worker and two empty a filled spool, to committed results. It needs two idle cores."""

import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from benchmarks.endurance.running import wait_for
from benchmarks.timing import Row, print_rows
from pollenmon.drivers.mock.specimen.render import Imaging, Slide, render_field
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.station.configuration import parse_configuration
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.daemon import Daemon
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.station.spool import Spool
from pollenmon.monitor.store.model_files import DEMO_MODEL

FIELDS = 48
TARGET = 1.7
KINDS = ["betula", "alnus", "corylus", "fraxinus", "salix"] * 2


def _drain(daemon: Daemon, field: Field, hour: int, count: int) -> tuple[float, float]:
    """Real seconds, and this process's CPU seconds. The sample is written elsewhere and arrives at once."""
    start = datetime(2024, 4, 14, hour, tzinfo=UTC)
    sample = SampleStarted(str(hour), start, start + timedelta(hours=1), 0.6, 16, simulated=True)
    staging = Spool(daemon.station.data_dir / "staging")
    staging.start(sample)
    for index in range(count):
        staging.add_field(sample.key, index, field)
    staging.finish(SampleFinished(sample.key))
    staging.sample_folder(sample.key).rename(daemon.spool.sample_folder(sample.key))
    wait_for(
        lambda: daemon.station.live_report and daemon.station.live_report().readings["queued_fields"], "jobs", 60, 0.002
    )
    began_s, began_cpu_s = time.perf_counter(), time.process_time()
    wait_for(lambda: not daemon.spool.sample_folders(), "an empty spool", every_s=0.02)
    return time.perf_counter() - began_s, time.process_time() - began_cpu_s


def _seconds(field: Field, workers: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        tables = {"folder": {"path": "."}, "recognition": {"model": DEMO_MODEL, "workers": workers}}
        with Station(parse_configuration(tables, Path(name, "station.toml"))) as station, Daemon(station) as daemon:
            _drain(daemon, field, 0, 16)
            wait_for(lambda: sum(child.cpu_percent(0.1) for child in psutil.Process().children()) < 5, "idle workers")
            return _drain(daemon, field, 1, FIELDS)


def measure() -> list[Row]:
    stack, _ = render_field(
        KINDS, 1, (None, 768, 768), Imaging(voxel_size_um=(0.8, 0.4, 0.4)), slide=Slide(inset_um=60)
    )
    (one_s, cpu_s), (two_s, _) = (_seconds(Field(stacks=(stack,)), workers) for workers in (1, 2))
    each = f"{FIELDS / one_s:.1f} and {FIELDS / two_s:.1f} fields a second"
    return [
        Row(
            "Two workers against one, on a filled queue (simulated)",
            f"{one_s / two_s:.2f}× ({each})",
            f"≥ {TARGET}×",
            one_s / two_s >= TARGET,
        ),
        Row(
            "The daemon's own CPU to commit that field of ten grains, with its images",
            f"{cpu_s / FIELDS * 1000:.0f} ms",
            "",
        ),
    ]


if __name__ == "__main__":
    print_rows(measure())
