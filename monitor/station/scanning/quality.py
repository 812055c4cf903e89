"""Checks on one field. Darkness and blur reject it; saturation and overload come of what it holds, and only flag it."""

from dataclasses import dataclass

import numpy as np

from pollenmon.drivers.limits import Point
from pollenmon.monitor.station.scanning.calibration import Calibration
from pollenmon.stack import Stack

SATURATED = "saturated"
LIGHT_RANGE = (0.75, 1.33)
MIN_CONTRAST = 0.7
MAX_CLIPPED = 0.02
"""Of a region's outline. A few clipped pixels change no verdict."""
BLINDED = 0.25
"""A survey with this share of clipped pixels hides what lies in it."""


@dataclass(frozen=True)
class Steadiness:
    """A reference spot now, over the same spot at the calibration."""

    light: float
    contrast: float

    @property
    def holds(self) -> bool:
        return LIGHT_RANGE[0] <= self.light <= LIGHT_RANGE[1] and self.contrast >= MIN_CONTRAST


def steadiness(calibration: Calibration, point: Point) -> Steadiness:
    """Measured after every field, so that each field that counts lies between two good looks at a spot."""
    spot = calibration.nearest_spot(point)
    now = calibration.reader.look_again(spot)
    return Steadiness(now.light / spot.look.light, now.contrast / spot.look.contrast)


def is_dark(picture: Stack, exposure_ms: float, calibration: Calibration) -> bool:
    """Whether the substrate's own glow is missing: the light failed, if only between two looks at a spot.

    A widefield microscope sees the glow in every plane, a confocal one only near the substrate.
    """
    if not calibration.glow_per_ms:
        return False
    means = picture.voxels.mean(axis=(1, 2), dtype=np.float64)
    light = (means.max() if picture.modality == "confocal" else means.min()) - calibration.reader.dark_level
    return bool(light < 0.25 * calibration.glow_per_ms * exposure_ms)


def clipped_share(picture: Stack) -> float:
    """Of the pixels, seen from above."""
    return float(np.mean(picture.voxels.max(axis=0) >= (picture.saturation or np.inf)))
