"""The `Microscope` protocol on Micro-Manager's core."""

import math
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.clock import Clock
from pollenmon.drivers.errors import (
    CalibrationError,
    CameraError,
    HardwareError,
    LinkError,
    OutOfRangeError,
    StageError,
)
from pollenmon.drivers.micromanager.camera import Camera
from pollenmon.drivers.micromanager.core import apply_presets, check_devices, failing_as, start_core
from pollenmon.drivers.micromanager.settings import MicroManagerSettings
from pollenmon.drivers.microscope import Band, MicroscopeInfo, Window, ZRange
from pollenmon.drivers.pictures import as_stack, checked_window
from pollenmon.drivers.trap import Deposit
from pollenmon.stack import Optics, Stack, Vector

_SWEEP_UM = (-8.0, -4.0, 0.0, 4.0, 8.0, 12.0)
"""About a survey's focus. One thin section would miss small and flat grains."""


class MicroManagerMicroscope:
    def __init__(self, settings: MicroManagerSettings, clock: Clock) -> None:
        self._settings, self._z_sign = settings, -1 if settings.flip_z else 1
        self._presets: Mapping[str, str] = {}
        self._core, self._closed = start_core(settings), False
        with ExitStack() as on_failure, failing_as(LinkError, "set the microscope up"):
            on_failure.callback(self.close)
            self._core.setTimeoutMs(round(1000 * settings.timeout_s))
            self._core.setAutoShutter(False)
            check_devices(self._core, settings)
            self.set_shutter(False)
            self.set_band(Band())
            self.set_shutter(False)  # A preset may have chosen another shutter.
            self._use(settings.stack_presets)
            self._camera = Camera(self._core, settings)
            self.set_exposure(settings.exposure_ms)
            self.info = self._describe()
            on_failure.pop_all()

    def _describe(self) -> MicroscopeInfo:
        settings, sign = self._settings, self._z_sign
        return MicroscopeInfo(
            name=f"Micro-Manager, {settings.configuration.name}",
            modality=settings.modality,
            frame_shape=self._camera.frame_shape,
            pixel_size_um=self._pixel_size_um(),
            z_step_um=settings.z_step_um,
            saturation=self._camera.saturation,
            exposure_ms=settings.exposure_ms,
            limits=settings.limits.model_copy(update={"z_um": tuple(sorted(sign * z for z in settings.limits.z_um))}),
            layout=settings.layout.model_copy(update={"focus_um": sign * settings.layout.focus_um}),
            reference_level=settings.reference_level,
            optics=Optics(**settings.optics.model_dump()) if settings.optics else None,
            simulated=settings.simulated,
        )

    def _pixel_size_um(self) -> float:
        with failing_as(LinkError, "read the pixel size"):
            pixel_size_um = self._core.getPixelSizeUm()
        if not pixel_size_um > 0:
            raise CalibrationError(
                "the objective has no pixel size: add one under Micro-Manager's Pixel Size Calibration"
            )
        return pixel_size_um

    def load(self, deposit: Deposit) -> None:
        if loader := self._settings.loader:
            with failing_as(StageError, "load the slide"):
                self._core.setProperty(loader.device, loader.property, loader.value_for(deposit))
                self._core.waitForDevice(loader.device)

    def position_um(self) -> Vector:
        with failing_as(LinkError, "read the position"):
            x_um, y_um = self._core.getXYPosition()
            return self._z_sign * self._core.getPosition(), y_um, x_um

    def move_to(self, y_um: float, x_um: float) -> None:
        self.info.limits.check_stage(y_um, x_um)
        with failing_as(StageError, "move the stage"):
            self._core.setXYPosition(x_um, y_um)
            self._core.waitForDevice(self._core.getXYStageDevice())

    def focus_to(self, z_um: float) -> None:
        self.info.limits.check_focus(z_um)
        with failing_as(StageError, "move the focus"):
            self._core.setPosition(self._z_sign * z_um)
            self._core.waitForDevice(self._core.getFocusDevice())

    def set_band(self, band: Band) -> None:
        if band != Band():
            raise OutOfRangeError(f"microscope.presets give the band for pollen alone, and not {band}")
        apply_presets(self._core, self._settings.presets)

    def set_exposure(self, exposure_ms: float) -> None:
        with failing_as(CameraError, "set the exposure"):
            self._core.setExposure(exposure_ms)

    def set_shutter(self, is_open: bool) -> None:
        with failing_as(LinkError, "move the shutter"):
            self._core.setShutterOpen(is_open)
            self._core.waitForDevice(self._core.getShutterDevice())

    def shutter_is_open(self) -> bool:
        with failing_as(LinkError, "read the shutter"):
            return bool(self._core.getShutterOpen())

    def snap(self, window: Window | None = None) -> Stack:
        window = self._prepare(window, self._settings.survey_presets)
        position_um = self.position_um()
        if self.info.modality == "confocal" and not self._settings.survey_presets:
            plane = self._sweep(position_um[0], window)
        else:
            plane = self._camera.take(window)
        return as_stack(self.info, np.array([plane]), None, position_um, window)

    def _sweep(self, z_um: float, window: Window) -> NDArray[Any]:
        planes = []
        for position_um in np.clip(np.add(z_um, _SWEEP_UM), *self.info.limits.z_um):
            self.focus_to(float(position_um))
            planes.append(self._camera.take(window))
        self.focus_to(z_um)
        return np.asarray(np.mean(planes, 0).round(), planes[0].dtype)

    def stack(self, z_range: ZRange, window: Window | None = None) -> Stack:
        self.info.limits.check_focus(z_range.first_um, z_range.last_um)
        window = self._prepare(window, self._settings.stack_presets)
        self.focus_to(z_range.first_um)
        first_um, planes = self.position_um(), [self._camera.take(window)]
        for z_um in z_range.positions_um[1:]:
            self.focus_to(z_um)
            planes.append(self._camera.take(window))
        travel_um, wanted_um = self.position_um()[0] - first_um[0], z_range.last_um - z_range.first_um
        if abs(travel_um - wanted_um) > max(z_range.step_um, 0.03 * wanted_um):
            raise StageError(f"the focus moved {travel_um:.1f} µm through a stack of {wanted_um:.1f} µm")
        return as_stack(self.info, np.array(planes), z_range.step_um, first_um, window)

    def _use(self, presets: Mapping[str, str]) -> None:
        """A preset may choose another shutter, and the one before must not stay open."""
        if presets != self._presets:
            was_open = self.shutter_is_open()
            self.set_shutter(False)
            self._presets = {}  # Unknown, should this fail half way.
            apply_presets(self._core, presets)
            self._presets = presets
            self.set_shutter(was_open)

    def _prepare(self, window: Window | None, presets: Mapping[str, str]) -> Window:
        window = checked_window(self.info, window)
        self._use(presets)
        if not math.isclose(found_um := self._pixel_size_um(), self.info.pixel_size_um):
            raise CalibrationError(f"a pixel is now {found_um:g} µm: the objective or the binning was changed")
        return window

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        with suppress(HardwareError):
            self.set_shutter(False)
        with failing_as(LinkError, "let go of its devices"):
            self._core.unloadAllDevices()
