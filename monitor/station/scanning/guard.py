"""The only way from the scan to a driver: limits, timeouts, read-back and the shutter are seen to here."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np

from pollenmon.drivers.errors import CalibrationError, CameraError, HardwareError, StageError
from pollenmon.drivers.limits import Point
from pollenmon.drivers.microscope import Band, Microscope, Window, ZRange
from pollenmon.drivers.trap import Deposit
from pollenmon.stack import Stack

Watchdog = Callable[[str, float], AbstractContextManager[object]]
"""Given what is about to be done and the real seconds that it may take."""

STAGE_TOLERANCE_UM = 5.0
FOCUS_TOLERANCE_UM = 1.5


class GuardedMicroscope:
    """The shutter is open only within a call that takes a picture."""

    def __init__(self, driver: Microscope, watchdog: Watchdog, timeout_s: float) -> None:
        self._driver, self._watchdog, self._timeout_s = driver, watchdog, timeout_s
        with self._timed("closing the shutter"):
            driver.set_shutter(False)
            self.info = driver.info
        if not self.info.pixel_size_um > 0:
            raise CalibrationError("the objective has no pixel size")
        with self._timed("setting the filters"):
            driver.set_band(Band())

    def load(self, deposit: Deposit) -> None:
        with self._timed("loading the slide"):
            self._driver.load(deposit)

    def move_to(self, point: Point) -> None:
        self.info.limits.check_stage(*point)
        with self._timed("a move of the stage"):
            self._driver.move_to(*point)
            _, *reached = self._driver.position_um()
        if not (short_um := math.dist(reached, point)) <= STAGE_TOLERANCE_UM:
            raise StageError(f"the stage stopped {short_um:.0f} µm from where it was sent")

    def dark(self, window: Window, exposure_ms: float) -> Stack:
        with self._timed("a dark frame"):
            self._driver.set_exposure(exposure_ms)
            return _checked(self._driver.snap(window), (1, window.height, window.width))

    def snap(self, z_um: float, window: Window, exposure_ms: float) -> Stack:
        self.info.limits.check_focus(z_um)
        with self._timed("a picture"):
            self._driver.focus_to(z_um)
            with self._lit(exposure_ms):
                plane = self._driver.snap(window)
        return _focused(_checked(plane, (1, window.height, window.width)), z_um)

    def stack(self, z_range: ZRange, window: Window, exposure_ms: float) -> Stack:
        self.info.limits.check_focus(z_range.first_um, z_range.last_um)
        with self._timed("a stack", z_range.planes), self._lit(exposure_ms):
            stack = self._driver.stack(z_range, window)
        return _focused(_checked(stack, (z_range.planes, window.height, window.width)), z_range.first_um)

    def _timed(self, action: str, planes: int = 0) -> AbstractContextManager[object]:
        return self._watchdog(action, self._timeout_s * (1 + planes / 5))

    @contextmanager
    def _lit(self, exposure_ms: float) -> Iterator[None]:
        self._driver.set_exposure(exposure_ms)
        try:
            self._driver.set_shutter(True)
            yield
        finally:
            self._driver.set_shutter(False)
        if self._driver.shutter_is_open():
            raise HardwareError("the shutter does not close")


def _checked(picture: Stack, shape: tuple[int, int, int]) -> Stack:
    voxels = picture.voxels
    if voxels.shape != shape:
        raise CameraError(f"the camera gave a picture of shape {voxels.shape} instead of {shape}")
    # Noise makes any two real planes differ, unless they are nearly all black or clipped.
    if len(voxels) > 1 and np.array_equal(voxels[-1], voxels[-2]) and len(np.unique(voxels[-1])) > 4:
        raise CameraError("the camera gives the same picture again and again")
    return picture


def _focused(picture: Stack, z_um: float) -> Stack:
    if picture.origin_um is None:
        raise HardwareError("the driver does not say where its pictures were taken")
    if not (short_um := abs(picture.origin_um[0] - z_um)) <= FOCUS_TOLERANCE_UM:
        raise StageError(f"the focus drive stopped {short_um:.1f} µm from where it was sent")
    return picture
