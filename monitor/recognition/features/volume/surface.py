"""An object's outer surface, as a radius in each direction from its centre."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.volume.body import Body
from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume
from pollenmon.monitor.recognition.features.volume.rays import along_rays
from pollenmon.monitor.recognition.features.volume.sphere import DIRECTIONS, degrees, directions, harmonics, terms

SURFACE_DEGREE = 8
BELT = slice(round(0.275 * DIRECTIONS), round(0.725 * DIRECTIONS))
"""The directions within 27° of the focal plane, where a microscope resolves a wall best."""
_SEARCH = np.arange(-7, 6, dtype=np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class Surface:
    centre_um: NDArray[np.float64]
    coefficients: Volume
    """Of the smooth radius, in spherical harmonics."""
    smooth_um: Volume
    edge_um: Volume
    """With the relief, wherever an edge was seen."""
    seen: Volume
    """One in the directions in which the optics can show an edge, and zero in the others."""


def middle(values: Volume) -> Volume:
    """The median along the last axis; for so few values a sort is several times quicker than NumPy's median."""
    return np.asarray(np.sort(values)[..., values.shape[-1] // 2])


def _outer_radii(solid: Grid, body: Body) -> Volume:
    """Where each ray leaves the solid for the last time."""
    radii = np.linspace(0, 1.3 * body.reach_um.max(), 14, dtype=np.float32)
    inside = along_rays(solid, body.centre_um, directions(), np.repeat(radii[:, None], DIRECTIONS, axis=1))
    for shell in range(len(radii) - 2, -1, -1):
        np.maximum(inside[shell], inside[shell + 1], out=inside[shell])
    return np.asarray(np.clip(2 * inside - 0.5, 0, 1).sum(axis=0) * radii[1] - radii[1] / 2)


def _edge(gray: Grid, body: Body, guess_um: Volume, step_um: float, reach: float) -> tuple[Volume, Volume]:
    """Where the gray value falls most steeply within about `reach` steps of the guess, and how far to trust that."""
    profile = along_rays(gray, body.centre_um, directions(), guess_um + _SEARCH * step_um)
    nearness = np.exp(-np.square((_SEARCH[1:-1] + 0.5) / reach))
    fall = np.square(np.square(np.maximum(profile[:-2] - profile[2:], 0)) * nearness)
    strength = fall.sum(axis=0)
    usual = middle(strength[BELT]) + 1e-12
    shift = _SEARCH[1:-1, 0] @ fall / (strength + 1e-4 * usual)
    return guess_um + step_um * shift, np.minimum(2 * np.sqrt(np.sqrt(strength / usual)), 1)


def _fitted(radii_um: Volume, weights: Volume, degree: int, stiffness: float, roundness: float) -> Volume:
    """Weighted least squares. Stiffness resists bending, and roundness any departure from a centred sphere."""
    basis, l = harmonics()[: terms(degree)], degrees()[: terms(degree)]
    roots = np.sqrt(weights / DIRECTIONS)
    weighted = basis * roots  # A product with its own transpose takes half the time of another.
    penalty = stiffness * np.maximum((l - 1) * (l + 2), 0) ** 2 + roundness * (l > 0) + 1e-9
    return np.linalg.solve(weighted @ weighted.T + np.diag(penalty), weighted @ (roots * radii_um)).astype(np.float32)


def _radii(coefficients: Volume) -> Volume:
    return np.asarray(coefficients @ harmonics()[: len(coefficients)])


def find_surface(gray: Grid, solid: Grid, body: Body, step_um: float, widefield: bool) -> Surface:
    """From the solid's outline, closing in on the edge. A smooth fit bridges the gaps in a wall.

    Widefield optics show no smooth wall that lies flat, so there the top and the bottom are inferred from the sides.
    """
    seen = np.clip((0.65 - np.abs(directions()[:, 0])) / 0.2, 0 if widefield else 1, 1).astype(np.float32)
    stiffness, roundness = ((1e-3, 3e-5, 1e-5), 0.004) if widefield else ((1e-5, 2e-6, 1e-6), 0.0)
    coefficients = _fitted(_outer_radii(solid, body), seen, 6, stiffness[0], roundness)
    for reach, stiff in zip((6.3, 4.0), stiffness[1:], strict=True):
        edge_um, trust = _edge(gray, body, _radii(coefficients), step_um, reach)
        coefficients = _fitted(edge_um, seen * trust, SURFACE_DEGREE, stiff, roundness)
    smooth_um = np.maximum(_radii(coefficients), step_um)
    return Surface(body.centre_um, coefficients, smooth_um, smooth_um + (edge_um - smooth_um) * seen * trust, seen)
