"""Smoothing and resampling a volume, one axis at a time."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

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


@numba.njit(cache=True, nogil=True)
def _bands(weights: Volume) -> NDArray[np.intp]:
    """Where each row's weights begin and end."""
    bands = np.zeros((len(weights), 2), np.intp)
    for row in range(len(weights)):
        for column in range(weights.shape[1]):
            if weights[row, column] != 0:
                if bands[row, 1] == 0:
                    bands[row, 0] = column
                bands[row, 1] = column + 1
    return bands


@numba.njit(cache=True, fastmath=True, nogil=True)
def _mix_rows(weights: Volume, bands: NDArray[np.intp], source: Volume, target: Volume) -> None:
    """`target = weights @ source` within the bands. Taking four rows at a time spares three passes over the target."""
    for row in range(len(target)):
        first, end = bands[row, 0], bands[row, 1]
        for k in range(target.shape[1]):
            target[row, k] = 0
        for j in range(first, end, 4):
            l, m, n = min(j + 1, end - 1), min(j + 2, end - 1), min(j + 3, end - 1)
            a, b = weights[row, j], weights[row, l] * np.float32(l > j)
            c, d = weights[row, m] * np.float32(m > l), weights[row, n] * np.float32(n > m)
            for k in range(target.shape[1]):
                target[row, k] += a * source[j, k] + b * source[l, k] + c * source[m, k] + d * source[n, k]


@numba.njit(cache=True, nogil=True)
def _transpose(source: Volume, target: Volume) -> None:
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            target[row, column] = source[column, row]


@numba.njit(cache=True, nogil=True)
def _mixed(values: Volume, z: Volume, y: Volume, x: Volume) -> Volume:
    """The products with a banded matrix along each axis, a plane at a time so that it stays in the cache."""
    depth, height, width = values.shape
    mixed = np.empty((len(z), len(y), len(x)), np.float32)
    plane, rows = np.empty((1, height * width), np.float32), np.empty((len(y), width), np.float32)
    turned, columns = np.empty((width, len(y)), np.float32), np.empty((len(x), len(y)), np.float32)
    z_bands, y_bands, x_bands = _bands(z), _bands(y), _bands(x)
    for i in range(len(z)):
        _mix_rows(z[i : i + 1], z_bands[i : i + 1], values.reshape(depth, -1), plane)
        _mix_rows(y, y_bands, plane.reshape(height, width), rows)
        _transpose(rows, turned)
        _mix_rows(x, x_bands, turned, columns)
        _transpose(columns, mixed[i])
    return mixed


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
        return Grid(_mixed(self.values, z, y, x), corner, steps)

    def blurred(self, blur_um: float) -> "Grid":
        return self.resampled(self.corner_um, self.values.shape, self.spacing_um, blur_um)

    def without_haze(self, blur_um: float) -> "Grid":
        """Each plane less its own blurred copy, which is where the light from other planes is."""
        y, x = (self._weights(a, self.corner_um[a], self.spacing_um[a], self.values.shape[a], blur_um) for a in (1, 2))
        planes = np.eye(len(self.values), dtype=np.float32)
        haze = _mixed(self.values, planes, y / y.sum(axis=1, keepdims=True), x / x.sum(axis=1, keepdims=True))
        return self.holding(np.subtract(self.values, haze, out=haze))

    def _weights(self, axis: int, first_um: float, step_um: float, count: float, blur_um: float) -> Volume:
        spacing = self.spacing_um[axis]
        weights = np.zeros((int(count), self.values.shape[axis]), np.float32)
        first = (first_um - self.corner_um[axis]) / spacing
        _gaussian_rows(first, step_um / spacing, max(blur_um / spacing, 0.5), weights)
        return weights
