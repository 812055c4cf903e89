"""A station without a microscope, whose spool the test fills with fields of known content."""

import os
import time
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.waiting import wait_until
from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, Slide, render_field
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.station.dispatch.work import analyse
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.store.files.models import DEMO_MODEL
from pollenmon.stack import Optics, Stack
from tests.monitor.station.harness import at, running_station

VOXELS = np.arange(6000, dtype=np.uint16).reshape(3, 40, 50)
STACK = Stack(
    VOXELS, (0.8, 0.4, 0.4), (1.0, -2.0, 3.5), "widefield", Optics(1.0, 1.5, 540), True, 4095, None, {"a": "µ"}
)
FIELD = Field(Stack(VOXELS[:1], (None, 0.4, 0.4)), (STACK,))
FOLDER_STATION = {
    "folder": {},
    "recognition": {"model": str(DEMO_MODEL), "workers": 1},
    "measurement": {"min_analysed_volume_m3": 0},
    "retention": {"min_free_gb": 0.01},
}


@cache
def birch_field(note=""):
    """One sound grain, well inside the counting frame."""
    stack, _ = render_field(
        ["betula"], 3, (None, 400, 400), Imaging(voxel_size_um=(0.8, 0.4, 0.4)), Variety(0.3, 0), Slide(inset_um=70)
    )
    return Field(stacks=(replace(stack, origin_um=None, notes={"note": note}),))


def started(hour=0, simulated=True):
    return SampleStarted(f"sample-{hour}", at(hour), at(hour + 1), 0.6, 1.0, simulated)


def spool_sample(spool, hour, fields, simulated=True):
    sample = started(hour, simulated)
    spool.start(sample)
    for index, field in enumerate(fields):
        spool.add_field(sample.key, index, field)
    spool.finish(SampleFinished(sample.key))


def spooled_station(folder, changes=None, processes=False):
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    return running_station(folder, changes, processes, base=FOLDER_STATION)


def drain(running):
    wait_until(lambda: not running.daemon.spool.sample_folders(), running.health)
    running.daemon.record_health()


def analyse_poison(parcel, model, prior):
    """Stands in for native code that a particular stack makes crash or hang, or for a slow job."""
    content = parcel if isinstance(parcel, bytes) else parcel.read_bytes()
    if b'"note":"crash"' in content:
        os._exit(9)
    if b'"note":"hang"' in content:
        time.sleep(3600)
    if b'"note":"held"' in content:
        gate = os.environ["GATE"]
        os.close(os.open(f"{gate}.{os.getpid()}", os.O_CREAT))
        wait_until(lambda: os.access(gate, os.F_OK))
    return analyse(parcel, model, prior)
