"""The finest texture of a wall, read along horizontal rings: there the microscope resolves best, in any pose."""

from functools import cache

import numpy as np
from scipy import fft

from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume
from pollenmon.monitor.recognition.features.volume.rays import along_rays
from pollenmon.monitor.recognition.features.volume.sphere import harmonics_at
from pollenmon.monitor.recognition.features.volume.surface import SURFACE_DEGREE, Surface

_POINTS = 192
_POLAR = np.radians(np.arange(15, 170, 10))
_ZONES = np.eye(3, dtype=np.float32)[[0, 0, 0, 1, 1, 2, 2, 2, 2, 2, 2, 1, 1, 0, 0, 0]]
"""Each ring is on a cap, on a shoulder or in the belt."""
_HEIGHTS = np.array([1, -0.5, -2, -3.5, -9], np.float32)[:, None]
"""Above the smooth surface, in steps: four in the wall, and one in the content."""
_WAVELENGTHS = np.array([2.3, 3.2, 4.5, 6.4, 9, 13], np.float32)[:, None, None]
"""In steps."""


@cache
def _rings() -> tuple[Volume, Volume]:
    polar, turn = np.meshgrid(_POLAR, np.arange(_POINTS) * 2 * np.pi / _POINTS, indexing="ij")
    points = np.stack([np.cos(polar), np.sin(polar) * np.sin(turn), np.sin(polar) * np.cos(turn)], axis=2)
    flat = points.reshape(-1, 3).astype(np.float32)
    return flat, harmonics_at(flat, SURFACE_DEGREE)


def _filters(lengths: Volume) -> Volume:
    """(wavelengths, rings, frequencies) for rings of these lengths in steps. Up to three waves a ring are shape."""
    waves = np.arange(_POINTS // 2 + 1, dtype=np.float32)
    detuning = np.log((waves + 1e-3) / lengths[:, None] * _WAVELENGTHS) / 0.22
    return np.asarray(np.exp(-0.5 * np.minimum(detuning**2, 30)) * (waves > 3))


def ornament_features(signal: Grid, surface: Surface, step_um: float, wall: float) -> list[Volume]:
    """The contrast at each height, wavelength and zone, and its skewness. `signal` is at its recorded resolution."""
    points, basis = _rings()
    radii_um = np.maximum(surface.coefficients @ basis, step_um)
    rings = along_rays(signal, surface.centre_um, points, radii_um + _HEIGHTS * step_um).reshape(5, -1, _POINTS)
    rings /= np.maximum(rings[1:4].mean(axis=(0, 2)), 0)[:, None] + 0.05 * wall
    rings[4] /= np.maximum(rings[4].mean(axis=1, keepdims=True), 0) + 0.1
    lengths = 2 * np.pi * radii_um.reshape(-1, _POINTS).mean(axis=1) * np.sin(_POLAR) / step_um
    spectra, filters = fft.rfft(rings), _filters(lengths.astype(np.float32))
    # The mean root, so that the few strong edges of a pore or a tear count little.
    contrast = np.sqrt(np.abs(fft.irfft(spectra[:, None] * filters))).mean(axis=3) ** 2
    fine = fft.irfft(spectra * filters.sum(axis=0))
    skewness = (np.vecdot(fine * fine, fine) @ _ZONES) / (np.vecdot(fine, fine) @ _ZONES + 1e-7) ** 1.5
    return [np.log(contrast @ _ZONES + 1e-3), np.arcsinh(2 * _POINTS**0.5 * skewness)]
