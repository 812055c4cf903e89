"""Software autofocus, and the plane of a tilted slide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pollenmon.drivers.limits import Point
from pollenmon.drivers.microscope import ZRange


def sharpness(planes: NDArray[Any]) -> NDArray[np.float64]:
    """The variance of each plane. Blur evens out a widefield picture and darkens a confocal one, so both lower it."""
    return np.asarray(planes.var(axis=(1, 2)), dtype=np.float64)


def has_peak(curve: NDArray[np.float64]) -> bool:
    """Whether it falls to half on both sides of its maximum, which neither noise nor a slope does."""
    best = int(curve.argmax())
    return bool(max(curve[: best + 1].min(), curve[best:].min()) < curve[best] / 2)


def peak_um(curve: NDArray[np.float64], z_range: ZRange) -> float:
    """Between the planes, by a parabola through the highest and its neighbours."""
    best = int(curve.argmax())
    shift = 0.0
    if 0 < best < len(curve) - 1:
        below, top, above = curve[best - 1 : best + 2]
        shift = (above - below) / (2 * (2 * top - below - above))
    return float(z_range.first_um + (best + shift) * z_range.step_um)


@dataclass(frozen=True)
class FocusMap:
    centre: Point
    z_um: float
    slope: tuple[float, float]

    @classmethod
    def fit(cls, points: Sequence[Point], z_um: Sequence[float]) -> Self:
        """The least-squares plane. It is level in any direction that the points hardly span."""
        centre, mean_um = np.mean(points, axis=0), float(np.mean(z_um))
        slope = np.linalg.lstsq(np.array(points) - centre, np.array(z_um) - mean_um, rcond=0.01)[0]
        return cls((float(centre[0]), float(centre[1])), mean_um, (float(slope[0]), float(slope[1])))

    def at(self, point: Point) -> float:
        return self.z_um + self.slope[0] * (point[0] - self.centre[0]) + self.slope[1] * (point[1] - self.centre[1])
