"""Wiener deconvolution of widefield stacks, with a point spread function from the optics or from a measured bead."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, special

from pollenmon.errors import InputError
from pollenmon.stack import Optics, Stack, Vector

DEFAULT_OPTICS = Optics(numerical_aperture=0.8, refractive_index=1.4, emission_nm=530.0)

# Noise over signal, in µm² like the squared transfer function. Specimens have less power at fine scales, so it rises.
_NOISE_AT_ZERO = 0.1
_NOISE_PER_SQUARED_FREQUENCY = 1.0


def deconvolve(stack: Stack, psf: Stack | None = None) -> Stack:
    """The stack without its haze, with its background at zero."""
    voxels = stack.voxels.astype(np.float32)
    voxels -= np.percentile(voxels[:, ::3, ::3], 5)
    restored = wiener(voxels, stack.spacing_um, stack.optics, psf)
    return replace(stack, voxels=restored, saturation=None)


def wiener(
    volume: NDArray[Any], spacing_um: Vector, optics: Optics | None = None, psf: Stack | None = None
) -> NDArray[np.float32]:
    """Restore a volume whose background is zero. A measured `psf` goes before `optics`. Negative values are clipped."""
    padded = _made_periodic(volume)
    source = psf or optics or DEFAULT_OPTICS
    spectrum = fft.rfftn(padded)
    spectrum *= _wiener_filter(padded.shape, spacing_um, source)
    planes, rows, columns = volume.shape
    restored: NDArray[np.float32] = fft.irfftn(spectrum, padded.shape, overwrite_x=True)[:planes, :rows, :columns]
    return np.maximum(restored, np.float32(0))


def defocused_transfer(frequency_per_um: NDArray[Any], defocus_um: NDArray[Any], optics: Optics) -> NDArray[Any]:
    """The 2D transfer function of a plane out of focus, in Stokseth's approximation."""
    if not 0 < optics.numerical_aperture < optics.refractive_index:
        raise InputError(
            f"a numerical aperture of {optics.numerical_aperture} is impossible "
            f"at a refractive index of {optics.refractive_index}"
        )
    sine = optics.numerical_aperture / optics.refractive_index
    share = np.minimum(frequency_per_um * optics.emission_nm / (2000 * optics.numerical_aperture), 1)
    in_focus = 2 / np.pi * (np.arccos(share) - share * np.sqrt(1 - share**2))
    blur_radius_um = np.abs(defocus_um) * 2 * (1 - np.sqrt(1 - sine**2)) / sine
    phase = np.maximum(2 * np.pi * frequency_per_um * blur_radius_um * (1 - share), 1e-6)
    return np.asarray(in_focus * 2 * special.j1(phase) / phase)


def _made_periodic(volume: NDArray[Any]) -> NDArray[np.float32]:
    """Haze reaches a stack's faces, so each face is blended into the opposite one rather than into zeros."""
    # Few distinct shapes, so that most crops find their filter in the cache.
    shape = [fft.next_fast_len(-(-(length + 6) // 16) * 16, real=True) for length in volume.shape]
    padded = np.zeros(shape, np.float32)
    padded[tuple(slice(length) for length in volume.shape)] = volume
    for axis, length in enumerate(volume.shape):
        view = np.moveaxis(padded, axis, 0)
        weight = np.linspace(0, 1, len(view) - length + 2, dtype=np.float32)[1:-1, None, None]
        view[length:] = view[length - 1] + weight * (view[0] - view[length - 1])
    return padded


@lru_cache(maxsize=24)
def _wiener_filter(shape: tuple[int, int, int], spacing_um: Vector, source: Optics | Stack) -> NDArray[Any]:
    along_z = fft.fftfreq(shape[0], spacing_um[0]).astype(np.float32)[:, None, None]
    lateral = np.hypot(fft.fftfreq(shape[1], spacing_um[1])[:, None], fft.rfftfreq(shape[2], spacing_um[2]))
    transfer: NDArray[Any]
    if isinstance(source, Stack):
        transfer = _measured_transfer(shape, spacing_um, source)
    else:
        transfer = _computed_transfer(shape[0], spacing_um[0], lateral, source)
    noise = _NOISE_AT_ZERO + _NOISE_PER_SQUARED_FREQUENCY * (along_z**2 + lateral.astype(np.float32) ** 2)
    return np.asarray(np.conj(transfer) / (np.abs(transfer) ** 2 + noise))


def _computed_transfer(planes: int, step_um: float, lateral: NDArray[Any], optics: Optics) -> NDArray[np.float32]:
    """It depends on the lateral frequency's size alone, so it is worked out along one radius."""
    radii = np.linspace(0, lateral.max(), 4 * len(lateral))
    defocus_um = fft.fftfreq(planes, 1 / (planes * step_um))[:, None]
    table = fft.fft(defocused_transfer(radii, defocus_um, optics), axis=0).real * step_um
    return np.asarray(table.astype(np.float32)[:, np.rint(lateral / radii[1]).astype(np.intp)])


def _measured_transfer(shape: tuple[int, int, int], spacing_um: Vector, psf: Stack) -> NDArray[np.complex64]:
    """The bead's light is moved onto the volume's grid, with its brightest point at the origin."""
    if not psf.is_volume:
        raise InputError("a point spread function must be a stack through a bead, not one plane")
    light = psf.voxels.astype(np.float32)
    light -= np.median(light[:, [0, -1]][:, :, [0, -1]])
    centre = np.unravel_index(np.argmax(ndimage.gaussian_filter(light, 1)), light.shape)
    if light[centre[0]].sum() <= 0:
        raise InputError("the point spread function's stack shows no bead")
    for axis, (length, step_um, own_um) in enumerate(zip(shape, spacing_um, psf.spacing_um, strict=True)):
        wanted_um = fft.fftfreq(length, 1 / (length * step_um))
        held_um = (np.arange(light.shape[axis]) - centre[axis]) * own_um
        weights = np.maximum(1 - np.abs(wanted_um[:, None] - held_um) / max(step_um, own_um), 0)
        light = np.moveaxis(np.tensordot(weights.astype(np.float32), light, (1, axis)), 0, axis)
    return np.asarray(fft.rfftn(light * (spacing_um[0] / light[0].sum())), np.complex64)
