"""What a driver raises when its hardware fails. The kind decides what the operator is told to do."""

from pollenmon.errors import PollenmonError


class HardwareError(PollenmonError):
    """The root, and the error for a failure that fits none below."""


class LinkError(HardwareError):
    """A device cannot be reached, or did not answer in time."""


class StageError(HardwareError):
    """The stage or the focus drive did not get where it was sent."""


class OutOfRangeError(HardwareError):
    """A move or a setting outside the configured limits was refused, and nothing moved."""


class CameraError(HardwareError):
    """The camera or the confocal scanner gave no picture."""


class CalibrationError(HardwareError):
    """The size of a pixel is not known."""


class TrapError(HardwareError):
    """The pump, the flow meter or the sample changer failed."""


class NoSlidesError(TrapError):
    """The changer has no fresh slide, so the exposed one stays where it is."""
