"""The outline of the object in the middle of a picture, as a radius for each direction."""

from dataclasses import dataclass
from functools import cache

import numba
import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.banded import Floats, banded_product

DIRECTIONS = 64
ANGLES = np.arange(DIRECTIONS) * (2 * np.pi / DIRECTIONS)
_THUMBNAIL = 64
_RADII = np.arange(4.0, 40.0, 0.75)


@dataclass(frozen=True)
class Outline:
    """In the picture's pixels. The radius `i` points along `ANGLES[i]`, from x towards y."""

    centre: NDArray[np.float64]
    radii: NDArray[np.float64]


def _resampler(length: int, centres: NDArray[np.float64]) -> Floats:
    """The matrix that samples `length` pixels at evenly spaced `centres` without aliasing; the border continues."""
    width = max(float(centres[1] - centres[0]), 1.0)
    offsets = np.clip(centres, 0, length - 1).astype(np.float32)[:, None] - np.arange(length, dtype=np.float32)
    weights: Floats = np.maximum(width - np.abs(offsets), 0)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def resampled(planes: Floats, centre: NDArray[np.float64], offsets: NDArray[np.float64]) -> Floats:
    """Each plane on the square grid that has these offsets from the centre along y and x."""
    rows, columns = (_resampler(n, c + offsets) for n, c in zip(planes.shape[1:], centre, strict=True))
    return banded_product(planes, np.eye(len(planes), dtype=np.float32), rows, columns)


@cache
def gaussian_derivatives(length: int, sigma: float) -> Floats:
    """Three matrices that smooth a line and take its first and second derivative, scaled by `sigma`."""
    from scipy.ndimage import gaussian_filter1d

    smooth, first, second = (
        gaussian_filter1d(np.eye(length), sigma, axis=0, order=order, mode="nearest") * sigma**order
        for order in range(3)
    )
    second -= second.sum(axis=1, keepdims=True) * smooth  # The cut-off kernel would answer to a constant.
    return np.array([smooth, first, second], np.float32)


@numba.njit(cache=True, fastmath=True)
def sample_rays(images: Floats, centre: NDArray[np.float64], radii: NDArray[np.float64]) -> Floats:
    """Bilinear values of square images at `radii[direction, step]` from the centre; the border continues."""
    count, side, _ = images.shape
    directions, steps = radii.shape
    values = np.empty((count, directions, steps), np.float32)
    for i in range(directions):
        sine, cosine = np.sin(2 * np.pi * i / directions), np.cos(2 * np.pi * i / directions)
        for j in range(steps):
            y = min(max(centre[0] + radii[i, j] * sine, 0.0), side - 1.001)
            x = min(max(centre[1] + radii[i, j] * cosine, 0.0), side - 1.001)
            top, left = int(y), int(x)
            v, u = y - top, x - left
            for k in range(count):
                upper = images[k, top, left] * (1 - u) + images[k, top, left + 1] * u
                lower = images[k, top + 1, left] * (1 - u) + images[k, top + 1, left + 1] * u
                values[k, i, j] = upper * (1 - v) + lower * v
    return values


@numba.njit(cache=True)
def best_loop(merit: NDArray[np.float64], stiffness: float) -> NDArray[np.int64]:
    """The step in each direction that gathers most merit on a smooth way round: the middle of three laps."""
    directions, steps = merit.shape
    came_from = np.empty((3 * directions, steps), np.int64)
    totals = np.zeros((3 * directions + 1, steps))
    for i in range(3 * directions):
        for j in range(steps):
            best = -1e30
            for k in range(max(j - 2, 0), min(j + 3, steps)):
                total = totals[i, k] - stiffness * (k - j) ** 2
                if total > best:
                    best, came_from[i, j] = total, k
            totals[i + 1, j] = best + merit[i % directions, j]
    path = np.empty(3 * directions, np.int64)
    step = np.argmax(totals[-1])
    for i in range(3 * directions - 1, -1, -1):
        path[i] = step
        step = came_from[i, step]
    return path[directions : 2 * directions]


def _trace(maps: Floats, centre: NDArray[np.float64]) -> NDArray[np.float64]:
    """Follow the edge where the picture turns towards the background."""
    contrast, slope_y, slope_x = sample_rays(maps, centre, np.tile(_RADII, (DIRECTIONS, 1)))
    outward = slope_y * np.sin(ANGLES)[:, None] + slope_x * np.cos(ANGLES)[:, None]
    fading = -outward * np.tanh(4 * contrast)
    merit = np.sqrt(np.maximum(fading, 0) + 0.2 * np.abs(outward)) * _RADII**0.5
    merit /= merit.mean(axis=0).max() + 1e-12
    radii = _RADII[best_loop(merit, 0.06)]
    smooth: NDArray[np.float64] = (np.roll(radii, 1) + 2 * radii + np.roll(radii, -1)) / 4
    return smooth


def _centroid(radii: NDArray[np.float64]) -> NDArray[np.float64]:
    moments = np.array([np.sin(ANGLES), np.cos(ANGLES)]) @ radii**3
    return np.asarray(2 / 3 * moments / np.sum(radii**2))


def background_of(planes: Floats) -> Floats:
    """The median of each plane's border."""
    border = np.concatenate([planes[..., 0, :], planes[..., -1, :], planes[..., 0], planes[..., -1]], axis=-1)
    return np.asarray(np.median(border, axis=-1))


def find_outline(contrast: Floats) -> Outline:
    """`contrast` is a gray picture whose background is zero; the object may be darker or brighter."""
    step = max(contrast.shape) / _THUMBNAIL
    middle = (np.array(contrast.shape) - 1) / 2
    offsets = (np.arange(_THUMBNAIL) - (_THUMBNAIL - 1) / 2) * step
    small = resampled(contrast[None], middle, offsets)[0]
    small /= small.std() + 1e-20
    smooth, first, _ = gaussian_derivatives(_THUMBNAIL, 0.9)
    maps = np.array([smooth @ small @ smooth.T, first @ small @ smooth.T, smooth @ small @ first.T])
    centre = np.full(2, (_THUMBNAIL - 1) / 2)
    for _ in range(2):
        centre = centre + _centroid(_trace(maps, centre))
    return Outline(middle + (centre - (_THUMBNAIL - 1) / 2) * step, _trace(maps, centre) * step)
