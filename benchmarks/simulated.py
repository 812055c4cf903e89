"""Simulated references, rendered once and then kept."""

import shutil
from collections.abc import Mapping

from benchmarks.data import CACHE_FOLDER
from pollenmon.api.cli.simulated_reference import SimulatedReference
from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.morphology import PAPER_TAXA
from pollenmon.drivers.mock.specimen.render import Imaging
from pollenmon.monitor.training.reference import Reference, read_reference
from pollenmon.progress import no_progress

CONDITIONS = {
    "confocal": (Imaging(), Variety()),
    "hard": (Imaging(voxel_size_um=(1.2, 0.4, 0.4), brightness=0.15), Variety(variation=2)),
    "varied": (Imaging(), Variety(variation=2)),
    "dim": (Imaging(voxel_size_um=(1.2, 0.4, 0.4), brightness=0.15), Variety()),
    "widefield": (Imaging("widefield"), Variety()),
    "station": (Imaging(voxel_size_um=(0.8, 0.4, 0.4)), Variety()),
}
PAPER_COUNTS = dict.fromkeys(PAPER_TAXA, 15)


def simulated_reference(condition: str, seed: int = 0, counts: Mapping[str, int] = PAPER_COUNTS) -> Reference:
    folder = CACHE_FOLDER / f"reference-{condition}-{seed}-{len(counts)}-{sum(counts.values())}"
    if not folder.exists():
        unfinished = folder.with_suffix(".partial")
        shutil.rmtree(unfinished, ignore_errors=True)
        SimulatedReference(unfinished, seed, *CONDITIONS[condition], with_pores=False).write(counts, no_progress)
        unfinished.rename(folder)
    return read_reference(folder)
