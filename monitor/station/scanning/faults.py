"""What can go wrong at the microscope, and what the operator should do. Each code is also a sample's flag."""

from collections.abc import Mapping

from pollenmon.drivers.errors import (
    CalibrationError,
    CameraError,
    HardwareError,
    LinkError,
    OutOfRangeError,
    StageError,
)
from pollenmon.errors import PollenmonError
from pollenmon.monitor.station.status import Condition, Part

ADVICE = {
    "stage_jam": "Look for a slide or a cable in the stage's way, then home the stage with its controller.",
    "camera_lost": "Check the camera's power and cable, and that no other program holds it.",
    "microscope_link": "Check the cables and the power of the microscope's controllers.",
    "microscope_error": "See the log for the driver's own words, then run `pollenmon doctor`.",
    "driver_hung": "The driver has been restarted. If this goes on, switch the microscope off and on.",
    "driver_crashed": "The driver has been restarted. If this goes on, see the log and update the driver.",
    "out_of_range": "Make microscope.limits and microscope.layout agree, or lower scanning.max_height_um.",
    "uncalibrated": "Calibrate the objective's pixel size, then run `pollenmon doctor`.",
    "scan_misconfigured": "Correct station.toml, or activate a model that was trained for this microscope.",
    "lamp_dead": "Check the lamp, the shutter, the filter set and that a slide is in place.",
    "lamp_too_dim": "Replace the lamp. On a new station, set microscope.reference_level as `pollenmon doctor` says.",
    "lamp_dimming": "Longer exposures make up for it so far. Plan to replace the lamp.",
    "reference_too_bright": "Set microscope.reference_level as `pollenmon doctor` says, or shorten the exposure.",
    "focus_lost": "Seat the slide, clean the objective, focus on a reference spot and set microscope.layout.focus_um.",
    "focus_drifting": "Autofocus follows it so far. Check the focus drive, and set microscope.layout.focus_um anew.",
    "unsteady": "Look for a flickering lamp, stray light, vibration or a slipping focus drive.",
}
_PARTS: dict[str, Part] = {
    **dict.fromkeys(("lamp_dead", "lamp_too_dim", "lamp_dimming", "reference_too_bright"), "lamp"),
    **dict.fromkeys(("focus_lost", "focus_drifting"), "focus"),
}

_CODES: tuple[tuple[type[PollenmonError], str], ...] = (
    (StageError, "stage_jam"),
    (CameraError, "camera_lost"),
    (LinkError, "microscope_link"),
    (OutOfRangeError, "out_of_range"),
    (CalibrationError, "uncalibrated"),
    (HardwareError, "microscope_error"),
    (PollenmonError, "scan_misconfigured"),
)


class ScanFault(PollenmonError):
    """The microscope cannot be trusted to see, so nothing is measured."""

    def __init__(self, code: str, message: str, readings: Mapping[str, float] | None = None) -> None:
        super().__init__(code, message, readings)
        self.condition = Condition(code, "fault", message, ADVICE[code], _PARTS.get(code, "microscope"))
        self.readings = readings or {}

    def __str__(self) -> str:
        return f"{self.condition.message}. {self.condition.advice}"


def as_fault(error: Exception) -> ScanFault:
    if isinstance(error, ScanFault):
        return error
    code = next((code for kind, code in _CODES if isinstance(error, kind)), None)
    return ScanFault(code, str(error)) if code else ScanFault("microscope_error", f"{type(error).__name__}: {error}")


def warning(code: str, message: str) -> Condition:
    return Condition(code, "warning", message, ADVICE[code], _PARTS.get(code, "microscope"))
