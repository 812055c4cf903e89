"""A stack's gray values on the scale that a filter was trained on, read a box at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.landmarks.brightness import Brightness, binned
from pollenmon.monitor.recognition.landmarks.convolution import Floats
from pollenmon.monitor.recognition.padding import recorded_box

_SURVEY_VOXELS = 2e7


@dataclass(frozen=True, eq=False)
class Gray:
    """The response is quadratic in the gray values, so a threshold carries over only once they are scaled."""

    voxels: NDArray[Any]
    recorded: NDArray[np.int64]
    """The two corners of the voxels that are not padding."""
    steps: NDArray[np.float64]
    """The voxel size in the filter's working voxels."""
    background: float
    level: float
    gamma: float
    local: Brightness | None
    """Takes the place of `level`, where there is one."""

    @classmethod
    def of(cls, voxels: NDArray[Any], steps: NDArray[np.float64], gamma: float, dimmest: float) -> "Gray":
        """The level is the intensity-weighted mean of what stands out, which no empty margin changes."""
        if voxels.ndim != 3 or min(voxels.shape) < 2:
            raise InputError(f"landmarks are found in 3D stacks, but this image has the shape {voxels.shape}")
        box = recorded_box(voxels)
        inner, recorded = voxels[box], np.array([(side.start, side.stop) for side in box]).T
        # Of a large stack, every few rows tell as much and take little memory.
        skip = max(round((inner.size / _SURVEY_VOXELS) ** 0.5), 1)
        coarse = binned(inner[::skip, ::skip], 2 / steps / (skip, skip, 1))[0].ravel()
        if not np.isfinite([voxels.min(), voxels.max()]).all():
            raise InputError("the stack holds values that are not finite")
        few = coarse[:: max(len(coarse) // 50_000, 1)]
        dark = np.quantile(few, 0.1)
        background = float(np.median(few[few <= dark + (coarse.max() - dark) / 30]))
        coarse -= background
        level = 0.0
        for _ in range(3):
            bright = coarse[coarse > level / 5].astype(np.float64)
            level = float(bright @ bright / bright.sum()) if len(bright) else 1.0
        local = Brightness.of(inner, steps, background, dimmest * level) if dimmest < 1 else None
        return cls(voxels, recorded, steps, background, level, gamma, local)

    @property
    def extent(self) -> NDArray[np.int64]:
        """The stack's shape in working voxels."""
        return np.asarray(np.floor((np.array(self.voxels.shape) - 1) * self.steps + 0.5) + 1, np.int64)

    @property
    def corners(self) -> NDArray[np.int64]:
        """Those of the recorded box, in working voxels."""
        first, last = np.floor((self.recorded - [[0], [1]]) * self.steps + 0.5)
        return np.array([first, last + 1], np.int64)

    def in_stack_voxels(self, peaks: NDArray[np.float64]) -> NDArray[np.float64]:
        """Rows of z, y, x and score, from working voxels."""
        return np.asarray(peaks / np.append(self.steps, 1))

    def coarse(self, side: float) -> tuple[Floats, NDArray[np.int64]]:
        """The raw means over cells of about `side` working voxels, and the cells' size in the stack's voxels."""
        return binned(self.voxels, side / self.steps)

    def read(self, low: NDArray[Any], high: NDArray[Any]) -> tuple[Floats, list[NDArray[np.float64]]]:
        """The values between two corners in working voxels, and their positions along each axis."""
        starts = np.maximum(np.floor(low / self.steps) - 2, self.recorded[0]).astype(int)
        stops = np.minimum(np.ceil(high / self.steps) + 2, self.recorded[1]).astype(int)
        values = self.voxels[tuple(map(slice, starts, stops))].astype(np.float32)
        values -= self.background
        values /= self.local.between(starts - self.recorded[0], stops - self.recorded[0]) if self.local else self.level
        if self.gamma != 1:
            # Straight near zero, where a plain power would blow up the noise.
            values *= (np.abs(values) + 0.05) ** (self.gamma - 1)
        return values, [np.arange(a, b) * step for a, b, step in zip(starts, stops, self.steps, strict=True)]
