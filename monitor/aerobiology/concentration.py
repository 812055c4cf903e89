"""From a count to grains per cubic metre, with the 95 % interval of the counting error."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pollenmon.errors import InputError

Floats = NDArray[np.float64]
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    lower: float
    upper: float


def analysed_volume_m3(
    air_volume_m3: float, analysed_area_mm2: float, deposit_area_mm2: float, collection_efficiency: float = 1.0
) -> float:
    """The air whose grains lie in the analysed part of the deposit."""
    return air_volume_m3 * analysed_area_mm2 / deposit_area_mm2 * collection_efficiency


def _gamma_quantile(probability: float, mean: Floats, variance: Floats) -> Floats:
    from scipy.special import gammaincinv

    # The quantile is the costly step, and a series holds few different counts.
    shapes, places = np.unique(np.round(mean**2 / variance, 9), return_inverse=True)
    quantile: Floats = gammaincinv(shapes, probability)[places].reshape(mean.shape) * variance / mean
    return quantile


def gamma_interval(value: ArrayLike, variance: ArrayLike, largest_weight: ArrayLike) -> tuple[Floats, Floats]:
    """The 95 % bounds of a weighted sum of Poisson counts (Fay and Feuer 1997). NaN gives NaN.

    With weights w and counts n, `value` is the sum of w·n and `variance` that of w²·n.
    Where all weights are equal, this is Garwood's exact interval.
    """
    y, v, w = (np.asarray(term, dtype=np.float64) for term in (value, variance, largest_weight))
    with np.errstate(divide="ignore", invalid="ignore"):
        lower = np.where(v == 0, 0.0, _gamma_quantile(_TAIL, y, v))
        return lower, _gamma_quantile(1 - _TAIL, y + w, v + w**2)


def concentration_per_m3(count: int, analysed_volume_m3: float) -> Estimate:
    """Grains per cubic metre, with Garwood's exact 95 % Poisson interval."""
    if not analysed_volume_m3 > 0:
        raise InputError("a concentration needs an analysed volume above zero")
    weight = 1 / analysed_volume_m3
    lower, upper = gamma_interval(count * weight, count * weight**2, weight)
    return Estimate(count * weight, float(lower), float(upper))
