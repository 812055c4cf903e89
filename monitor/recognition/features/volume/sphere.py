"""Evenly spread directions, and the spherical harmonics on them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

DIRECTIONS = 1536
DEGREE = 22
FOLDS = (2, 3, 4, 5, 6)
_FOLD_DEGREE = 12
_AXES = 160


@cache
def directions(count: int = DIRECTIONS) -> NDArray[np.float32]:
    """Unit vectors on a Fibonacci spiral, each standing for the same area; shape (count, 3)."""
    index = np.arange(count) + 0.5
    z, turn = 1 - 2 * index / count, np.pi * (1 + 5**0.5) * index
    ring = np.sqrt(1 - z * z)
    return np.stack([z, ring * np.sin(turn), ring * np.cos(turn)], axis=1).astype(np.float32)


def harmonics_at(points: NDArray[np.float32], degree: int) -> NDArray[np.float32]:
    """Real harmonics with a mean square of one, at these unit vectors. Degree l has the rows l² to (l + 1)²."""
    z, y, x = points.T.astype(float)
    legendre = special.sph_legendre_p_all(degree, degree, np.arccos(z))[0] * np.sqrt(4 * np.pi)
    angles = np.arange(1, degree + 1)[:, None] * np.arctan2(y, x)
    cosines, sines = np.sqrt(2) * np.cos(angles), np.sqrt(2) * np.sin(angles)
    rows = [
        part
        for l in range(degree + 1)
        for part in (legendre[l, :1], legendre[l, 1 : l + 1] * cosines[:l], legendre[l, 1 : l + 1] * sines[:l])
    ]
    return np.concatenate(rows).astype(np.float32)


@cache
def harmonics() -> NDArray[np.float32]:
    return harmonics_at(directions(), DEGREE)


@cache
def degrees() -> NDArray[np.intp]:
    """Of each row of the harmonics."""
    return np.repeat(np.arange(DEGREE + 1), 2 * np.arange(DEGREE + 1) + 1)


@cache
def neighbours() -> NDArray[np.intp]:
    """Each direction and its 12 nearest; shape (13, directions)."""
    return np.ascontiguousarray(np.argpartition(directions() @ directions().T, -13)[:, -13:].T)


def fold_axes() -> NDArray[np.float32]:
    return directions(2 * _AXES)[:_AXES]


def terms(degree: int) -> int:
    """The number of harmonics up to and including this degree."""
    return (degree + 1) ** 2


@cache
def _belts() -> NDArray[np.float32]:
    """Harmonic coefficients of a wave of each fold around the equator of each axis: (2, folds, axes, terms)."""
    axes = fold_axes()
    east = np.cross(axes, np.array([1, 0, 0], np.float32))
    east /= np.linalg.norm(east, axis=1, keepdims=True)
    around = east @ directions().T + 1j * (np.cross(axes, east) @ directions().T)
    wave, basis = around * np.abs(around) ** 6, harmonics()[: terms(_FOLD_DEGREE)].T / DIRECTIONS
    belts = []
    for _ in FOLDS:
        wave = wave * around
        belts.append([np.ascontiguousarray(part, np.float32) @ basis for part in (wave.real, wave.imag)])
    return np.ascontiguousarray(np.swapaxes(belts, 0, 1))


def fold_power(coefficients: NDArray[np.float32]) -> NDArray[np.float32]:
    """How strongly each function repeats 2 to 6 times around each axis: (folds, axes, functions)."""
    belts = _belts()
    waves = belts.reshape(-1, belts.shape[-1]) @ coefficients[:, : belts.shape[-1]].T
    return np.asarray(np.square(waves).reshape(2, len(FOLDS), _AXES, -1).sum(axis=0))
