"""Gray values along rays from a centre."""

import numba
import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume


@numba.njit(cache=True, fastmath=True, nogil=True)
def values_at(volume: Volume, places: Volume) -> Volume:
    """Trilinear samples at (3, n) places in voxels, and zero outside. A branch would slow the loop."""
    flat, values = volume.reshape(-1), np.zeros(places.shape[1], np.float32)
    if min(volume.shape) < 2:
        return values
    depth, height, width = volume.shape
    zero, next_x, next_y, next_z = np.float32(0), np.uintp(1), np.uintp(width), np.uintp(height * width)
    last_z, last_y, last_x = np.float32(depth - 1), np.float32(height - 1), np.float32(width - 1)
    for n in range(len(values)):
        z, y, x = places[0, n], places[1, n], places[2, n]
        inside = (z >= zero) & (z < last_z) & (y >= zero) & (y < last_y) & (x >= zero) & (x < last_x)
        z, y, x = z if inside else zero, y if inside else zero, x if inside else zero
        i, j, k = np.floor(z), np.floor(y), np.floor(x)
        z, y, x = z - i, y - j, x - k
        near = np.uintp(i) * next_z + np.uintp(j) * next_y + np.uintp(k)
        far = near + next_z
        a = flat[near] + x * (flat[near + next_x] - flat[near])
        b = flat[near + next_y] + x * (flat[near + next_y + next_x] - flat[near + next_y])
        c = flat[far] + x * (flat[far + next_x] - flat[far])
        d = flat[far + next_y] + x * (flat[far + next_y + next_x] - flat[far + next_y])
        a, c = a + y * (b - a), c + y * (d - c)
        values[n] = (a + z * (c - a)) * np.float32(inside)
    return values


@numba.njit(cache=True, fastmath=True, nogil=True)
def _interpolate(volume: Volume, centre: Volume, rays: Volume, radii: Volume, values: Volume) -> None:
    places = np.empty((3, radii.shape[1]), np.float32)
    for shell in range(len(radii)):
        for axis in range(3):
            for ray in range(radii.shape[1]):
                places[axis, ray] = centre[axis] + max(radii[shell, ray], np.float32(0)) * rays[ray, axis]
        found = values_at(volume, places)
        for ray in range(radii.shape[1]):
            values[shell, ray] = found[ray]


def along_rays(grid: Grid, centre_um: NDArray[np.float64], directions: Volume, radii_um: Volume) -> Volume:
    """Trilinear samples at (shells, directions) radii. Outside the grid they are zero."""
    values = np.empty(radii_um.shape, np.float32)
    centre = ((centre_um - grid.corner_um) / grid.spacing_um).astype(np.float32)
    rays = np.divide(directions, grid.spacing_um, dtype=np.float32, order="C")
    _interpolate(grid.values, centre, rays, np.ascontiguousarray(radii_um, np.float32), values)
    return values
