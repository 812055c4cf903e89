"""The 14 gray-scale invariants of Ronneberger, Burkhardt and Schultz (2002), section 2.2."""

from functools import cache

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pollenmon.errors import InputError

SCALES = 7
SPAN = 2


@cache
def _surface() -> NDArray[np.float32]:
    """One octant of C in equation 4: a spherical surface of unit weight, spread over the grid trilinearly."""
    steps = (np.arange(256) + 0.5) / 256
    polar, turn = (angle.ravel() for angle in np.meshgrid(steps * np.pi / 2, steps * np.pi / 2))
    points = SPAN * np.stack([np.cos(polar), np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn)])
    z, y, x = np.clip(1 - np.abs(points[:, :, None] - np.arange(SPAN + 1)), 0, None) * np.array([1, 0.5, 0.5])
    area = np.sin(polar) / np.sin(polar).sum()
    return np.asarray(np.einsum("p,pi,pj,pk->ijk", area, z, y, x, optimize=True), np.float32)


@numba.njit(cache=True, fastmath=True, nogil=True)
def _plane_sums(
    here: NDArray[np.float32], up1: NDArray[np.float32], up2: NDArray[np.float32], row: int, w: NDArray[np.float32]
) -> tuple[float, float]:
    """One plane's share of sum(A * (A convolved with C)) and of sum(A * A), on flat, zero-padded planes.

    A pair of voxels counts the same from either end, so only the rows ahead are visited, and doubled. Rows that
    the surface's symmetry weights alike are added before they are multiplied.
    """
    n = here.size - 4 * row - 4
    at = 2 * row + 2
    left2, left1, centre, right1, right2 = here[at - 2 :], here[at - 1 :], here[at:], here[at + 1 :], here[at + 2 :]
    a1, a2 = here[at + row :], here[at + 2 * row :]
    b0, b1, b2, b3, b4 = up1[at:], up1[at + row :], up1[at - row :], up1[at + 2 * row :], up1[at - 2 * row :]
    c0, c1, c2, c3, c4 = up2[at:], up2[at + row :], up2[at - row :], up2[at + 2 * row :], up2[at - 2 * row :]
    own, ahead, squares = np.float32(0), np.float32(0), np.float32(0)
    for i in range(n):
        x0, x1, x2 = centre[i], left1[i] + right1[i], left2[i] + right2[i]
        squares += x0 * x0
        own += x0 * (w[0, 0, 1] * x1 + w[0, 0, 2] * x2)
        ahead += (
            (a1[i] + b0[i]) * (w[0, 1, 0] * x0 + w[0, 1, 1] * x1 + w[0, 1, 2] * x2)
            + (a2[i] + c0[i]) * (w[0, 2, 0] * x0 + w[0, 2, 1] * x1 + w[0, 2, 2] * x2)
            + (b1[i] + b2[i]) * (w[1, 1, 0] * x0 + w[1, 1, 1] * x1 + w[1, 1, 2] * x2)
            + (b3[i] + b4[i] + c1[i] + c2[i]) * (w[1, 2, 0] * x0 + w[1, 2, 1] * x1 + w[1, 2, 2] * x2)
            + (c3[i] + c4[i]) * (w[2, 2, 0] * x0 + w[2, 2, 1] * x1 + w[2, 2, 2] * x2)
        )
    return float(own) + 2.0 * float(ahead), float(squares)


@numba.njit(cache=True, fastmath=True, nogil=True)
def _one_scale(
    volume: NDArray[np.float32],
    gain: np.float32,
    surface: NDArray[np.float32],
    planes: NDArray[np.float32],
    halved: NDArray[np.float32],
    sums: NDArray[np.float64],
) -> None:
    """Both kernels' sums and the next scale, in one pass that keeps only three planes of each gray transform."""
    depth, height, width = volume.shape
    row = width + 4
    for z in range(depth + 2):
        for y in range(height):
            start = (y + 2) * row + 2
            gray, root = planes[0, z % 3, start:], planes[1, z % 3, start:]
            if z >= depth:
                for x in range(width):
                    gray[x] = root[x] = 0
                continue
            source, target = volume[z, y], halved[z // 2, y // 2]
            for x in range(width):
                value = max(source[x] * gain, np.float32(0))
                gray[x] = value
                root[x] = np.sqrt(value)
            for x in range((width + 1) // 2):
                target[x] += gray[2 * x] + gray[2 * x + 1]
        for kernel in range(2 if z >= 2 else 0):
            ring = planes[kernel]
            pairs, squares = _plane_sums(ring[(z - 2) % 3], ring[(z - 1) % 3], ring[z % 3], row, surface)
            sums[kernel, 0] += pairs
            sums[kernel, 1] += squares


def gray_scale_invariants(volume: ArrayLike) -> NDArray[np.float64]:
    """The mean product of gray values two voxels apart over all positions and rotations, over the mean square.

    `volume` has cubic voxels and a background of zero; negative values count as zero. The result holds the
    identity kernel and the square-root kernel at the scale 1:1, then both at 1:2, and so on to 1:64.
    """
    level = np.ascontiguousarray(volume, np.float32)
    if level.ndim != 3 or level.size == 0:
        raise InputError(f"the invariants need a z, y, x volume, not an array of shape {level.shape}")
    peak = float(level.max())
    if not 0 < peak < np.inf:
        raise InputError("the invariants need a volume of finite gray values, some of them above zero")
    sums = np.zeros((SCALES, 2, 2))
    for scale in range(SCALES):
        planes = np.zeros((2, 3, (level.shape[1] + 4) * (level.shape[2] + 4)), np.float32)
        halved = np.zeros([(n + 1) // 2 for n in level.shape], np.float32)
        _one_scale(level, np.float32(1 / peak if scale == 0 else 1 / 8), _surface(), planes, halved, sums[scale])
        level = halved
    return (sums[..., 0] / sums[..., 1]).ravel()
