"""One scene of a file, described from its header but not yet loaded."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.stack import Modality, Optics, Vector

VoxelSize = tuple[float | None, float | None, float | None]
Selection = Mapping[str, int]
"""The index to take along each of the axes C and T."""

KEPT_AXES = "ZYXS"
"""Depth, rows, columns, and a colour pixel's red, green and blue."""


@dataclass(frozen=True)
class Recording:
    format: str
    sizes: Mapping[str, int]
    """The length of each axis, in the file's order."""
    dtype: np.dtype[Any]
    load: Callable[[Selection], NDArray[Any]]
    """The selected voxels, with those of `KEPT_AXES` that are in `sizes`, in that order of `sizes`."""
    voxel_size_um: VoxelSize = (None, None, None)
    origin_um: Vector | None = None
    scenes: Sequence[str] = ("",)
    channels: Sequence[str] = ()
    modality: Modality | None = None
    optics: Sequence[Optics | None] = ()
    """One for each channel."""
    simulated: bool = False
    saturation: float | None = None
    notes: Mapping[str, str] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, int, int]:
        return (self.sizes.get("Z", 1), self.sizes.get("Y", 1), self.sizes.get("X", 1))


def choose(what: str, wanted: int | str | None, count: int, names: Sequence[str] = ()) -> int:
    """The index of a channel, scene or time point that is given by name or by number. The default is the first."""
    text = "0" if wanted is None else str(wanted).strip()
    folded = [name.casefold() for name in names]
    if text.isdecimal() and int(text) < count:
        return int(text)
    if text and text.casefold() in folded:
        return folded.index(text.casefold())
    named = f" ({', '.join(names)})" if any(names) else ""
    raise InputError(f"there is no {what} {text!r}: the file has {count}, numbered from 0{named}")


def indices(axes: Sequence[str], selection: Selection) -> tuple[int | slice, ...]:
    return tuple(slice(None) if axis in KEPT_AXES else selection.get(axis, 0) for axis in axes)


def step_um(value: Any, unit_um: float | None = 1.0) -> float | None:
    """A voxel's edge, or None for a placeholder such as 0 or 1e-13 µm. A scan may step backwards."""
    if value is None or unit_um is None:
        return None
    step = abs(float(value)) * unit_um
    return step if 1e-4 < step < 1e3 else None


def origin_from_centre(centre_um: Vector, sizes: Mapping[str, int], voxel_size_um: VoxelSize) -> Vector:
    """Makers' software records the stage position of the middle of the field."""
    y, x = ((sizes.get(axis, 1) - 1) / 2 * (step or 0.0) for axis, step in zip("YX", voxel_size_um[1:], strict=True))
    return (centre_um[0], centre_um[1] - y, centre_um[2] - x)


def optics_from(numerical_aperture: Any, refractive_index: Any, emission_nm: Any) -> Optics | None:
    """None unless the file gives all three, and a lens could have them."""
    aperture, index, emission = (
        float(value or math.nan) for value in (numerical_aperture, refractive_index, emission_nm)
    )
    return Optics(aperture, index, emission) if 0 < aperture < index and emission > 0 else None


def modality_from(acquisition_mode: str | None) -> Modality | None:
    mode = (acquisition_mode or "").casefold()
    return "confocal" if "confocal" in mode else "widefield" if "widefield" in mode else None


def saturation_from(bits: Any, dtype: np.dtype[Any]) -> float | None:
    return float(2 ** int(bits) - 1) if bits and dtype.kind == "u" else None


def cut_short() -> InputError:
    return InputError("the file is truncated: it is still being written, or was not copied whole")
