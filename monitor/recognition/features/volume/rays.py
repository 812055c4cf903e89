"""Gray values along rays from a centre."""

import numba
import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume


@numba.njit(cache=True, fastmath=True, nogil=True)
def _interpolate(volume: Volume, centre: Volume, rays: Volume, radii: Volume, values: Volume) -> None:
    depth, height, width = volume.shape
    for ray in range(radii.shape[1]):
        for shell in range(radii.shape[0]):
            radius = max(radii[shell, ray], np.float32(0))
            z = centre[0] + radius * rays[ray, 0]
            y = centre[1] + radius * rays[ray, 1]
            x = centre[2] + radius * rays[ray, 2]
            if not (0 <= z < depth - 1 and 0 <= y < height - 1 and 0 <= x < width - 1):
                continue
            i, j, k = np.uint32(z), np.uint32(y), np.uint32(x)
            l, m, n = i + np.uint32(1), j + np.uint32(1), k + np.uint32(1)
            z, y, x = z - np.float32(i), y - np.float32(j), x - np.float32(k)
            a = volume[i, j, k] + x * (volume[i, j, n] - volume[i, j, k])
            b = volume[i, m, k] + x * (volume[i, m, n] - volume[i, m, k])
            c = volume[l, j, k] + x * (volume[l, j, n] - volume[l, j, k])
            d = volume[l, m, k] + x * (volume[l, m, n] - volume[l, m, k])
            a, c = a + y * (b - a), c + y * (d - c)
            values[shell, ray] = a + z * (c - a)


def along_rays(grid: Grid, centre_um: NDArray[np.float64], directions: Volume, radii_um: Volume) -> Volume:
    """Trilinear samples at (shells, directions) radii. Outside the grid they are zero."""
    values = np.zeros(radii_um.shape, np.float32)
    centre = ((centre_um - grid.corner_um) / grid.spacing_um).astype(np.float32)
    rays = np.divide(directions, grid.spacing_um, dtype=np.float32, order="C")
    _interpolate(grid.values, centre, rays, np.ascontiguousarray(radii_um, np.float32), values)
    return values
