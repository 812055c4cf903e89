"""Features of an object's outer surface and of shells at fixed depths under it.

The power of a function's spherical harmonics in one degree does not change when the function is rotated
(Kazhdan, Funkhouser and Rusinkiewicz 2003). Nor does the product of two functions' coefficients in one degree.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.body import Body
from pollenmon.monitor.recognition.features.grid import Grid, Volume
from pollenmon.monitor.recognition.features.sphere import DIRECTIONS, directions, fold_power, harmonics, terms

_HEIGHTS = np.array([4, 2, 0, -1.5, -3, -4.5, -6.5, -9, -12], np.float32)[:, None]
"""Above the surface, in steps."""
_CORE = np.array([0.45, 0.2], np.float32)[:, None]
"""As shares of the radius."""
_WALL = slice(2, 6)
_SEARCH = np.arange(-7, 6, dtype=np.float32)[:, None]
_BAND_STARTS = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 17]) ** 2
_WIDE_BANDS = ((2, 2), (3, 6), (7, 12), (13, 22))
_PAIRS = np.array([(0, 3), (0, 5), (0, 7), (0, 9), (1, 4), (2, 4), (3, 5), (4, 6), (4, 8), (5, 7), (6, 8), (7, 9)]).T


@numba.njit(cache=True, fastmath=True, nogil=True)
def _interpolate(volume: Volume, centre: Volume, rays: Volume, radii: Volume, values: Volume) -> None:
    depth, height, width = volume.shape
    for ray in range(radii.shape[1]):
        for shell in range(radii.shape[0]):
            radius = radii[shell, ray]
            z, y, x = (
                centre[0] + radius * rays[ray, 0],
                centre[1] + radius * rays[ray, 1],
                centre[2] + radius * rays[ray, 2],
            )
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


def _along_rays(grid: Grid, centre_um: NDArray[np.float64], radii_um: Volume) -> Volume:
    """Gray values at (shells, directions) radii from the centre."""
    values = np.zeros(radii_um.shape, np.float32)
    centre = ((centre_um - grid.corner_um) / grid.spacing_um).astype(np.float32)
    rays = directions() / np.float32(grid.spacing_um[0])
    _interpolate(grid.values, centre, rays, np.maximum(radii_um, 0, dtype=np.float32), values)
    return values


def _smooth(values: Volume, degree: int) -> Volume:
    basis = harmonics()[: terms(degree)]
    return np.asarray(basis @ values / DIRECTIONS @ basis)


def _outer_radii(solid: Grid, body: Body) -> Volume:
    """Where each ray leaves the solid for the last time."""
    radii = np.linspace(0, 1.3 * body.reach_um.max(), 14, dtype=np.float32)
    inside = _along_rays(solid, body.centre_um, np.repeat(radii[:, None], DIRECTIONS, axis=1))
    for shell in range(len(radii) - 2, -1, -1):
        np.maximum(inside[shell], inside[shell + 1], out=inside[shell])
    return np.asarray(np.clip(2 * inside - 0.5, 0, 1).sum(axis=0) * radii[1] - radii[1] / 2)


def _edge_radii(gray: Grid, body: Body, guess_um: Volume, step_um: float) -> Volume:
    """Where the gray value falls most steeply near the guess. Across a gap in the wall, the guess stands."""
    profile = _along_rays(gray, body.centre_um, guess_um + _SEARCH * step_um)
    fall = np.square(np.maximum(profile[:-2] - profile[2:], 0)) * np.exp(-np.square(_SEARCH[1:-1] + 1) / 32)
    fall *= fall
    strength = fall.sum(axis=0)
    shift = (fall * _SEARCH[1:-1]).sum(axis=0) / (strength + 1e-3 * np.median(strength) + 1e-20)
    return np.asarray(guess_um + step_um * shift)


def _spectra(functions: Volume) -> list[Volume]:
    """Invariants of functions on the sphere whose mean is zero. The first is the radius, the rest are shells."""
    coefficients = functions @ harmonics().T / DIRECTIONS
    power = np.add.reduceat(np.square(coefficients), _BAND_STARTS, axis=1)
    finest = np.square(functions).mean(axis=1) - power.sum(axis=1)
    features = [np.log(power + 1e-6), np.log(np.maximum(finest, 0) + 1e-6)]
    for low, high in _WIDE_BANDS:
        band = coefficients[:, low**2 : terms(high)]
        band = band / np.sqrt(np.square(band).sum(axis=1, keepdims=True) + 1e-9)
        features.append((band @ band.T)[_PAIRS[0], _PAIRS[1]])
        # Skewness tells holes from knobs, and kurtosis a few marks from an even pattern.
        pattern = band[:10] @ harmonics()[low**2 : terms(high)]
        squares = pattern * pattern
        features.append(np.arcsinh(np.einsum("ij,ij->i", squares, pattern) / DIRECTIONS))
        if low > 2:
            features.append(np.log(np.einsum("ij,ij->i", squares, squares) / DIRECTIONS + 1))
    folds = fold_power(coefficients[[0, 2, 4, 6, 8]])
    features.append(np.log(folds.max(axis=1) + 1e-7))
    # The same about one axis for all folds: that of the strongest pattern with three or more repeats.
    axis = (folds[1:] / (folds[1:].mean(axis=(0, 1)) + 1e-12)).sum(axis=2).max(axis=0).argmax()
    features.append(np.sqrt(folds[:, axis] / (folds[:, axis].sum(axis=0) + 1e-12)))
    return features


def shell_features(gray: Grid, solid: Grid, body: Body, step_um: float) -> list[Volume]:
    """`gray` has a typical value of one, and `solid` is the body's, slightly blurred."""
    edge = _edge_radii(gray, body, _smooth(_outer_radii(solid, body), 6), step_um)
    surface = np.maximum(_smooth(edge, 8), step_um)
    shells = _along_rays(gray, body.centre_um, np.concatenate([surface + _HEIGHTS * step_um, surface * _CORE]))
    # Light fades with depth: divide by the wall's brightness, taken as linear across the object.
    wall = np.maximum(_smooth(shells[_WALL].mean(axis=0), 1), 0)
    shells /= wall + 0.1 * wall.mean() + 1e-3
    means = shells.mean(axis=1, keepdims=True)
    radius = surface.mean()
    relief = (edge - edge.mean()) / radius
    functions = np.concatenate([relief[None], (shells - means) / (np.abs(means) + 0.1)])
    quantiles = np.sort(shells, axis=1)[:, [DIRECTIONS // 20, DIRECTIONS // 2, -DIRECTIONS // 20]]
    extremes = np.sort(surface)[[DIRECTIONS // 20, -DIRECTIONS // 20]]
    profile = np.log(np.maximum(np.hstack([means, quantiles]), 0) + 0.1)
    return [np.log(np.append(extremes, radius)), profile, *_spectra(functions)]
