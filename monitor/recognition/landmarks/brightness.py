"""How bright a stack's structures are from place to place, so that a dim object scores like a bright one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.landmarks.convolution import Floats, transform

_CELL = 3
"""The side of the map's cells, in blocks of two working voxels."""
_WINDOW = 8
"""The Gaussian window's scale in working voxels: about as far as a voxel votes."""
_LEAST_CONTRAST = 8
"""Nothing counts as dimmer than this many times the noise, or empty space would be raised to a signal."""
_LOWER_QUARTILE = 0.45
"""Of the distance between two values of unit Gaussian noise."""
_SLAB_VOXELS = 4e6


def binned(voxels: NDArray[Any], sides: NDArray[Any]) -> tuple[Floats, NDArray[np.int64]]:
    """Block means, and the blocks' size in voxels."""
    factors = np.clip(np.round(sides), 1, voxels.shape).astype(np.int64)
    for axis, factor in enumerate(factors):
        whole = np.moveaxis(voxels, axis, 0)[: voxels.shape[axis] // factor * factor]
        total = whole[::factor].astype(np.float32)
        for offset in range(1, factor):
            total += whole[offset::factor]
        voxels = np.moveaxis(total, 0, axis)
    return voxels / np.float32(factors.prod()), factors


@dataclass(frozen=True, eq=False)
class Brightness:
    """The intensity-weighted mean around each cell, which the empty space in the window does not lower."""

    cells: Floats
    sides: NDArray[np.int64]
    """The cells' size in the stack's voxels."""

    @classmethod
    def of(cls, voxels: NDArray[Any], steps: NDArray[np.float64], background: float, least: float) -> "Brightness":
        """`steps` is the voxel size in working voxels, and `least` is the lowest brightness to tell apart."""
        block = np.clip(np.round(2 / steps), 1, np.maximum(np.array(voxels.shape) // 2, 1)).astype(np.int64)
        cell = np.minimum(_CELL, voxels.shape // block)
        sides = block * cell
        depth = sides[0] * max(int(_SLAB_VOXELS / voxels[: sides[0]].size), 1)
        moments, noises = [], []
        for start in range(0, len(voxels) - sides[0] + 1, depth):
            values = binned(voxels[start : start + depth], block)[0]
            noises.append(float(np.quantile(np.abs(np.diff(values[:, ::2])), 0.25)) / _LOWER_QUARTILE)
            values = np.maximum(values - (background + 2 * noises[-1]), 0) / least
            moments.append([binned(power, cell)[0] for power in (values, values * values)])
        sums, squares = ndimage.gaussian_filter(np.hstack(moments), (0, *_WINDOW / (sides * steps)), mode="constant")
        floor = max(least, _LEAST_CONTRAST * float(np.median(noises)))
        return cls(np.maximum(least * squares / (sums + 1e-6), floor), sides)

    def between(self, starts: NDArray[np.int64], stops: NDArray[np.int64]) -> Floats:
        """Its value at each voxel of a box, by linear interpolation."""
        matrices, near = [], []
        for start, stop, side, count in zip(starts, stops, self.sides, self.cells.shape, strict=True):
            places = np.clip((np.arange(start, stop) + 0.5) / side - 0.5, 0, count - 1)
            near.append(np.arange(int(places[0]), min(int(places[-1]) + 2, count)))
            matrices.append(np.maximum(1 - np.abs(places[:, None] - near[-1]), 0).astype(np.float32))
        return transform(self.cells[np.ix_(*near)], matrices)
