"""Where the fields lie, and in which order they are visited."""

import zlib

import numpy as np

from pollenmon.drivers.limits import Point, SlideLayout
from pollenmon.drivers.microscope import MicroscopeInfo
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.recognition.frames import Rectangle, counting_frame

MAX_FIELDS = 99_999
_PLASTIC = 1.324717957244746
"""The real root of x³ = x + 1. Multiples of its inverse and its inverse square fall evenly along both axes."""


def frame_size_um(info: MicroscopeInfo, largest_diameter_um: float | None) -> tuple[float, float]:
    rows, columns = info.frame_shape
    frame = counting_frame(
        Rectangle(0, 0, rows * info.pixel_size_um, columns * info.pixel_size_um), largest_diameter_um
    )
    return frame.height_um, frame.width_um


def field_positions(layout: SlideLayout, frame_um: tuple[float, float], sample_key: str) -> list[Point]:
    """Counting frames that lie inside the deposit and do not overlap. However early the list is cut, it is spread out.

    The order starts elsewhere for each sample, so that no part of an uneven deposit is favoured.
    """
    size = np.array(layout.deposit_size_um)
    counts = np.floor(size / frame_um + 1e-9).astype(int)
    if not 1 <= counts.prod() <= MAX_FIELDS:
        raise ConfigurationError(
            f"microscope.layout.deposit_size_um holds {counts.prod():,} counting frames of "
            f"{frame_um[0]:.0f} × {frame_um[1]:.0f} µm, but a scan needs 1 to {MAX_FIELDS:,}"
        )
    cells = np.indices(tuple(counts)).reshape(2, -1).T
    rank = (cells @ (1 / _PLASTIC, 1 / _PLASTIC**2) + zlib.crc32(sample_key.encode()) / 2**32) % 1
    centres = layout.deposit_centre_um + ((cells[np.argsort(rank)] + 0.5) / counts - 0.5) * size
    return [(y, x) for y, x in centres.tolist()]
