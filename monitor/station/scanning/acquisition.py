"""Taking one field: the survey, the plan, and a stack of each region that the plan asks for."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pollenmon.drivers.limits import Point
from pollenmon.drivers.microscope import Window, ZRange
from pollenmon.monitor.aerobiology.values import OVERLOADED
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.recognition.frames import Rectangle, extent_of
from pollenmon.monitor.recognition.plan import Plan
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning import quality
from pollenmon.monitor.station.scanning.calibration import Z_MARGIN_UM, Calibration
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.stack import Stack

_SHORTER_EXPOSURES = 3
_EXTENSION_UM = 8.0


@dataclass(frozen=True)
class Shot:
    """A part of the frame, from just under the substrate up."""

    window: Window
    bottom_um: float
    top_um: float


@dataclass(frozen=True)
class TakenField:
    field: Field
    grain_like: int
    flags: frozenset[str]
    dark: bool


@dataclass
class FieldTaker:
    """Takes one field, once."""

    microscope: GuardedMicroscope
    calibration: Calibration
    settings: ScanSettings
    _dark: bool = False
    _flags: set[str] = field(default_factory=set)

    def take(self, point: Point, plan: Callable[[Stack], Plan], out_of_time: Callable[[], bool]) -> TakenField:
        self.microscope.move_to(point)
        z_um = self.calibration.focus.at(point) + self.settings.survey_height_um
        exposure_ms = self.calibration.exposure_ms
        survey = self._noted(self.microscope.snap(z_um, self.microscope.info.frame, exposure_ms), exposure_ms)
        if quality.clipped_share(survey) > quality.BLINDED:
            self._flags.add(OVERLOADED)
        planned = plan(survey)
        shots = [self._shot(survey, region.bounds, region.diameter_um) for region in planned.regions]
        stacks: list[Stack] = []
        for stack in self._stacks(shots):
            stacks.append(stack)
            # Dropping a field for being crowded would pull the count down unseen, so it stays, as a lower bound.
            if len(stacks) < len(shots) and out_of_time():
                self._flags.add(OVERLOADED)
                break
        return TakenField(Field(survey, tuple(stacks)), planned.grain_like, frozenset(self._flags), self._dark)

    def _shot(self, survey: Stack, bounds: Rectangle, diameter_um: float) -> Shot:
        substrate_um = self.calibration.focus.at(bounds.centre_um)
        height_um = min(diameter_um + Z_MARGIN_UM, self.settings.max_height_um)
        return Shot(window_of(survey, bounds), substrate_um - Z_MARGIN_UM, substrate_um + height_um)

    def _stacks(self, shots: Sequence[Shot]) -> Iterator[Stack]:
        """A lamp lights, and bleaches, the whole field at once, so one sweep serves all; a confocal pays by pixel."""
        if self.microscope.info.modality == "confocal" or len(shots) < 2:
            yield from (self._unclipped(self._sweep(shot), shot) for shot in shots)
            return
        whole = _hull(shots)
        stack = self._sweep(whole)
        yield from (self._unclipped(_cut(stack, whole, shot), shot) for shot in shots)

    def _unclipped(self, stack: Stack, shot: Shot) -> Stack:
        """Taken again if it clips, with an exposure that quick planes at its brightest height have found."""
        if quality.clipped_share(stack) <= quality.MAX_CLIPPED:
            return stack
        z_um = shot.bottom_um + int(stack.voxels.sum(axis=(1, 2)).argmax()) * self.microscope.info.z_step_um
        exposure_ms = self.calibration.exposure_ms
        for _ in range(_SHORTER_EXPOSURES):
            exposure_ms /= 2
            if not quality.clipped_share(self.microscope.snap(min(z_um, shot.top_um), shot.window, exposure_ms)):
                break
        stack = self._sweep(shot, exposure_ms)
        if quality.clipped_share(stack) > quality.MAX_CLIPPED:
            self._flags.add(quality.SATURATED)
        return stack

    def _sweep(self, shot: Shot, exposure_ms: float | None = None) -> Stack:
        """A confocal stack grows until the particle ends, since a grain can be taller than its outline suggests."""
        exposure_ms = exposure_ms or self.calibration.exposure_ms
        step_um = self.microscope.info.z_step_um
        z_range = ZRange(shot.bottom_um, step_um, int((shot.top_um - shot.bottom_um) / step_um) + 1)
        stack = self._noted(self.microscope.stack(z_range, shot.window, exposure_ms), exposure_ms)
        ceiling_um = shot.bottom_um + Z_MARGIN_UM + self.settings.max_height_um
        while stack.modality == "confocal" and _cut_at_the_top(stack):
            z_range = ZRange(z_range.last_um + step_um, step_um, math.ceil(_EXTENSION_UM / step_um))
            if z_range.last_um > ceiling_um:
                break
            more = self.microscope.stack(z_range, shot.window, exposure_ms)
            stack = replace(stack, voxels=np.concatenate([stack.voxels, more.voxels]))
        return stack

    def _noted(self, picture: Stack, exposure_ms: float) -> Stack:
        self._dark |= quality.is_dark(picture, exposure_ms, self.calibration)
        return picture


def window_of(survey: Stack, bounds: Rectangle) -> Window:
    """The pixels of the survey that the rectangle touches."""
    extent, pixel_um, (_, rows, columns) = extent_of(survey), survey.spacing_um[1], survey.voxels.shape
    top = max(math.floor((bounds.top_um - extent.top_um) / pixel_um + 1e-6), 0)
    left = max(math.floor((bounds.left_um - extent.left_um) / pixel_um + 1e-6), 0)
    bottom = min(math.ceil((bounds.bottom_um - extent.top_um) / pixel_um - 1e-6), rows)
    right = min(math.ceil((bounds.right_um - extent.left_um) / pixel_um - 1e-6), columns)
    return Window(top, left, bottom - top, right - left)


def _hull(shots: Sequence[Shot]) -> Shot:
    rows, columns = zip(*(shot.window.slices for shot in shots), strict=True)
    top, left = min(span.start for span in rows), min(span.start for span in columns)
    window = Window(top, left, max(span.stop for span in rows) - top, max(span.stop for span in columns) - left)
    return Shot(window, min(shot.bottom_um for shot in shots), max(shot.top_um for shot in shots))


def _cut(stack: Stack, whole: Shot, part: Shot) -> Stack:
    assert stack.origin_um is not None
    (z_um, y_um, x_um), (step_um, pixel_um, _) = stack.origin_um, stack.spacing_um
    inner = replace(part.window, top=part.window.top - whole.window.top, left=part.window.left - whole.window.left)
    planes = int((part.top_um - whole.bottom_um) / step_um) + 1
    origin_um = (z_um, y_um + inner.top * pixel_um, x_um + inner.left * pixel_um)
    return replace(stack, voxels=stack.voxels[:planes, *inner.slices].copy(), origin_um=origin_um)


def _cut_at_the_top(stack: Stack) -> bool:
    """Whether the last plane still holds a good part of the light of the brightest."""
    light = stack.voxels.mean(axis=(1, 2))
    light -= np.median(stack.voxels[-1, [0, -1]])
    noise = float(stack.voxels[-1, [0, -1]].std())
    return bool(light[-1] > max(0.15 * light.max(), 0.5 * noise))
