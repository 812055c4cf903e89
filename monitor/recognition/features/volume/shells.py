"""Features of the wall's profile, and of the patterns on shells at fixed depths under the surface."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume
from pollenmon.monitor.recognition.features.volume.patterns import pattern_features
from pollenmon.monitor.recognition.features.volume.rays import along_rays
from pollenmon.monitor.recognition.features.volume.sphere import DIRECTIONS, directions, harmonics, terms
from pollenmon.monitor.recognition.features.volume.surface import BELT, Surface, middle

_HEIGHTS = np.array([3, 2, 1, 0, -1, -2, -3, -4, -5, -6, -7.5, -9, -11, -14], np.float32)[:, None]
"""Above the edge, in steps."""
_WALL = slice(3, 8)
_ABOVE = np.array([3, 1], np.float32)[:, None]
"""Above the smooth surface, in steps."""
_CORE = np.array([0.5, 0.3], np.float32)[:, None]
"""As shares of the radius."""
_LAYERS = ((1, 9), (6, 8), (8, 10), (10, 12), (12, 13), (13, 14))
"""The heights that are averaged into one shell: the whole wall, then ever deeper layers."""
_FLOORS = np.array([0.1, 0.1, 0.1, 0.05, 0.05, 0.05, 0.05, 0.2, 0.2, 0.05, 0.05], np.float32)[:, None]
"""Added to a shell's brightness before dividing by it, so that a dark shell's noise is not magnified."""


def _log(values: ArrayLike, floor: float) -> Volume:
    return np.log(np.maximum(values, 0) + floor, dtype=np.float32)


@cache
def _zonal_basis() -> Volume:
    return np.linalg.qr(np.vander(directions()[:, 0].astype(float), 7))[0].astype(np.float32)


def _size_features(surface: Surface) -> Volume:
    radii = surface.smooth_um
    moments = np.linalg.eigvalsh((directions().T * radii**2) @ directions())
    quantiles = np.sort(radii)[[DIRECTIONS // 20, DIRECTIONS // 2, -DIRECTIONS // 20]]
    return np.log([radii.mean(), radii[BELT].mean(), *quantiles, *(moments / moments.sum())], dtype=np.float32)


def _profile_features(profile: Volume, peak: Volume) -> list[Volume]:
    """Quantiles over directions, which a tear or a fold in part of the wall hardly moves."""
    belt = np.sort(profile[:, BELT] / (np.maximum(peak[BELT], 0) + 0.1))
    quantiles = belt[:, [belt.shape[1] // 10, belt.shape[1] // 2, -belt.shape[1] // 10]]
    inner = _log(quantiles[6:, 1], 0.03)
    return [_log(quantiles, 0.1), inner[:-1] - inner[-1], _log(middle(np.delete(profile, BELT, axis=1)), 0.1)]


def _contrasts(shells: Volume) -> Volume:
    """Fading and the optics' blur along z depend on latitude alone, so each shell is taken relative to that trend."""
    trend = shells @ _zonal_basis() @ _zonal_basis().T
    return np.asarray(np.tanh((shells - trend) / (np.maximum(trend, 0) + _FLOORS)))


def _relief(surface: Surface) -> Volume:
    """The edge's height above the best ellipsoid, in tenths of the radius."""
    ellipsoid = harmonics()[: terms(2)]
    heights = surface.edge_um - ellipsoid @ surface.edge_um / DIRECTIONS @ ellipsoid
    return np.asarray(10 * heights / surface.smooth_um.mean() * surface.seen)


def shell_features(gray: Grid, surface: Surface, step_um: float) -> tuple[list[Volume], float]:
    """The features, and the wall's usual gray value, which they are relative to."""
    smooth_um = surface.smooth_um
    radii = np.vstack([surface.edge_um + _HEIGHTS * step_um, smooth_um + _ABOVE * step_um, smooth_um * _CORE])
    samples = along_rays(gray, surface.centre_um, directions(), radii)
    wall = max(float(middle(samples[_WALL, BELT].max(axis=0))), 0.02 * float(np.abs(samples).max()), 1e-6)
    profile, others = np.split(samples / wall, [len(_HEIGHTS)])
    peak = profile[_WALL].max(axis=0)
    shells = np.vstack([peak, *(profile[first:last].mean(axis=0) for first, last in _LAYERS), others])
    patterns = pattern_features(np.vstack([_relief(surface), _contrasts(shells)]), smooth_um / step_um)
    return [_size_features(surface), *_profile_features(profile, peak), *patterns], wall
