"""Smoothing and resampling a volume onto cubic voxels, as three matrix products."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Volume = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Grid:
    """Gray values whose voxel (0, 0, 0) has its centre at `corner_um`."""

    values: Volume
    corner_um: NDArray[np.float64]
    spacing_um: NDArray[np.float64]

    def axis_um(self, axis: int) -> NDArray[np.float64]:
        return np.asarray(self.corner_um[axis] + self.spacing_um[axis] * np.arange(self.values.shape[axis]))

    def holding(self, values: ArrayLike) -> "Grid":
        return Grid(np.asarray(values, np.float32), self.corner_um, self.spacing_um)

    def resampled(self, corner_um: ArrayLike, shape: ArrayLike, step_um: float, blur_um: float) -> "Grid":
        """On cubic voxels, blurred by a Gaussian that is never too narrow to interpolate. Outside is zero."""
        corner, sizes = np.asarray(corner_um, float), np.asarray(shape, int)
        (z, in_z), (y, in_y), (x, in_x) = (
            self._weights(axis, corner[axis] + step_um * np.arange(sizes[axis]), blur_um) for axis in range(3)
        )
        values = np.matmul(y, self.values[in_z, in_y, in_x])
        values = (values.reshape(-1, values.shape[2]) @ x.T).reshape(len(values), -1)
        return Grid((z @ values).reshape(sizes), corner, np.full(3, step_um))

    def blurred(self, blur_um: float) -> "Grid":
        return self.resampled(self.corner_um, self.values.shape, float(self.spacing_um[0]), blur_um)

    def _weights(self, axis: int, targets_um: NDArray[np.float64], blur_um: float) -> tuple[Volume, slice]:
        spacing, size = self.spacing_um[axis], self.values.shape[axis]
        targets = (targets_um - self.corner_um[axis]) / spacing
        sigma = max(blur_um / spacing, 0.5)
        first, last = int(np.floor(targets[0] - 3 * sigma)), int(np.ceil(targets[-1] + 3 * sigma))
        offsets = ((np.arange(first, last + 1) - targets[:, None]) / sigma).astype(np.float32)
        # Cut off, since weights near the smallest float make the matrix products many times slower.
        weights = np.exp(-0.5 * np.minimum(offsets * offsets, 20)) * (np.abs(offsets) < 4)
        weights /= weights.sum(axis=1, keepdims=True)
        start = min(max(first, 0), size - 1)
        stop = max(min(last + 1, size), start + 1)
        return weights[:, start - first : stop - first], slice(start, stop)
