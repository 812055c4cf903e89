"""Looking at a reference spot. It is the same on every slide, so it tells a blind instrument from clean air."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.drivers.limits import Point
from pollenmon.drivers.microscope import MicroscopeInfo, Window, ZRange
from pollenmon.monitor.station.scanning.faults import ScanFault
from pollenmon.monitor.station.scanning.focus import has_peak, peak_um, sharpness
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope

SPOT_PIXELS = 32
_COARSE_STEP_UM, _FINE_STEP_UM = 2.0, 0.5


@dataclass(frozen=True)
class Look:
    """What a few planes about a spot's focus show, above dark."""

    light: float
    contrast: float


@dataclass(frozen=True)
class Spot:
    point: Point
    z_um: float
    level: float
    """In focus, as `MicroscopeInfo.reference_level` is defined."""
    look: Look


def middle_window(info: MicroscopeInfo) -> Window:
    height, width = (min(SPOT_PIXELS, side) for side in info.frame_shape)
    return Window((info.frame_shape[0] - height) // 2, (info.frame_shape[1] - width) // 2, height, width)


class SpotReader:
    """Always exposes as for a sound lamp, so that its readings can be compared over a season."""

    def __init__(self, microscope: GuardedMicroscope) -> None:
        self._microscope, self._info = microscope, microscope.info
        self._window = middle_window(self._info)
        self._dark = microscope.dark(self._window, self._info.exposure_ms).voxels.astype(np.float32)
        self.dark_level = float(self._dark.mean())
        self.least_light = max(5 * float(self._dark.std()) * (2 / self._dark.size) ** 0.5, 0.05)
        """The faintest mean that is surely not noise."""

    def light_at(self, point: Point, z_um: float) -> float:
        self._microscope.move_to(point)
        return float(self._microscope.snap(z_um, self._window, self._info.exposure_ms).voxels.mean()) - self.dark_level

    def find(self, point: Point, search_um: float) -> Spot:
        """Sweep the whole range each time: a narrow search can settle on a side lobe of the texture."""
        self._microscope.move_to(point)
        coarse = self._search_range(search_um)
        planes = self._planes(coarse)
        curve = sharpness(planes)
        if not has_peak(curve):
            raise self._why_no_focus(planes, coarse)
        fine = ZRange(peak_um(curve, coarse) - 3 * _FINE_STEP_UM, _FINE_STEP_UM, 7)
        planes = self._planes(fine)
        curve = sharpness(planes)
        self._refuse_clipped(planes[curve.argmax()])
        z_um = peak_um(curve, fine)
        return Spot(point, z_um, float(planes[curve.argmax()].mean()) / self._info.saturation, self._look(z_um))

    def look_again(self, spot: Spot) -> Look:
        self._microscope.move_to(spot.point)
        return self._look(spot.z_um)

    def _look(self, z_um: float) -> Look:
        """Five planes, so that a drift too small to matter does not dim a confocal's thin section."""
        planes = self._planes(ZRange(z_um - 2, 1.0, 5))
        return Look(float(planes.mean()), float(sharpness(planes).mean() ** 0.5))

    def _planes(self, z_range: ZRange) -> NDArray[Any]:
        return np.asarray(self._microscope.stack(z_range, self._window, self._info.exposure_ms).voxels - self._dark)

    def _search_range(self, search_um: float) -> ZRange:
        (lowest, highest), expected = self._info.limits.z_um, self._info.layout.focus_um
        self._info.limits.check_focus(expected)
        first, last = max(expected - search_um, lowest), min(expected + search_um, highest)
        return ZRange(first, _COARSE_STEP_UM, int((last - first) / _COARSE_STEP_UM) + 1)

    def _refuse_clipped(self, plane: NDArray[Any]) -> None:
        if np.mean(plane + self._dark >= self._info.saturation) > 0.1:
            raise ScanFault("reference_too_bright", "the reference spot saturates the detector")

    def _why_no_focus(self, planes: NDArray[Any], searched: ZRange) -> ScanFault:
        light = planes.mean(axis=(1, 2))
        self._refuse_clipped(planes[light.argmax()])
        if light.max() < self.least_light:
            return ScanFault("lamp_dead", "no light comes from the reference spots", {"lamp": 0.0})
        span = f"{searched.first_um:.0f} and {searched.last_um:.0f} µm"
        return ScanFault("focus_lost", f"the reference spots are sharp nowhere between {span}", {"focus": 0.0})
