"""What an objective makes of a particle's fluorescence."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft, ndimage, special

from pollenmon.drivers.mock.specimen.chance import Floats
from pollenmon.stack import Modality, Optics

OBJECTIVE = Optics(numerical_aperture=1.0, refractive_index=1.515, emission_nm=540.0)
_NEAR_UM = 5.0
_FAR_UM = 40.0
_HAZE_STEP_UM = 1.6
COLUMN_UM = 8.0
"""In widefield a column of wall this deep gives the light that the wall gives in a confocal plane."""


@dataclass(frozen=True, eq=False)
class Glow:
    """Light on cubic voxels around a particle's centre, with the far out-of-focus part on a coarser grid."""

    sharp: Floats
    haze: Floats | None = None

    @property
    def nbytes(self) -> int:
        return self.sharp.nbytes + (0 if self.haze is None else self.haze.nbytes)


def band_efficiency(excitation_nm: tuple[float, float], emission_above_nm: float) -> float:
    """The signal through a filter set, where 450–490 nm and an emission above 510 nm give one."""
    excited = np.exp(-(((np.mean(excitation_nm) - 470) / 40) ** 2))
    return float(excited * special.ndtr((545 - emission_above_nm) / 30) / special.ndtr(35 / 30))


def haze_factor(step_um: float) -> int:
    return max(round(_HAZE_STEP_UM / step_um), 1)


def image(fluorescence: Floats, step_um: float, modality: Modality, optics: Optics) -> Glow:
    if modality == "confocal":
        return Glow(ndimage.gaussian_filter(fluorescence, _confocal_sigmas_um(optics) / step_um, truncate=3))
    factor = haze_factor(step_um)
    return Glow(
        _convolve(fluorescence, _widefield_psf(optics, step_um, far=False)),
        _convolve(_bin_about_centre(fluorescence, factor), _widefield_psf(optics, step_um * factor, far=True)),
    )


def _confocal_sigmas_um(optics: Optics) -> Floats:
    """The usual widths at half maximum for a pinhole of about one Airy unit, widened by a half for aberrations."""
    wavelength_um, index, aperture = optics.emission_nm / 1000, optics.refractive_index, optics.numerical_aperture
    axial_um = 0.88 * wavelength_um / (index - np.sqrt(index**2 - aperture**2))
    return np.asarray(np.array([axial_um, *[1.5 * 0.51 * wavelength_um / aperture] * 2]) / 2.355)


def _debye_intensity(optics: Optics, defocus_um: Floats, radius_um: Floats) -> Floats:
    """The scalar Debye integral for each defocus and radius, with a total of one in every plane."""
    wavenumber = 2000 * np.pi * optics.refractive_index / optics.emission_nm
    nodes = int(wavenumber * radius_um[-1]) + 32
    angle = (np.arange(nodes) + 0.5) / nodes * np.arcsin(optics.numerical_aperture / optics.refractive_index)
    pupil = np.sqrt(np.cos(angle)) * np.sin(angle) * np.exp(1j * wavenumber * np.outer(defocus_um, np.cos(angle)))
    intensity = np.abs(pupil @ special.j0(wavenumber * np.outer(np.sin(angle), radius_um))) ** 2
    return np.asarray(intensity / np.trapezoid(2 * np.pi * radius_um * intensity, radius_um)[:, None])


@lru_cache(maxsize=8)
def _widefield_psf(optics: Optics, step_um: float, far: bool) -> Floats:
    """The near or the far part of the double cone, averaged over each pixel. The two add up to the whole."""
    depth_um, fine = _FAR_UM if far else _NEAR_UM, 5
    slope = np.tan(np.arcsin(optics.numerical_aperture / optics.refractive_index))
    planes, pixels = int(depth_um / step_um), int(np.ceil(min(0.9 * slope, 1.2) * depth_um / step_um))
    defocus_um = np.arange(planes + 1) * step_um
    radius_um = np.arange(0, 1.5 * (pixels + 1) * step_um, 0.06)
    across_um = (np.arange((2 * pixels + 1) * fine) - (pixels * fine + fine // 2)) * step_um / fine
    grid_um = np.hypot(across_um[:, None], across_um)
    psf = np.stack([np.interp(grid_um, radius_um, plane) for plane in _debye_intensity(optics, defocus_um, radius_um)])
    psf = psf.reshape(planes + 1, -1, fine, 2 * pixels + 1, fine).sum((2, 4))
    near = np.clip(2 - 2 * defocus_um / _NEAR_UM, 0, 1)
    weight = (1 - near) * np.clip(3 - 3 * defocus_um / _FAR_UM, 0, 1) if far else near
    psf *= (weight * step_um / COLUMN_UM / psf.sum((1, 2)))[:, None, None]
    return np.concatenate([psf[:0:-1], psf]).astype(np.float32)


def _bin_about_centre(volume: Floats, factor: int) -> Floats:
    padded = np.pad(volume, [(factor + -(side // 2) % factor,) * 2 for side in volume.shape])
    for axis in range(3):
        padded = ndimage.uniform_filter1d(padded, factor, axis)[(slice(None),) * axis + (slice(None, None, factor),)]
    return padded


def _convolve(volume: Floats, psf: Floats) -> Floats:
    shape = [a + b - 1 for a, b in zip(volume.shape, psf.shape, strict=True)]
    padded = [fft.next_fast_len(side, real=True) for side in shape]
    spectrum = fft.rfftn(volume, padded)
    spectrum *= fft.rfftn(psf, padded)
    return np.ascontiguousarray(np.maximum(fft.irfftn(spectrum, padded)[: shape[0], : shape[1], : shape[2]], 0))
