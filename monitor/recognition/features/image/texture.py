"""Gaussian derivatives of a picture, pooled over rings that follow the object's outline."""

import numba
import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.banded import Floats
from pollenmon.monitor.recognition.features.image.outline import ANGLES, gaussian_derivatives

SIDE = 96
"""The pixels along each side of the canvas that the object is centred on."""
AXIS = np.arange(SIDE) - (SIDE - 1) / 2

_DISTANCE = np.hypot(AXIS[:, None], AXIS).ravel()
_BEARING = np.arctan2(AXIS[:, None], AXIS).ravel() % (2 * np.pi)
_RING_DEPTHS = np.array([0.15, 0.45, 0.68, 0.84, 0.96, 1.08, 1.18])
_SCALES = (0.7, 1.3, 2.4, 4.5)
_SIGNED = 5


@numba.njit(cache=True, fastmath=True, nogil=True)
def _turned(
    y: Floats, x: Floats, yy: Floats, xy: Floats, xx: Floats, pixels: NDArray[np.intp], sines: Floats, cosines: Floats
) -> Floats:
    """From derivatives along y and x to those along and across each pixel's bearing."""
    maps, two = np.empty((8, len(pixels)), np.float32), np.float32(2)
    for i in range(len(pixels)):
        at, sine, cosine = np.uintp(pixels[i]), sines[i], cosines[i]
        mean, half = (xx[at] + yy[at]) / two, (xx[at] - yy[at]) / two
        along = half * (cosine * cosine - sine * sine) + two * xy[at] * sine * cosine
        spread = np.sqrt(half * half + xy[at] * xy[at])
        maps[0, i], maps[1, i], maps[2, i] = y[at] * sine + x[at] * cosine, mean + along, mean - along
        maps[3, i], maps[4, i], maps[5, i] = mean + spread, mean - spread, abs(y[at] * cosine - x[at] * sine)
        maps[6, i], maps[7, i] = np.sqrt(x[at] * x[at] + y[at] * y[at]), spread
    return maps


class Rings:
    """Six soft rings over the canvas's pixels in and just around the object; the outline is at depth 1."""

    def __init__(self, radii: NDArray[np.float64]) -> None:
        depth = _DISTANCE / np.interp(_BEARING, ANGLES, radii, period=2 * np.pi)
        self.pixels = np.flatnonzero(depth < _RING_DEPTHS[-1])
        depth = depth[self.pixels]
        hats = np.eye(len(_RING_DEPTHS))[:-1]
        weights = np.array([np.interp(depth, _RING_DEPTHS, hat) for hat in hats], np.float32)
        self.weights: Floats = (weights / (weights.sum(axis=1, keepdims=True) + 1e-9)).T
        self.inner = (depth < 0.75).astype(np.float32)
        self.wall = ((depth >= 0.75) & (depth < 1.08)).astype(np.float32)
        bearing = _BEARING[self.pixels].astype(np.float32)
        self._sine, self._cosine = np.sin(bearing), np.cos(bearing)

    def derivatives(self, plane: Floats, sigma: float) -> Floats:
        """Eight maps. With a sign: the radial slope, the radial and tangential bend, and the Hessian's eigenvalues.

        Without: the tangential slope, the whole slope, and half the difference of the eigenvalues.
        """
        smooth, first, second = gaussian_derivatives(SIDE, sigma)
        flat, sloped, bent = smooth @ plane, first @ plane, second @ plane
        pairs = ((sloped, smooth), (flat, first), (bent, smooth), (sloped, first), (flat, second))
        y, x, yy, xy, xx = ((rows @ columns.T).ravel() for rows, columns in pairs)
        return _turned(y, x, yy, xy, xx, self.pixels, self._sine, self._cosine)

    def pool_by_sign(self, bank: Floats) -> Floats:
        """Ring means of the maps of every scale, with the positive and the negative parts apart."""
        maps = bank.reshape(-1, len(self.pixels))
        sizes, means = ((one @ self.weights).reshape(*bank.shape[:2], -1) for one in (np.abs(maps), maps))
        positive = (sizes + means)[:, :_SIGNED] / 2
        parts = np.concatenate([positive, sizes[:, :_SIGNED] - positive, sizes[:, _SIGNED:]], axis=1)
        return np.asarray(np.maximum(parts, 0))


