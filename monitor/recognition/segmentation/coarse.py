"""One pass over a stack into a small volume of mean values, in which objects are then looked for."""

from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from pollenmon.stack import Stack, Vector

BIN_UM = (2.5, 1.2, 1.2)
_COMPILED_TYPES = (np.dtype(np.uint8), np.dtype(np.uint16), np.dtype(np.float32))


@dataclass(frozen=True, eq=False)
class Coarse:
    """The last bin along each axis also takes the voxels that are left over."""

    volume: NDArray[np.float32]
    factors: tuple[int, int, int]
    bin_um: Vector
    origin_um: Vector

    def position_um(self, axis: int, index: float) -> float:
        return self.origin_um[axis] + (index + 0.5 - 0.5 / self.factors[axis]) * self.bin_um[axis]

    def from_above(self) -> NDArray[np.float32]:
        """The brightest values, once each plane has the darkest one's background: a glowing substrate hides nothing."""
        spots = self.volume[:, ::4, ::4].reshape(len(self.volume), -1)
        levels = np.partition(spots, spots.shape[1] // 10, axis=1)[:, spots.shape[1] // 10]
        view = np.full(self.volume.shape[1:], -np.inf, np.float32)
        for plane, excess in zip(self.volume, levels - levels.min(), strict=True):
            np.maximum(view, plane - excess, out=view)
        return view


def coarsen(stack: Stack) -> Coarse:
    spacing = stack.spacing_um
    z, y, x = (min(max(round(BIN_UM[axis] / spacing[axis]), 1), stack.voxels.shape[axis]) for axis in range(3))
    voxels = stack.voxels
    if voxels.dtype not in _COMPILED_TYPES:
        voxels = voxels.astype(np.float32)
    voxels = np.ascontiguousarray(voxels).view()
    voxels.flags.writeable = False  # Mapped files are read-only; this way one compiled kernel serves both.
    volume = np.empty((voxels.shape[0] // z, voxels.shape[1] // y, voxels.shape[2] // x), np.float32)
    _bin_means(voxels, z, y, x, volume)
    if voxels.dtype.kind == "f":
        volume = without_gaps(volume)
    _fill_blank_lines(volume, voxels[len(voxels) // 2], (y, x))
    return Coarse(volume, (z, y, x), (z * spacing[0], y * spacing[1], x * spacing[2]), stack.origin_um or (0, 0, 0))


def _fill_blank_lines(volume: NDArray[np.float32], plane: NDArray[Any], factors: tuple[int, int]) -> None:
    """Rows and columns of zeros in a lit picture, as stitching leaves them, would pass for its background."""
    rows, columns = plane.any(axis=1), plane.any(axis=0)
    if (rows.all() and columns.all()) or not rows.any() or (plane[rows][:, columns] == 0).mean() > 0.01:
        return
    for axis, lit, factor in zip((1, 2), (rows, columns), factors, strict=True):
        lines = np.moveaxis(volume, axis, 0)
        blank = np.unique(np.minimum(np.flatnonzero(~lit) // factor, len(lines) - 1))
        sound = np.setdiff1d(np.arange(len(lines)), blank)
        if blank.size and sound.size:
            nearest = sound[np.abs(sound - blank[:, None]).argmin(axis=1)]
            # The patch needs noise too, or the noise elsewhere would stand out against it.
            quiet = lines[sound[np.ptp(lines[sound], axis=2).max(axis=1).argmin()]]
            picks = np.random.default_rng(0).integers(quiet.shape[1], size=(blank.size, quiet.shape[1]))
            noise = np.moveaxis((quiet - np.median(quiet, axis=1, keepdims=True))[:, picks], 1, 0)
            lines[blank] = np.median(lines[nearest], axis=2, keepdims=True) + noise


def without_gaps(values: NDArray[Any]) -> NDArray[Any]:
    """Values that are not numbers, as stitching and registration leave them, become the median."""
    finite = np.isfinite(values)
    if finite.all():
        return values
    return np.where(finite, values, np.median(values[finite]) if finite.any() else 0).astype(values.dtype)


@numba.njit(cache=True, nogil=True)
def _bin_means(voxels: NDArray[Any], along_z: int, along_y: int, along_x: int, means: NDArray[np.float32]) -> None:
    planes, rows, columns = means.shape
    width = voxels.shape[2]
    sums = np.empty(width, np.float32)
    for plane in range(planes):
        last_z = voxels.shape[0] if plane == planes - 1 else (plane + 1) * along_z
        for row in range(rows):
            last_y = voxels.shape[1] if row == rows - 1 else (row + 1) * along_y
            for x in range(width):
                sums[x] = 0
            for z in range(plane * along_z, last_z):
                for y in range(row * along_y, last_y):
                    line = voxels[z, y]
                    for x in range(width):
                        sums[x] += np.float32(line[x])
            lines = (last_z - plane * along_z) * (last_y - row * along_y)
            out = means[plane, row]
            for column in range(columns):
                out[column] = 0
            for offset in range(along_x):
                for column in range(columns):
                    out[column] += sums[np.uint64(column * along_x + offset)]
            for x in range(columns * along_x, width):
                out[columns - 1] += sums[x]
            for column in range(columns - 1):
                out[column] /= np.float32(lines * along_x)
            out[columns - 1] /= np.float32(lines * (width - (columns - 1) * along_x))
