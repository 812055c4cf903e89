"""How fast one worker and two empty a filled spool, to committed results. It needs two idle cores."""

import tempfile
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import select

from benchmarks.timing import Row, print_rows
from benchmarks.waiting import wait_until
from pollenmon.drivers.mock.specimen.render import Imaging, Slide, render_field
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.daemon.daemon import Daemon
from pollenmon.monitor.station.dispatch.work import analyse
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.station.spooling.field_files import write_field
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.store.files.models import DEMO_MODEL
from pollenmon.monitor.store.tables.measurements import samples
from pollenmon.pool import process_pool

FIELDS, WARM_UP_FIELDS, BARE_FIELDS = 48, 12, 12
TARGET = 1.7
KINDS = ["betula", "alnus", "corylus", "fraxinus", "salix"] * 2


def _drain(daemon: Daemon, field: Field, hour: int, count: int) -> tuple[float, float]:
    """Real seconds, and this process's CPU seconds. The sample is written elsewhere and arrives at once."""
    station, start = daemon.station, datetime(2024, 4, 14, hour, tzinfo=UTC)
    sample = SampleStarted(str(hour), start, start + timedelta(hours=1), 0.6, 16, simulated=True)
    staging = Spool(station.data_dir / "staging")
    staging.start(sample)
    for index in range(count):
        staging.add_field(sample.key, index, field)
    staging.finish(SampleFinished(sample.key))
    queue = staging.sample_folder(sample.key).rename(daemon.spool.sample_folder(sample.key))
    daemon.wake()
    wait_until(lambda: station.live_report and station.live_report().readings["queued_fields"], "jobs", 60, 0.002)
    began_s, began_cpu_s = time.perf_counter(), time.process_time()
    wait_until(lambda: not queue.exists(), "an empty spool", every_s=0.02)
    spent = time.perf_counter() - began_s, time.process_time() - began_cpu_s
    with station.store.read() as db:
        stored = db.execute(select(samples.c.fields, samples.c.counts).where(samples.c.key == sample.key)).one()
    if stored.fields != count or not any(stored.counts.values()):
        raise RuntimeError(f"not all {count} fields were counted: {stored}")
    return spent


def _through_daemon(field: Field, model: Path, workers: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "inbox").mkdir()
        tables = {"folder": {}, "recognition": {"model": model, "workers": workers}}
        with Station(parse_configuration(tables, Path(name, "station.toml"))) as station, Daemon(station) as daemon:
            _drain(daemon, field, 0, WARM_UP_FIELDS)
            return _drain(daemon, field, 1, FIELDS)


def _analyse_and_forget(field: Path, model: Path, _: int) -> None:
    analyse(field, model, None)


def _bare_ratio(field: Path, model: Path) -> float:
    """What the machine's second core is worth for this work, with no daemon, database or disk."""
    work, seconds = partial(_analyse_and_forget, field, model), {}
    with process_pool(2) as pool:
        list(pool.map(work, range(WARM_UP_FIELDS)))
        for workers in (1, 2):
            began_s = time.perf_counter()
            list(pool.map(work, range(BARE_FIELDS), chunksize=BARE_FIELDS // workers))
            seconds[workers] = time.perf_counter() - began_s
    return seconds[1] / seconds[2]


def measure() -> list[Row]:
    imaging = Imaging(voxel_size_um=(0.8, 0.4, 0.4))
    field = Field(stacks=(render_field(KINDS, 1, (None, 768, 768), imaging, slide=Slide(inset_um=60))[0],))
    with tempfile.TemporaryDirectory() as name:
        model, path = DEMO_MODEL, Path(name, "field.npz")
        with path.open("wb") as file:
            write_field(file, field)
        bare = _bare_ratio(path, model)
        (one_s, cpu_s), (two_s, _) = (_through_daemon(field, model, workers) for workers in (1, 2))
    ratio, each = one_s / two_s, f"{FIELDS / one_s:.1f} and {FIELDS / two_s:.1f} fields a second"
    return [
        Row(
            "Two workers against one, on a filled queue (simulated)",
            f"{ratio:.2f}× ({each})",
            f"≥ {TARGET}×",
            ratio >= TARGET,
        ),
        Row("The same analysis in two bare processes against one", f"{bare:.2f}×", ""),
        Row(
            "The daemon's own CPU to commit that field of ten grains, with its images",
            f"{cpu_s / FIELDS * 1000:.0f} ms",
            "",
        ),
    ]


if __name__ == "__main__":
    print_rows(measure())
