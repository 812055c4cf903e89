"""From light to gray values: shot noise, read noise, an offset and saturation."""

from dataclasses import dataclass
from functools import cache

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import special

from pollenmon.drivers.mock.specimen.chance import Floats
from pollenmon.stack import Modality

SATURATION = 4095
OFFSET = 100


@dataclass(frozen=True)
class Detector:
    photons: float
    """From a voxel of pollen wall at a brightness of one."""
    gain: float
    """Gray values for each photon."""
    read_noise: float
    """In gray values."""
    background: float
    """The mounting medium's fluorescence, where the wall's is one."""


DETECTORS: dict[Modality, Detector] = {
    "confocal": Detector(photons=180, gain=6, read_noise=4, background=0.01),
    "widefield": Detector(photons=1800, gain=0.45, read_noise=2, background=0.03),
}


@cache
def _normal_quantiles() -> Floats:
    return np.asarray(special.ndtri((np.arange(2**16) + 0.5) / 2**16), np.float32)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _count(
    light: Floats, out: NDArray[np.uint16], photons: float, gain: float, read_noise: float, seed: int, normal: Floats
) -> None:
    for i in range(len(light)):
        bits = np.uint64(seed) + np.uint64(i) * np.uint64(0x9E3779B97F4A7C15)  # SplitMix64
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        shot, read = normal[bits >> np.uint64(48)], normal[(bits >> np.uint64(32)) & np.uint64(0xFFFF)]
        mean = light[i] * np.float32(photons)
        # The Cornish–Fisher expansion of Poisson's law, which is many times quicker than drawing from it.
        skew = (shot * shot - np.float32(1)) * np.float32(1 / 6) * min(mean, np.float32(1))
        caught = max(mean + np.sqrt(mean) * shot + skew, np.float32(0))
        gray = caught * np.float32(gain) + read * np.float32(read_noise) + np.float32(OFFSET + 0.5)
        out[i] = np.int32(min(max(gray, np.float32(0)), np.float32(SATURATION)))


def detect(light: Floats, detector: Detector, brightness: float, rng: np.random.Generator) -> NDArray[np.uint16]:
    out = np.empty(light.shape, np.uint16)
    response = (float(detector.photons * brightness), float(detector.gain), float(detector.read_noise))
    _count(light.reshape(-1), out.reshape(-1), *response, int(rng.integers(2**62)), _normal_quantiles())
    return out
