"""Features of a closed outline, given as a radius for each of evenly spaced directions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

_BANDS = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 17, 24])
_BISPECTRUM = np.array([(2, 2), (2, 3), (3, 3), (3, 6), (4, 4), (4, 8), (5, 5), (2, 4), (3, 9)]).T
_SMOOTHING_RAD = np.array([0.06, 0.11, 0.2, 0.34])


def band_power(values: NDArray[Any]) -> Values:
    """The power in each band of angular frequency, along the last axis."""
    power = np.abs(np.fft.rfft(values) / values.shape[-1]) ** 2
    return np.add.reduceat(power, _BANDS, axis=-1)


def order_statistics(values: NDArray[Any], shares: tuple[float, ...]) -> Values:
    """Quantiles along the last axis without interpolation, which is several times quicker on short rows."""
    ranks = np.round(np.array(shares) * (values.shape[-1] - 1)).astype(int)
    return np.sort(values)[..., ranks].ravel()


def form_features(radii: Values) -> Values:
    """How far the outline is from a circle: its spectrum, its extremes and its widths."""
    relative = radii / radii.mean()
    bend = np.roll(relative, 2) - 2 * relative + np.roll(relative, -2)
    widths = relative + np.roll(relative, len(radii) // 2)
    power = band_power(relative)
    return np.concatenate(
        [
            np.log(power + 2e-6),
            np.sqrt(power),
            order_statistics(relative, (0, 0.125, 0.5, 0.875, 1)),
            order_statistics(bend, (0, 0.06, 0.25, 0.75, 0.94, 1)),
            order_statistics(widths, (0, 1)),
        ]
    )


def curvature_features(radii: Values) -> Values:
    """The spread of the curvature at four scales, and how often it repeats on the way round."""
    count = len(radii)
    frequency = np.fft.fftfreq(count, 1 / count)
    spectrum = np.fft.fft(radii / radii.mean() * np.exp(2j * np.pi * np.arange(count) / count))
    smoothed = spectrum * np.exp(-0.5 * (frequency * _SMOOTHING_RAD[:, None]) ** 2)
    tangent, turn = np.fft.ifft(smoothed * 1j * frequency), np.fft.ifft(-smoothed * frequency**2)
    curvature = np.arcsinh((tangent.conj() * turn).imag / (np.abs(tangent) ** 3 + 1e-9))
    return np.concatenate(
        [
            order_statistics(curvature, (0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)),
            np.log(curvature.std(axis=1) + 0.02),
            np.sqrt(np.abs(np.fft.rfft(curvature[1])[2:9]) / count),
        ]
    )


def corner_features(radii: Values) -> Values:
    """The real bispectrum, which tells pointed corners from blunt ones where the power cannot."""
    spectrum = np.fft.rfft(radii / radii.sum())
    first, second = _BISPECTRUM
    return np.asarray(np.cbrt((spectrum[first] * spectrum[second] * spectrum[first + second].conj()).real))
