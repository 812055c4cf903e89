"""A model of two kinds of plain shell, and fields of them."""

from functools import cache

import numpy as np

from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Example
from pollenmon.monitor.training.train import train
from tests.monitor.recognition.phantoms import Shell, field_of

VOXEL = (1.0, 0.6, 0.6)


def birch(y, x, scale=1.0):
    return Shell(y, x, 22 * scale, wall=1.2)


def grass(y, x, scale=1.0):
    return Shell(y, x, 30 * scale, wall=2.4, inside=0.45)


def droplet(y, x, diameter=24.0):
    return Shell(y, x, diameter, brightness=2, inside=1)


@cache
def shell_model(simulated=False):
    rng = np.random.default_rng(0)
    examples = []
    for label, kind in (("Birke", birch), ("Gramineae", grass)):
        for scale in np.linspace(0.88, 1.12, 15):
            side = kind(0, 0, scale).diameter + 8
            shell = kind(*(side / 2 + rng.uniform(-1, 1, 2)), scale)
            camera = {"photons": rng.uniform(120, 300), "simulated": simulated, "seed": len(examples) + 1}
            examples.append(Example(label, field_of([shell], (side, side, side), VOXEL, **camera), f"{scale:.2f}"))
    return train(examples, TrainOptions())


def slide_view(shells, top=0.0, left=0.0, size_um=120, **facts):
    """What a microscope shows of the shells from this stage position."""
    moved = [Shell(**vars(shell) | {"y": shell.y - top, "x": shell.x - left}) for shell in shells]
    return field_of(moved, (38, size_um, size_um), VOXEL, **{"origin_um": (0, top, left)} | facts)
