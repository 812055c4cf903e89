"""A simulated microscope. It spends station time as hardware would."""

import math
import signal
import threading

import numpy as np

from pollenmon.clock import Clock
from pollenmon.drivers.errors import CameraError, LinkError, OutOfRangeError, StageError
from pollenmon.drivers.microscope import Band, MicroscopeInfo, Window, ZRange
from pollenmon.drivers.mock.faults import MicroscopeFault, active
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.mock.slide import MountedSlide
from pollenmon.drivers.mock.specimen.chance import generator
from pollenmon.drivers.mock.specimen.detector import DETECTORS, SATURATION, detect
from pollenmon.drivers.mock.specimen.optics import OBJECTIVE, band_efficiency
from pollenmon.drivers.pictures import as_stack, checked_window
from pollenmon.drivers.trap import Deposit
from pollenmon.stack import Stack, Vector

EXPOSURE_MS = 10.0
_PLANE_OVERHEAD_S = 0.01
_SURVEY_DWELL_US = 1.5
_STAGE_SETTLING_S = 0.15
_STAGE_UM_S = 10_000.0
_FOCUS_SETTLING_S = 0.01
_WIDEFIELD_BLEACHING_S = 300.0
_CONFOCAL_BLEACHING_PLANES = 2000.0


class MockMicroscope:
    def __init__(self, settings: MockMicroscopeSettings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        self._faults()
        self._detector = DETECTORS[settings.modality]
        self.info = MicroscopeInfo(
            name=f"simulated {settings.modality} microscope",
            modality=settings.modality,
            frame_shape=(settings.frame_pixels, settings.frame_pixels),
            pixel_size_um=settings.pixel_size_um,
            z_step_um=settings.z_step_um or settings.pixel_size_um,
            saturation=SATURATION,
            exposure_ms=EXPOSURE_MS,
            limits=settings.limits,
            layout=settings.layout,
            reference_level=self._detector.photons * self._detector.gain * settings.brightness / SATURATION,
            optics=OBJECTIVE,
            simulated=True,
        )
        self.slide = MountedSlide(settings)
        self._position_um = (settings.layout.focus_um, *settings.layout.deposit_centre_um)
        self._band, self._exposure_ms, self._open = Band(), EXPOSURE_MS, False
        self._bleached_until_s = clock.elapsed_s()
        self._noise = generator("noise", settings.seed, clock.now())

    def _faults(self) -> dict[str, MicroscopeFault]:
        faults = active(self._settings.faults, self._clock.now())
        if "link_dropped" in faults:
            raise LinkError("the simulated microscope does not answer")
        return faults

    def load(self, deposit: Deposit) -> None:
        self._faults()
        self._bleach_frame()
        self.slide.mount(deposit)
        self._noise = generator("noise", self._settings.seed, deposit.start.timestamp())

    def position_um(self) -> Vector:
        self._faults()
        return self._position_um

    def move_to(self, y_um: float, x_um: float) -> None:
        self.info.limits.check_stage(y_um, x_um)
        faults = self._faults()
        self._bleach_frame()
        self._clock.sleep(_STAGE_SETTLING_S + math.dist(self._position_um[1:], (y_um, x_um)) / _STAGE_UM_S)
        if "stage_jam" in faults:
            raise StageError("the simulated stage is jammed")
        if "stage_stuck" not in faults:
            self._position_um = (self._position_um[0], y_um, x_um)

    def focus_to(self, z_um: float) -> None:
        self.info.limits.check_focus(z_um)
        self._faults()
        self._clock.sleep(_FOCUS_SETTLING_S)
        self._position_um = (z_um, *self._position_um[1:])

    def set_band(self, band: Band) -> None:
        self._faults()
        self._band = band

    def set_exposure(self, exposure_ms: float) -> None:
        if not 0 < exposure_ms <= 10_000:
            raise OutOfRangeError(f"an exposure of {exposure_ms:g} ms is outside the camera's 0 to 10000 ms")
        self._faults()
        self._exposure_ms = exposure_ms

    def set_shutter(self, is_open: bool) -> None:
        self._faults()
        self._bleach_frame()
        self._open = is_open

    def shutter_is_open(self) -> bool:
        self._faults()
        return self._open

    def snap(self, window: Window | None = None) -> Stack:
        """The confocal sweeps its focus within one quick frame, so that everything on the slide shows."""
        return self._take(ZRange(self._position_um[0], self.info.z_step_um, 1), window, survey=True)

    def stack(self, z_range: ZRange, window: Window | None = None) -> Stack:
        self.info.limits.check_focus(z_range.first_um, z_range.last_um)
        picture = self._take(z_range, window, survey=False)
        self._position_um = (z_range.last_um, *self._position_um[1:])
        return picture

    def close(self) -> None:
        self._open = False

    def _take(self, z_range: ZRange, window: Window | None, survey: bool) -> Stack:
        info, faults = self.info, self._faults()
        window, at_um = checked_window(info, window), (z_range.first_um, *self._position_um[1:])
        _fail_to_take(faults)
        self._bleach_frame()
        corner_um = info.origin_um(at_um, window)[1:]
        heights_um = np.array(z_range.positions_um) - self._focus_error_um(faults)
        confocal, shape = info.modality == "confocal", (window.height, window.width)
        exposure = self._exposure_ms / EXPOSURE_MS
        light = self.slide.light(heights_um, corner_um, shape, swept=confocal and survey)
        lamp = self._lamp(faults) * exposure
        caught = (
            lamp * self._settings.brightness * band_efficiency(self._band.excitation_nm, self._band.emission_above_nm)
        )
        voxels = detect(light, self._detector, caught, self._noise)
        dwell_s = (min(_SURVEY_DWELL_US, self._settings.dwell_us) if survey else self._settings.dwell_us) / 1e6
        plane_s = exposure * (math.prod(shape) * dwell_s if confocal else EXPOSURE_MS / 1000)
        self._clock.sleep(z_range.planes * (plane_s + _PLANE_OVERHEAD_S))
        if confocal:
            self.slide.bleach(corner_um, shape, lamp * z_range.planes / _CONFOCAL_BLEACHING_PLANES)
        return as_stack(info, voxels, None if survey else z_range.step_um, at_um, window)

    def _lamp(self, faults: dict[str, MicroscopeFault]) -> float:
        """The light that reaches the slide, where a sound lamp behind an open shutter gives one."""
        if not self._open or "lamp_dead" in faults:
            return 0.0
        dimming = faults.get("lamp_dimming")
        return float((1 - dimming.size) ** dimming.hours(self._clock.now())) if dimming else 1.0

    def _focus_error_um(self, faults: dict[str, MicroscopeFault]) -> float:
        lost, drift = faults.get("focus_lost"), faults.get("focus_drift")
        return (lost.size if lost else 0.0) + (drift.size * drift.hours(self._clock.now()) if drift else 0.0)

    def _bleach_frame(self) -> None:
        """A widefield lamp lights the whole frame for as long as the shutter is open, picture or not."""
        now_s = self._clock.elapsed_s()
        if self._open and self.info.modality == "widefield":
            dose = self._lamp(self._faults()) * (now_s - self._bleached_until_s) / _WIDEFIELD_BLEACHING_S
            self.slide.bleach(self.info.origin_um(self._position_um, self.info.frame)[1:], self.info.frame_shape, dose)
        self._bleached_until_s = now_s


def _fail_to_take(faults: dict[str, MicroscopeFault]) -> None:
    if "camera_lost" in faults:
        raise CameraError("the simulated camera gave no picture")
    if "hang" in faults:
        threading.Event().wait()
    if "crash" in faults:
        signal.raise_signal(signal.SIGSEGV)
