"""Smoothing and resampling a volume, one axis at a time."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pollenmon.monitor.recognition.features.banded import banded_product

Volume = NDArray[np.float32]


@numba.njit(cache=True, fastmath=True, nogil=True)
def _gaussian_rows(first: float, step: float, sigma: float, weights: Volume) -> None:
    """Row i averages the voxels around `first + i * step`. Voxels past either end count, but hold zero."""
    for row in range(len(weights)):
        centre, total = first + row * step, 0.0
        for column in range(int(np.ceil(centre - 3.5 * sigma)), int(np.floor(centre + 3.5 * sigma)) + 1):
            weight = np.exp(-0.5 * ((column - centre) / sigma) ** 2)
            total += weight
            if 0 <= column < weights.shape[1]:
                weights[row, column] = weight
        for column in range(weights.shape[1]):
            weights[row, column] /= total


@dataclass(frozen=True, eq=False)
class Grid:
    """Gray values whose voxel (0, 0, 0) has its centre at `corner_um`."""

    values: Volume
    corner_um: NDArray[np.float64]
    spacing_um: NDArray[np.float64]

    def holding(self, values: ArrayLike) -> "Grid":
        return Grid(np.ascontiguousarray(values, np.float32), self.corner_um, self.spacing_um)

    def resampled(self, corner_um: ArrayLike, shape: ArrayLike, step_um: ArrayLike, blur_um: float) -> "Grid":
        """On other voxels, blurred by a Gaussian that is never too narrow to interpolate. Outside is zero."""
        corner, steps = np.asarray(corner_um, float), np.full(3, step_um, float)
        z, y, x = (self._weights(axis, corner[axis], steps[axis], n, blur_um) for axis, n in enumerate(np.ravel(shape)))
        return Grid(banded_product(self.values, z, y, x), corner, steps)

    def blurred(self, blur_um: float) -> "Grid":
        return self.resampled(self.corner_um, self.values.shape, self.spacing_um, blur_um)

    def without_haze(self, blur_um: float) -> "Grid":
        """Each plane less its own blurred copy, which is where the light from other planes is."""
        y, x = (self._weights(a, self.corner_um[a], self.spacing_um[a], self.values.shape[a], blur_um) for a in (1, 2))
        planes = np.eye(len(self.values), dtype=np.float32)
        haze = banded_product(self.values, planes, y / y.sum(axis=1, keepdims=True), x / x.sum(axis=1, keepdims=True))
        return self.holding(np.subtract(self.values, haze, out=haze))

    def _weights(self, axis: int, first_um: float, step_um: float, count: float, blur_um: float) -> Volume:
        spacing = self.spacing_um[axis]
        weights = np.zeros((int(count), self.values.shape[axis]), np.float32)
        first = (first_um - self.corner_um[axis]) / spacing
        _gaussian_rows(first, step_um / spacing, max(blur_um / spacing, 0.5), weights)
        return weights
