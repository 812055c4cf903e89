"""What a microscope must do. The station drives it from a process of its own.

Lengths are µm, in the order z, y, x. A stage position is the middle of the frame; rows count along the stage's y and
columns along its x. z grows from the substrate into the particles that lie on it.
"""

from dataclasses import dataclass
from typing import Protocol

from pollenmon.drivers.limits import Limits, SlideLayout
from pollenmon.drivers.trap import Deposit
from pollenmon.stack import Modality, Optics, Stack, Vector


@dataclass(frozen=True)
class Band:
    """The light that excites, and the shortest wavelength that reaches the detector. The defaults suit pollen."""

    excitation_nm: tuple[float, float] = (450.0, 490.0)
    emission_above_nm: float = 510.0


@dataclass(frozen=True)
class Window:
    """A part of the frame, in pixels."""

    top: int
    left: int
    height: int
    width: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


@dataclass(frozen=True)
class ZRange:
    """Evenly spaced focus positions, upwards."""

    first_um: float
    step_um: float
    planes: int

    @property
    def last_um(self) -> float:
        return self.first_um + self.step_um * (self.planes - 1)

    @property
    def positions_um(self) -> list[float]:
        return [self.first_um + self.step_um * plane for plane in range(self.planes)]


@dataclass(frozen=True)
class MicroscopeInfo:
    """What stays the same while a microscope is open."""

    name: str
    modality: Modality
    frame_shape: tuple[int, int]
    pixel_size_um: float
    z_step_um: float
    """The distance between the planes of a particle's stack."""
    saturation: float
    """The gray value at which the detector clips."""
    exposure_ms: float
    """The exposure that suits pollen under a sound lamp."""
    limits: Limits
    layout: SlideLayout
    reference_level: float = 0.25
    """The mean of the middle 32 × 32 pixels on a reference spot at that exposure, above dark, over `saturation`."""
    optics: Optics | None = None
    simulated: bool = False

    @property
    def frame(self) -> Window:
        return Window(0, 0, *self.frame_shape)

    def origin_um(self, position_um: Vector, window: Window) -> Vector:
        """Where the centre of a window's first pixel lies, with stage and focus at this position."""
        (z, y, x), (rows, columns) = position_um, self.frame_shape
        return (
            z,
            y + (window.top - (rows - 1) / 2) * self.pixel_size_um,
            x + (window.left - (columns - 1) / 2) * self.pixel_size_um,
        )


class Microscope(Protocol):
    """Every call blocks until the hardware has settled, and raises a `HardwareError` when it fails.

    A driver needs no timeouts, threads or retries: the station replaces its process when it hangs or fails.
    It starts with the shutter closed. Pictures carry their voxel size, origin (as read back), modality, optics,
    saturation and whether they are simulated.
    """

    @property
    def info(self) -> MicroscopeInfo: ...

    def load(self, deposit: Deposit) -> None:
        """This slide is scanned next. Nothing is left to do where the trap's changer puts it under the objective."""

    def position_um(self) -> Vector:
        """Focus and stage position, as read back from the hardware."""

    def move_to(self, y_um: float, x_um: float) -> None:
        """Raises `OutOfRangeError`, before anything moves, outside `info.limits`. So do `focus_to` and `stack`."""

    def focus_to(self, z_um: float) -> None: ...

    def set_band(self, band: Band) -> None: ...

    def set_exposure(self, exposure_ms: float) -> None:
        """Gray values above dark are proportional to it."""

    def set_shutter(self, is_open: bool) -> None:
        """Nothing else opens the shutter: a picture taken with it closed is a dark frame."""

    def shutter_is_open(self) -> bool: ...

    def snap(self, window: Window | None = None) -> Stack:
        """One quick plane at the present focus, of the whole frame by default."""

    def stack(self, z_range: ZRange, window: Window | None = None) -> Stack:
        """One plane at each focus position, with the pixel size of `snap`. The focus may be left at any of them."""

    def close(self) -> None:
        """Close the shutter and let go of the hardware. May be called twice."""
