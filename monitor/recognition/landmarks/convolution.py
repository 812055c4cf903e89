"""Convolution with the Gaussian-windowed Bessel kernel of equation 8, between any two rectangular grids.

The kernel is even and holds only low frequencies, so a short series of cosines and sines along each axis makes the
convolution a product. Three small matrices then do the work of an FFT, and resample on the way.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Axes = Sequence[NDArray[Any]]
"""The positions of a grid's planes, rows and columns."""

REACH = 4.5
"""In units of its scale, how far the kernel reaches in space, and in frequency beyond its own."""


def kernel_spectrum(radial: Floats, frequency: float) -> Floats:
    """The Fourier transform of j0(k r) exp(-r²/2), up to a constant factor. At k = 0 it is a Gaussian."""
    twice = np.maximum(2 * frequency * radial, np.float32(1e-12))
    return np.asarray(np.exp(-0.5 * (radial - frequency) ** 2) * -np.expm1(-twice) / twice)


def _cubic(offsets: NDArray[np.float64]) -> NDArray[np.float64]:
    """Keys' interpolation kernel."""
    d = np.abs(offsets)
    return np.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((-0.5 * d + 2.5) * d - 4) * d + 2)


def _series(positions: NDArray[Any], waves: NDArray[np.float64]) -> NDArray[np.float64]:
    """A row for each position: the constant, the cosines, then the sines."""
    phases = np.where(np.arange(len(waves)) > len(waves) // 2, np.pi / 2, 0)
    return np.asarray(np.cos(np.outer(positions, waves) - phases))


def transform(values: Floats, matrices: Sequence[Floats]) -> Floats:
    """Multiply by one matrix along each axis."""
    along_z, along_y, along_x = matrices
    planes = along_y @ (values.reshape(-1, values.shape[2]) @ along_x.T).reshape(*values.shape[:2], -1)
    return (along_z @ planes.reshape(len(planes), -1)).reshape(-1, *planes.shape[1:])


class Convolution:
    """Takes values on the grid `source` to their convolution on the grid `target`; the rest of space is zero.

    Lengths are in working voxels. `steps` is the source's spacing along each axis.
    """

    def __init__(self, source: Axes, steps: Sequence[float], target: Axes, scale: float, highest: float) -> None:
        self._analysis, self._synthesis, self._waves, squares = [], [], [], []
        for inputs, step, outputs in zip(source, steps, target, strict=True):
            span = max(inputs.max() - outputs.min(), outputs.max() - inputs.min())
            period = span + REACH * scale + 2 * step
            count = int(min((highest + REACH) / scale, np.pi) * period / (2 * np.pi))
            waves = 2 * np.pi / period * np.concatenate([np.arange(count + 1), np.arange(1, count + 1)])
            weights = np.where(waves > 0, 2, 1) * step / period * self._interpolation(waves, step)
            self._analysis.append((weights * _series(inputs, waves)).T.astype("f4", order="C"))
            self._synthesis.append(_series(outputs, waves).astype("f4"))
            self._waves.append(waves)
            squares.append(((waves[: count + 1] * scale) ** 2).astype("f4"))
        self._radial = np.sqrt(squares[0][:, None, None] + squares[1][:, None] + squares[2])
        self._reached = np.array([(axis[0] - REACH * scale, axis[-1] + REACH * scale) for axis in source]).T
        self._spectra: dict[float, Floats] = {}

    @staticmethod
    def _interpolation(waves: NDArray[np.float64], step: float) -> NDArray[np.float64]:
        """What filling in between coarse planes does to each frequency: nothing, where they are fine enough."""
        parts = int(np.ceil(step / 1.2))
        offsets = np.arange(-2 * parts, 2 * parts + 1) / parts
        return np.asarray(np.cos(np.outer(waves, offsets * step)) @ _cubic(offsets) / parts)

    def analyse(self, values: Floats) -> Floats:
        return transform(values, self._analysis)

    def kernel(self, frequency: float) -> Floats:
        """What the result of `analyse` is multiplied by."""
        if frequency not in self._spectra:
            # Far from its band the kernel would reach denormal numbers, which are slow.
            spectrum = kernel_spectrum(np.minimum(self._radial, frequency + 7), frequency)
            for axis in (2, 1, 0):  # The sines take the cosines' values.
                spectrum = np.concatenate([spectrum, np.delete(spectrum, 0, axis)], axis)
            self._spectra[frequency] = spectrum
        return self._spectra[frequency]

    def synthesise(self, spectrum: Floats) -> Floats:
        return transform(spectrum, self._synthesis)

    def sampler(self, points: NDArray[np.float64]) -> Callable[[Floats], Floats]:
        """Like `synthesise`, but for single points among the target's."""
        reached = np.all((self._reached[0] <= points) & (points <= self._reached[1]), axis=1)
        z, y, x = (_series(at, waves).astype("f4") for at, waves in zip(points[reached].T, self._waves, strict=True))

        def sample(spectrum: Floats) -> Floats:
            values = np.zeros(len(points), np.float32)
            values[reached] = (y[:, None] @ np.tensordot(z, spectrum, 1) @ x[..., None]).ravel()
            return values

        return sample
