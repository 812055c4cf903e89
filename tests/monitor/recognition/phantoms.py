"""Fields of plain shells and balls, made without the simulator, so that their truth is a closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from pollenmon.stack import Stack


@dataclass(frozen=True)
class Shell:
    """Rests on a slide 3 µm above the first plane, unless it is given a height."""

    y: float
    x: float
    diameter: float = 24.0
    brightness: float = 1.0
    inside: float = 0.2
    """The content's brightness against the wall's: 0 is hollow, 1 a solid ball."""
    stretch: float = 1.0
    turn: float = 0.0
    wall: float = 1.2
    height: float | None = None

    @property
    def centre(self):
        return (self.height or 3 + self.diameter / 2, self.y, self.x)


def light_of(shells, size_um=(36, 120, 120), voxel=(1.0, 0.6, 0.6), fading_um=np.inf):
    axes = [np.arange(round(size / step), dtype=np.float32) * step for size, step in zip(size_um, voxel, strict=True)]
    light = np.zeros([len(axis) for axis in axes], np.float32)
    for shell in shells:
        reach = shell.diameter * shell.stretch / 2 + 3
        spans = [np.searchsorted(axis, [at - reach, at + reach]) for axis, at in zip(axes, shell.centre, strict=True)]
        box = tuple(slice(*span) for span in spans)
        z, y, x = np.ix_(*(axis[span] - at for axis, span, at in zip(axes, box, shell.centre, strict=True)))
        cos, sin = float(np.cos(shell.turn)), float(np.sin(shell.turn))
        depth = shell.diameter / 2 - np.sqrt(
            z**2 + ((cos * y + sin * x) / shell.stretch) ** 2 + (cos * x - sin * y) ** 2
        )
        body, content = (np.clip((depth - under) / voxel[1] + 0.5, 0, 1) for under in (0, shell.wall))
        light[box] = np.maximum(light[box], shell.brightness * (body - (1 - shell.inside) * content))
    light = ndimage.gaussian_filter(light, np.array([0.7, 0.25, 0.25]) / voxel, truncate=2.5)
    return light * np.exp(-axes[0] / fading_um)[:, None, None]


def recorded(
    light, voxel=(1.0, 0.6, 0.6), photons=200.0, offset=100.0, read_noise=3.0, dtype=np.uint16, seed=0, **facts
):
    noise = np.random.default_rng(seed).standard_normal(light.shape, np.float32)
    values = light * photons + offset + noise * np.sqrt(light * photons + read_noise**2)
    if np.issubdtype(dtype, np.integer):
        values = np.clip(np.rint(values), np.iinfo(dtype).min, np.iinfo(dtype).max)
    return Stack(values.astype(dtype), voxel, **facts)


def field_of(shells, size_um=(36, 120, 120), voxel=(1.0, 0.6, 0.6), **camera):
    return recorded(light_of(shells, size_um, voxel), voxel, **camera)
