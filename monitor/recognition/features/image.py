"""Features of one object in a 2D picture that do not change with its position, rotation, mirroring or gain.

The object is outlined and brought to a standard size. A bank of Gaussian derivatives is then pooled over rings that
follow the outline, so that the wall of one object is compared with the wall of another, whatever their shapes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.image_outline import (
    ANGLES,
    DIRECTIONS,
    Floats,
    Outline,
    background_of,
    find_outline,
    gaussian_derivatives,
    resampler,
    sample_rays,
)

IMAGE_FEATURES_VERSION = 1

_SIDE = 96
_RADIUS = 33.0
_SCALES = (0.7, 1.3, 2.4, 4.5)
_RING_CENTRES = np.array([0.15, 0.45, 0.68, 0.84, 0.96, 1.08])
_AXIS = np.arange(_SIDE) - (_SIDE - 1) / 2
_DISTANCE = np.hypot(_AXIS[:, None], _AXIS).ravel()
_BEARING = np.arctan2(_AXIS[:, None], _AXIS).ravel() % (2 * np.pi)
_DEPTHS = np.linspace(0.2, 1.15, 20)
_BANDS = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 17, 24])


def _canvas(planes: Floats, outline: Outline) -> Floats:
    offsets = _AXIS * (outline.radii.mean() / _RADIUS)
    rows, columns = (resampler(n, c + offsets) for n, c in zip(planes.shape[1:], outline.centre, strict=True))
    return rows @ planes @ columns.T


def _spectrum(values: NDArray[Any]) -> NDArray[np.float64]:
    """The power in each band of angular frequency, along the last axis."""
    power = np.abs(np.fft.rfft(values) / values.shape[-1]) ** 2
    return np.add.reduceat(power, _BANDS, axis=-1)


def _shape(radii: NDArray[np.float64]) -> NDArray[np.float64]:
    relative = radii / radii.mean()
    bend = np.roll(relative, 2) - 2 * relative + np.roll(relative, -2)
    widths = relative + np.roll(relative, DIRECTIONS // 2)
    power = _spectrum(relative)
    return np.concatenate(
        [
            np.log(power + 2e-6),
            power**0.5,
            np.sort(relative)[[0, 8, 32, 55, 63]],
            np.sort(bend)[[0, 4, 16, 47, 59, 63]],
            [widths.min(), widths.max()],
        ]
    )


class _Rings:
    """Soft rings that follow the outline, over the canvas's pixels in and just around the object."""

    def __init__(self, radii: NDArray[np.float64]) -> None:
        depth = _DISTANCE / np.interp(_BEARING, ANGLES, radii, period=2 * np.pi)
        self.pixels = np.flatnonzero(depth < 1.18)
        depth = depth[self.pixels]
        knots = np.append(_RING_CENTRES, 1.18)
        weights = np.array([np.interp(depth, knots, hat) for hat in np.eye(len(knots))[:-1]], np.float32)
        self.weights = (weights / (weights.sum(axis=1, keepdims=True) + 1e-9)).T
        bearing = _BEARING[self.pixels].astype(np.float32)
        self.sine, self.cosine = np.sin(bearing), np.cos(bearing)
        self.inner = (depth < 0.75).astype(np.float32)
        self.wall = ((depth >= 0.75) & (depth < 1.08)).astype(np.float32)


def _derivatives(plane: Floats, sigma: float, rings: _Rings) -> Floats:
    """Radial and tangential slopes and bends, and the Hessian's eigenvalues."""
    smooth, first, second = gaussian_derivatives(_SIDE, sigma)
    flat, sloped = smooth @ plane, first @ plane
    y, x, yy, xy, xx = (
        (rows @ columns.T).ravel()[rings.pixels]
        for rows, columns in (
            (sloped, smooth),
            (flat, first),
            (second @ plane, smooth),
            (sloped, first),
            (flat, second),
        )
    )
    sine, cosine = rings.sine, rings.cosine
    mean, half = (xx + yy) / 2, (xx - yy) / 2
    along = half * (cosine * cosine - sine * sine) + 2 * xy * sine * cosine
    spread = np.sqrt(half * half + xy * xy)
    return np.array(
        [
            y * sine + x * cosine,
            mean + along,
            mean - along,
            mean + spread,
            mean - spread,
            np.abs(y * cosine - x * sine),
            np.sqrt(x * x + y * y),
            spread,
        ]
    )


def _log_covariance(maps: Floats, weights: Floats) -> NDArray[np.float64]:
    """How the maps vary together, in the log-Euclidean coordinates in which a linear classifier can use it."""
    weights = weights / (weights.sum() + 1e-9)
    centred = maps - (maps @ weights)[:, None]
    values, vectors = np.linalg.eigh(((centred * weights) @ centred.T).astype(np.float64))
    logarithm = (vectors * np.log(np.maximum(values, 0) + 1e-5)) @ vectors.T
    return np.asarray(logarithm[np.triu_indices(len(maps))])


