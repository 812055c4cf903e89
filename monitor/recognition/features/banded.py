"""Products of an array with a banded matrix along each of its three axes, which is what resampling comes to."""

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@numba.njit(cache=True, nogil=True)
def _bands(weights: Floats) -> NDArray[np.intp]:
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
def _mix_rows(weights: Floats, bands: NDArray[np.intp], source: Floats, target: Floats) -> None:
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
def _transpose(source: Floats, target: Floats) -> None:
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            target[row, column] = source[column, row]


@numba.njit(cache=True, nogil=True)
def banded_product(values: Floats, z: Floats, y: Floats, x: Floats) -> Floats:
    """Each matrix is (new length, old length). A plane at a time, so that it stays in the cache."""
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
