"""Rotation invariants of the patterns on an object's shells.

The power of a function's spherical harmonics in one degree does not change when the function is rotated. Nor does
the product of two functions' coefficients in one degree, nor any statistic of a band-passed function's values.
"""

import numpy as np

from pollenmon.monitor.recognition.features.volume.grid import Volume
from pollenmon.monitor.recognition.features.volume.sphere import (
    DIRECTIONS,
    degrees,
    directions,
    fold_axes,
    fold_power,
    harmonics,
    neighbours,
    terms,
)
from pollenmon.monitor.recognition.features.volume.surface import middle

RELIEF, PEAK, WALL, LINING, UNDER, DEEP, DEEPER, DEEPEST, SPIKES, CRESTS, CORE, HEART = range(12)
_OUTER = [RELIEF, PEAK, WALL, LINING, UNDER, DEEP, DEEPER, SPIKES, CRESTS]
_MARKED = [RELIEF, PEAK, WALL, LINING, UNDER, DEEP]
"""Where openings and thickenings of a wall show."""
_PAIRS = np.array(
    [(RELIEF, other) for other in (PEAK, WALL, LINING, UNDER, DEEP)]
    + [(PEAK, other) for other in (WALL, CRESTS, LINING, UNDER, DEEP)]
    + [(WALL, UNDER), (WALL, DEEPER), (LINING, UNDER), (UNDER, DEEP), (UNDER, DEEPER), (DEEP, DEEPEST)]
).T
_BAND_STARTS = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 17]) ** 2
_WIDE_BANDS = ((3, 6), (7, 12), (13, 22))
_RANKS = [-1, -2, -3, -4, -5, -7, -11, -21]


def _band_features(coefficients: Volume, low: int, high: int) -> list[Volume]:
    """Skewness tells holes from knobs, and kurtosis a few marks from an even pattern."""
    band = coefficients[:, low**2 : terms(high)]
    strength = np.sqrt(np.square(band).sum(axis=1, keepdims=True) + 1e-9)
    band = band / strength
    pattern = band[_OUTER] @ harmonics()[low**2 : terms(high)]
    squares = pattern * pattern
    return [
        (band @ band.T)[_PAIRS[0], _PAIRS[1]],
        np.arcsinh(np.vecdot(squares, pattern) / DIRECTIONS),
        np.log(np.vecdot(squares, squares) / DIRECTIONS + 1),
        np.log(middle(np.abs(pattern)) * strength[_OUTER, 0] + 1e-3),
    ]


def _spot_features(coefficients: Volume, radius: float) -> Volume:
    """The heights of the strongest spots of about six steps across, in falling order: they drop where a count ends."""
    decay = -0.5 * degrees() * (degrees() + 1) / radius**2
    response = np.exp(np.maximum(3**2 * decay, -30)) - np.exp(np.maximum(9**2 * decay, -30))
    blobs = (coefficients[_MARKED] * response.astype(np.float32)) @ harmonics()
    signed = np.vstack([blobs[[RELIEF, WALL, LINING]], -blobs]).T.copy()
    spots = signed * (signed >= np.take(signed, neighbours(), axis=0).max(axis=0))
    return np.asarray(np.log(np.maximum(np.sort(spots.T)[:, _RANKS], 0) + 0.01))


def _symmetry_features(coefficients: Volume, shells: Volume, radii: Volume) -> list[Volume]:
    """How strongly each shell repeats 2 to 6 times around an axis, and what lies between that axis's poles."""
    folds = fold_power(coefficients[_MARKED])
    together = (folds / (folds.mean(axis=(0, 1)) + 1e-12)).sum(axis=2)
    axis, best = together[1:].max(axis=0).argmax(), together.max(axis=1)
    zones = np.maximum(1 - np.abs(3 * np.abs(directions() @ fold_axes()[axis]) - np.arange(4)[:, None]), 0)
    zones = (zones / zones.sum(axis=1, keepdims=True)).astype(np.float32)
    energy = np.square(shells[_MARKED])
    return [
        np.log(folds.max(axis=1) + 1e-7),
        np.sqrt(folds[:, axis] / (folds[:, axis].sum(axis=0) + 1e-12)),
        np.log(best + 0.01),
        best / (best.sum() + 1e-12),
        zones @ radii / radii.mean(),
        np.log((zones @ energy.T + 1e-4) / (energy.mean(axis=1) + 1e-4)),
        zones @ shells[[PEAK, WALL, LINING, UNDER]].T,
    ]


def pattern_features(shells: Volume, radii: Volume) -> list[Volume]:
    """`shells` has a row for each of the names above, with a mean of about zero. `radii` is in steps."""
    coefficients = shells @ harmonics().T / DIRECTIONS
    power = np.add.reduceat(np.square(coefficients), _BAND_STARTS, axis=1)
    finer = np.vecdot(shells, shells) / DIRECTIONS - power.sum(axis=1)
    return [
        np.log(power + 1e-6),
        np.log(np.maximum(finer, 0) + 1e-5),
        *(feature for band in _WIDE_BANDS for feature in _band_features(coefficients, *band)),
        _spot_features(coefficients, float(radii.mean())),
        *_symmetry_features(coefficients, shells, radii),
    ]
