"""The Bessel filter beside its baseline, on a simulated birch grain in 86³ voxels."""

import numpy as np

from benchmarks.baselines import bessel as plain
from benchmarks.timing import ABOUT_TEN, Row, cpu_seconds, peak_bytes, print_rows
from pollenmon import BesselFilter
from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.monitor.recognition.landmarks.filter import PAPER_VOXEL_UM
from pollenmon.monitor.recognition.landmarks.search import find_on_wall
from pollenmon.stack import Stack

SIDE = 86


def birch(seed: str) -> tuple[np.ndarray, np.ndarray]:
    imaging = Imaging(voxel_size_um=PAPER_VOXEL_UM)
    stack, truth = render_particle("betula", seed, imaging, Variety(damaged_share=0), margin_um=10)
    corner = (np.array(stack.voxels.shape) - SIDE) // 2
    cube = stack.voxels[tuple(slice(start, start + SIDE) for start in corner)].astype(np.float32)
    return np.clip(cube - np.median(stack.voxels), 0, None), truth.pores_um / PAPER_VOXEL_UM - corner


def measure() -> list[Row]:
    (known, pores), (new, _) = birch("speed/1"), birch("speed/2")
    ours, theirs = BesselFilter().fit(known, pores), plain.BesselFilter()
    fit = cpu_seconds(lambda: theirs.fit(known, pores), 1) / cpu_seconds(lambda: ours.fit(known, pores), 2)
    memory = peak_bytes(lambda: ours.fit(known, pores)) / 1e6
    slow, fast = cpu_seconds(lambda: theirs.response(new), 2), cpu_seconds(lambda: ours.response(new), 7)
    wall = slow / cpu_seconds(lambda: find_on_wall(ours, Stack(new, PAPER_VOXEL_UM)), 7)
    large = np.tile(new, (1, 2, 5))
    growth = cpu_seconds(lambda: ours.response(large), 7) / fast
    return [
        Row(
            "Bessel filter, dense response on 86³ (simulated)",
            f"{slow / fast:.1f}× the baseline's speed",
            "≥ 20×",
            slow / fast >= 20,
        ),
        Row(
            "Bessel filter, training",
            f"{fit:.0f}× its speed, {memory:.0f} MB",
            "≥ 10×, < 500 MB",
            fit >= 10 and memory < 500,
        ),
        Row("Bessel filter, pores of one grain", f"{wall:.0f}× its speed", "≥ 40×", wall >= 40),
        Row("Bessel filter, ten times the voxels", f"{growth:.1f}× the time", "about 10× at most", growth <= ABOUT_TEN),
    ]


if __name__ == "__main__":
    print_rows(measure())