def _log_covariance(maps: Floats, weights: Floats) -> NDArray[np.float64]:
    """How the maps vary together, in the log-Euclidean coordinates in which a linear classifier can use it."""
    weights = weights / (weights.sum() + 1e-9)
    centred = maps - (maps @ weights)[:, None]
    centred *= np.sqrt(weights)
    values, vectors = np.linalg.eigh((centred @ centred.T).astype(np.float64))
    logarithm = (vectors * np.log(np.maximum(values, 0) + 1e-5)) @ vectors.T
    return np.asarray(logarithm[np.triu_indices(len(maps))])


def texture_features(gray: Floats, rings: Rings) -> tuple[NDArray[np.float64], Floats]:
    """The features, and the few maps that colour is related to."""
    bank = np.array([rings.derivatives(gray, sigma) for sigma in _SCALES])
    level = gray.ravel()[rings.pixels][None]
    # Dividing by the local energy leaves the kind of structure, whatever the focus and the staining.
    unit = bank / (np.sqrt(bank[:, 3] ** 2 + bank[:, 4] ** 2 + bank[:, 6] ** 2) + 0.01)[:, None]
    joint = np.concatenate([*bank[:, :3], *np.sqrt(bank[:, _SIGNED:]), level])
    features = np.concatenate(
        [
            np.log(rings.pool_by_sign(bank) + 1e-3).ravel(),
            np.sqrt(rings.pool_by_sign(unit)[..., :-1]).ravel(),
            _log_covariance(joint, rings.inner + rings.wall),
        ]
    )
    return features, np.concatenate([level, bank[1, [0, 3, 4, 6]]])


def colour_features(canvas: Floats, background: Floats, rings: Rings, structure: Floats) -> NDArray[np.float64]:
    """Two opponent colours in each ring: their level, their texture, and how they follow the gray structure."""
    red, green, blue = canvas
    opponents = np.array([red - green, (red + green) / 2 - blue])
    hues = opponents.reshape(2, -1)[:, rings.pixels]
    mean = hues @ rings.weights
    spread = np.sqrt(np.maximum((hues * hues) @ rings.weights - mean * mean, 0))
    absolute = np.log(
        np.maximum(canvas.reshape(3, -1)[:, rings.pixels] @ rings.weights + background[:, None], 0) + 0.05
    )
    edges = np.array([rings.derivatives(plane, sigma)[-2:] for plane in opponents for sigma in (0.9, 2.4)])
    joint = np.concatenate([hues, structure])
    hue_rows = 2 * len(joint) - 1
    return np.concatenate(
        [
            mean.ravel(),
            np.log(spread + 1e-2).ravel(),
            np.diff(absolute, axis=0).ravel(),
            absolute[1] - np.log1p(max(background[1], 0)),
            np.log(edges @ rings.weights + 1e-3).ravel(),
            *(_log_covariance(joint, weights)[:hue_rows] for weights in (rings.inner, rings.wall)),
        ]
    )


def grain_features(patch: Floats) -> NDArray[np.float64]:
    """The strength, sparseness and skew of the Laplacian in the picture's own pixels, which resizing would blur."""
    rows = []
    for sigma in (0.7, 1.4, 2.8, 5.6):
        smooth, _, second = gaussian_derivatives(len(patch), sigma)
        laplacian = (second @ patch @ smooth.T + smooth @ patch @ second.T).ravel()
        deviation = laplacian.std() + 1e-4
        standard = (laplacian - laplacian.mean()) / deviation
        skew = np.mean(standard * standard * standard)
        rows.append([np.log(deviation), np.log(np.abs(standard).mean() + 1e-3), np.arcsinh(skew)])
    table = np.array(rows, np.float64)
    return np.concatenate([table.ravel(), np.diff(table[:, 0])])
