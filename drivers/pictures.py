"""What every microscope driver does before and after it takes a picture."""

from typing import Any

from numpy.typing import NDArray

from pollenmon.drivers.errors import OutOfRangeError
from pollenmon.drivers.microscope import MicroscopeInfo, Window
from pollenmon.stack import Stack, Vector


def holds(outer: Window, inner: Window) -> bool:
    return all(a.start <= b.start < b.stop <= a.stop for a, b in zip(outer.slices, inner.slices, strict=True))


def checked_window(info: MicroscopeInfo, window: Window | None) -> Window:
    """The whole frame by default."""
    if window and not holds(info.frame, window):
        raise OutOfRangeError(f"{window} does not lie in the frame of {info.frame_shape} pixels")
    return window or info.frame


def as_stack(info: MicroscopeInfo, voxels: NDArray[Any], step_um: float | None, at_um: Vector, window: Window) -> Stack:
    """Planes of this window, the first of them taken with focus and stage at `at_um`."""
    voxel_size_um = (step_um, info.pixel_size_um, info.pixel_size_um)
    origin_um = info.origin_um(at_um, window)
    return Stack(voxels, voxel_size_um, origin_um, info.modality, info.optics, info.simulated, info.saturation)
