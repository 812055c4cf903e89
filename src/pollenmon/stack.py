"""An image with its physical meaning: the one array type that every layer shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError

Modality = Literal["confocal", "widefield"]
Vector = tuple[float, float, float]
"""A position or a size in the order z, y, x."""


@dataclass(frozen=True)
class Optics:
    """What a point spread function is computed from."""

    numerical_aperture: float
    refractive_index: float
    emission_nm: float


@dataclass(frozen=True, eq=False)
class Stack:
    """Gray values on a z, y, x grid. A 2D image is a stack of one plane."""

    voxels: NDArray[Any]
    voxel_size_um: tuple[float | None, float | None, float | None] = (None, None, None)
    origin_um: Vector | None = None
    """Focus and stage position of the centre of voxel (0, 0, 0)."""
    modality: Modality | None = None
    optics: Optics | None = None
    simulated: bool = False
    saturation: float | None = None
    """The gray value at which the detector clips."""
    colour: NDArray[np.uint8] | None = None
    """The y, x, RGB pixels of a colour photograph, whose luminance is in `voxels`."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """Text that travels with the file, such as the slide that a reference grain came from."""

    def __post_init__(self) -> None:
        if self.voxels.ndim != 3:
            raise InputError(f"a stack has the axes z, y, x, but this array has {self.voxels.ndim} axes")

    @property
    def is_volume(self) -> bool:
        return bool(self.voxels.shape[0] > 1)

    @property
    def spacing_um(self) -> Vector:
        """The voxel size, for work that cannot do without it. A single plane takes its pixel size as its depth."""
        z, y, x = self.voxel_size_um
        if not self.is_volume and z is None:
            z = y
        if z is None or y is None or x is None:
            raise InputError("the stack has no voxel size: give it with --voxel-size Z,Y,X in µm")
        return (z, y, x)