def feature_groups(image: NDArray[Any], pixel_size_um: float | None = None) -> dict[str, NDArray[Any]]:
    planes = np.ascontiguousarray(np.moveaxis(np.atleast_3d(image), 2, 0), np.float32)
    background = background_of(planes)
    planes = planes - background[:, None, None]
    outline = find_outline(planes.mean(axis=0))
    radii = outline.radii * (_RADIUS / outline.radii.mean())
    rings = _Rings(radii)
    canvas = _canvas(planes, outline)
    inside = canvas.reshape(len(canvas), -1)[:, rings.pixels]
    gain = float(np.sqrt(np.mean(inside.mean(axis=0) ** 2))) + 1e-20
    gray = canvas.mean(axis=0) / gain
    g = {}
    g["size"] = np.array([np.log(outline.radii.mean() * (pixel_size_um or 1))])
    g["shape"] = _shape(radii)
    for name, plane in (("", gray), ("c", np.arcsinh(3 * gray) / 2)):
        bank = np.array([_derivatives(plane, sigma, rings) for sigma in _SCALES])
        signed = bank[:, :5].reshape(-1, len(rings.pixels))
        maps = np.concatenate(
            [np.maximum(signed, 0), np.maximum(-signed, 0), bank[:, 5:].reshape(-1, len(rings.pixels))]
        )
        means = maps @ rings.weights
        g["bank" + name] = np.log(means + 1e-3).ravel()
        g["peak" + name] = np.log((np.sqrt((maps * maps) @ rings.weights) + 1e-3) / (means + 1e-3))[-12:].ravel()
        level = plane.ravel()[rings.pixels]
        joint = np.concatenate([level[None], bank[:3, [0, 3, 4, 5, 6]].reshape(-1, len(level))])
        g["cov" + name] = np.concatenate([_log_covariance(joint, w) for w in (rings.inner, rings.wall)])
        # local contrast normalised
        energy = np.sqrt(bank[:, 6] ** 2 + bank[:, 3] ** 2 + bank[:, 4] ** 2) + 0.01
        unit = bank / energy[:, None]
        su = unit[:, :5].reshape(-1, len(level))
        g["unit" + name] = np.sqrt(
            np.concatenate([np.maximum(su, 0), np.maximum(-su, 0), unit[:, 5:].reshape(-1, len(level))])
            @ rings.weights[:, :5]
        ).ravel()
        rays = sample_rays(plane[None], np.full(2, (_SIDE - 1) / 2), radii[:, None] * _DEPTHS)[0].T
        g["profile" + name] = np.concatenate(
            [rays.mean(axis=1), np.log(rays.std(axis=1) + 1e-2), np.sort(rays[12:], axis=1)[:, [6, 32, 57]].ravel()]
        )
        g["angular" + name] = np.log(_spectrum(rays).reshape(5, 4, -1).mean(axis=1) + 1e-5).ravel()
        # wall traits per direction
        wall = rays[10:]
        traits = np.array(
            [
                wall.max(axis=0),
                wall.min(axis=0),
                wall.mean(axis=0),
                np.abs(np.diff(wall, axis=0)).mean(axis=0),
                (np.abs(wall) * _DEPTHS[10:, None]).sum(axis=0) / (np.abs(wall).sum(axis=0) + 1e-6) * 10,
            ]
        )
        g["traits" + name] = np.log(_spectrum(traits) + 1e-5).ravel()
        bend = radii - np.convolve(np.tile(radii, 3), np.hanning(17) / 8, "same")[DIRECTIONS:-DIRECTIONS]
        bend = bend / (bend.std() + 0.1)
        g["corner" + name] = (
            np.concatenate([rays[6:], np.abs(np.roll(rays, 1, 1) - np.roll(rays, -1, 1))[6:], traits])
            @ bend
            / DIRECTIONS
        )
    if len(canvas) == 3:
        red, green, blue = inside / gain
        hues = np.array([red - green, (red + green) / 2 - blue])
        mean = hues @ rings.weights
        g["colour"] = np.concatenate(
            [mean.ravel(), np.log(np.sqrt(np.maximum((hues * hues) @ rings.weights - mean * mean, 0)) + 1e-2).ravel()]
        )
        absolute = np.log(np.maximum(inside @ rings.weights + background[:, None], 0) + 0.05 * gain)
        g["tint"] = (absolute[1:] - absolute[:-1]).ravel()
        g["depth"] = absolute[1] - np.log(max(background[1], 0) + gain)
        cb = np.array(
            [
                _derivatives(p / gain, s, rings)[[6, 7]]
                for p in (canvas[0] - canvas[1], (canvas[0] + canvas[1]) / 2 - canvas[2])
                for s in (0.9, 2.4)
            ]
        ).reshape(8, -1)
        g["cbank"] = np.log(cb @ rings.weights + 1e-3).ravel()
        joint = np.concatenate([hues, joint[[0, 6, 7, 8, 10]]])
        g["ccov"] = np.concatenate([_log_covariance(joint, w)[:13] for w in (rings.inner, rings.wall)])
    return g


def image_features(image: NDArray[Any], pixel_size_um: float | None = None) -> Floats:
    """Describe the object in the middle of a y, x gray or y, x, RGB picture, on a dark or a bright field."""
    return np.concatenate(list(feature_groups(image, pixel_size_um).values())).astype(np.float32)
