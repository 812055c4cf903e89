"""Focus map and exposure for one slide, from its reference spots."""

import math
import statistics
from dataclasses import dataclass

from pollenmon.drivers.limits import Point
from pollenmon.drivers.microscope import MicroscopeInfo
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.faults import ScanFault, warning
from pollenmon.monitor.station.scanning.focus import FocusMap
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.monitor.station.scanning.spots import Spot, SpotReader
from pollenmon.monitor.station.status import Condition, Status

Z_MARGIN_UM = 4.0
"""Below and above a particle. It takes up what the focus map misses, and the drift that a field's check lets pass."""
DIMMING_LAMP, MISCALIBRATED_LAMP = 0.7, 2.0


@dataclass(frozen=True)
class Calibration:
    reader: SpotReader
    spots: tuple[Spot, ...]
    focus: FocusMap
    lamp: float
    """1 for a sound lamp."""
    exposure_ms: float
    glow_per_ms: float
    """The bare substrate's light above dark; 0 where it is too faint to tell."""
    status: Status

    def nearest_spot(self, point: Point) -> Spot:
        return min(self.spots, key=lambda spot: math.dist(spot.point, point))


def calibrate(microscope: GuardedMicroscope, settings: ScanSettings) -> Calibration:
    """Raises a `ScanFault` unless lamp and focus are fit to measure with."""
    info, reader = microscope.info, SpotReader(microscope)
    spots = _find_spots(reader, info, settings)
    lamp = statistics.median(spot.level for spot in spots) / info.reference_level
    if lamp < settings.min_lamp:
        raise ScanFault("lamp_too_dim", _lamp_message(lamp, info), {"lamp": lamp})
    focus = _focus_map(spots)
    corners = _deposit_corners(info)
    # Checked for the whole deposit now, so that no field fails later for holding a tall grain.
    for corner in corners:
        info.limits.check_stage(*corner)
        info.limits.check_focus(focus.at(corner) - Z_MARGIN_UM, focus.at(corner) + settings.max_height_um)
    # Particles only add light, so the darkest of a few places is the substrate.
    glow = min(reader.light_at(corner, focus.at(corner) + settings.survey_height_um) for corner in corners)
    glow_per_ms = glow / info.exposure_ms if glow > 2 * reader.least_light else 0.0
    exposure_ms = info.exposure_ms / min(lamp, 1.0)
    offset_um = max((spot.z_um - info.layout.focus_um for spot in spots), key=abs)
    readings = {"lamp": lamp, "focus": 1.0, "focus_offset_um": offset_um, "exposure_ms": exposure_ms}
    status = Status(_warnings(lamp, offset_um, info, settings), readings)
    return Calibration(reader, spots, focus, lamp, exposure_ms, glow_per_ms, status)


def _find_spots(reader: SpotReader, info: MicroscopeInfo, settings: ScanSettings) -> tuple[Spot, ...]:
    """Three fix a plane, so a fourth may be scratched or dirty."""
    points = info.layout.spots_um
    spots: list[Spot] = []
    spare = max(len(points) - 3, 0)
    for point in points:
        try:
            spots.append(reader.find(point, settings.focus_search_um))
        except ScanFault:
            if (spare := spare - 1) < 0:
                raise
    return tuple(spots)


def _focus_map(spots: tuple[Spot, ...]) -> FocusMap:
    focus = FocusMap.fit([spot.point for spot in spots], [spot.z_um for spot in spots])
    missed_um = max(abs(spot.z_um - focus.at(spot.point)) for spot in spots)
    if missed_um > Z_MARGIN_UM / 2:
        raise ScanFault("focus_lost", f"a reference spot lies {missed_um:.0f} µm off the slide's plane", {"focus": 0.0})
    return focus


def _deposit_corners(info: MicroscopeInfo) -> list[Point]:
    (y, x), (height, width) = info.layout.deposit_centre_um, info.layout.deposit_size_um
    return [(y + down * height / 2, x + right * width / 2) for down in (-1, 1) for right in (-1, 1)]


def _lamp_message(lamp: float, info: MicroscopeInfo) -> str:
    level = lamp * info.reference_level
    return f"the reference spots read {level:.3g}, which is {lamp:.0%} of microscope.reference_level"


def _warnings(lamp: float, offset_um: float, info: MicroscopeInfo, settings: ScanSettings) -> tuple[Condition, ...]:
    found = []
    if lamp < DIMMING_LAMP:
        found.append(warning("lamp_dimming", _lamp_message(lamp, info)))
    if lamp > MISCALIBRATED_LAMP:
        found.append(warning("reference_too_bright", f"{_lamp_message(lamp, info)}, so dimming would go unseen"))
    if abs(offset_um) > settings.focus_search_um / 2:
        searched = f"autofocus searches {settings.focus_search_um:.0f} µm"
        found.append(warning("focus_drifting", f"the focus is {offset_um:+.0f} µm from its setting; {searched}"))
    return tuple(found)
