"""A body's fluorescence on a grid of cubic voxels."""

from functools import cache

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.drivers.mock.specimen.body import Body
from pollenmon.drivers.mock.specimen.chance import Floats, generator

_TILE = 64
_TILE_VOXELS_PER_PATCH = 5


@cache
def _mottle() -> Floats:
    noise = ndimage.gaussian_filter(generator("mottle").standard_normal((_TILE,) * 3, np.float32), 1.6, mode="wrap")
    return np.asarray(noise / noise.std())


@numba.njit(cache=True, fastmath=True)
def _under(radius: float, edge: float, step: float) -> float:
    """The share of a voxel at this radius that lies under the edge."""
    return min(max((edge - radius) / step + 0.5, 0.0), 1.0)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _paint(
    out: Floats,
    box: NDArray[np.int64],
    corner: Floats,
    step: float,
    unpose: Floats,
    bend: Floats,
    table: Floats,
    core: float,
    reach: float,
    content: Floats,
    mottle: Floats,
) -> None:
    half = (len(table) - 1) / 2 - 1e-4
    wall = np.empty(7)
    for k in range(box[0, 0], box[1, 0]):
        for j in range(box[0, 1], box[1, 1]):
            for i in range(box[0, 2], box[1, 2]):
                z, y, x = corner[0] + k * step, corner[1] + j * step, corner[2] + i * step
                sag = (bend[1, 0] * z + bend[1, 1] * y + bend[1, 2] * x) ** 2
                sag += (bend[2, 0] * z + bend[2, 1] * y + bend[2, 2] * x) ** 2
                z, y, x = z - sag * bend[0, 0], y - sag * bend[0, 1], x - sag * bend[0, 2]
                w = unpose[0, 0] * z + unpose[0, 1] * y + unpose[0, 2] * x
                u = unpose[1, 0] * z + unpose[1, 1] * y + unpose[1, 2] * x
                v = unpose[2, 0] * z + unpose[2, 1] * y + unpose[2, 2] * x
                squared = w * w + u * u + v * v
                if squared > reach * reach:
                    continue
                a, b, c = w * content[2] + content[3], u * content[2] + content[4], v * content[2] + content[5]
                patch = mottle[int(a) & (_TILE - 1), int(b) & (_TILE - 1), int(c) & (_TILE - 1)]
                filling = content[0] * max(1 + content[1] * patch, 0.0)
                if squared < core * core:
                    out[k, j, i] = filling
                    continue
                scale = 1 / (abs(w) + abs(u) + abs(v) + 1e-9)
                u, v = u * scale, v * scale
                if w < 0:
                    u, v = np.copysign(1 - abs(v), u), np.copysign(1 - abs(u), v)
                row, column = int((u + 1) * half), int((v + 1) * half)
                u, v = (u + 1) * half - row, (v + 1) * half - column
                for n in range(7):
                    upper = (1 - v) * table[row, column, n] + v * table[row, column + 1, n]
                    lower = (1 - v) * table[row + 1, column, n] + v * table[row + 1, column + 1, n]
                    wall[n] = (1 - u) * upper + u * lower
                r, floor, roof = np.sqrt(squared), wall[0] - wall[1], wall[0] + wall[3]
                covered = _under(r, roof + wall[4], step)
                out[k, j, i] = (
                    out[k, j, i] * (1 - covered)
                    + wall[5] * (covered - _under(r, roof, step))
                    + wall[2] * (_under(r, wall[0], step) - _under(r, floor, step))
                    + filling * _under(r, floor - wall[6], step)
                )


def rasterise(body: Body, step_um: float, margin_um: float, rng: np.random.Generator) -> Floats:
    """Every side is odd, and the middle voxel is the middle of the body's bounding box."""
    low_um, high_um = body.bounds_um
    half = np.ceil(((high_um - low_um) / 2 + margin_um) / step_um).astype(np.int64)
    corner_um = (low_um + high_um) / 2 - half * step_um
    out = np.zeros(2 * half + 1, np.float32)
    for lobe in body.lobes:
        wall, fill = lobe.surface, lobe.content
        box = np.clip((lobe.bounds_um - corner_um) / step_um + [[-2], [4]], 0, out.shape).astype(np.int64)
        core_um = max(float((wall.radius_um - wall.inner_um - wall.gap_um).min()) - step_um / 2, 0.0)
        reach_um = float(wall.outside_um.max()) + step_um / 2
        shift = rng.uniform(1e3, 2e3, 3)
        content = np.array([fill.glow, fill.contrast, _TILE_VOXELS_PER_PATCH / fill.patch_um, *shift])
        geometry = (corner_um - lobe.centre_um, step_um, np.linalg.inv(lobe.pose), np.ascontiguousarray(lobe.bend))
        _paint(out, box, *geometry, wall.table(), core_um, reach_um, content, _mottle())
    return out
