"""Local maxima of a response, between its voxels."""

import itertools

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

_NEIGHBOURS = np.array([step for step in itertools.product((-1, 0, 1), repeat=3) if any(step)])


def local_maxima(response: NDArray[np.float32], floor: float) -> NDArray[np.float64]:
    """Rows of z, y, x and height, from a parabola along each axis. The outermost voxels only serve as neighbours."""
    strides = np.array([response.shape[1] * response.shape[2], response.shape[2], 1])
    values = response.ravel()
    at = np.flatnonzero(values > floor)
    voxels = np.column_stack(np.unravel_index(at, response.shape))
    at = at[np.all((voxels > 0) & (voxels < np.array(response.shape) - 1), axis=1)]
    for offset in _NEIGHBOURS @ strides:
        # Of two equal neighbours, the first is the maximum.
        at = at[values[at] > values[at + offset] if offset < 0 else values[at] >= values[at + offset]]
    before, peak, after = (values[at[:, None] + side * strides].astype(np.float64) for side in (-1, 0, 1))
    shift = (after - before) / (2 * (2 * peak - before - after))
    height = peak[:, 0] + np.sum(shift * (after - before), axis=1) / 4
    return np.column_stack([np.column_stack(np.unravel_index(at, response.shape)) + shift, height])


def closest_pair(points: NDArray[np.float64]) -> float:
    """The least distance between two of the points; infinite where there are not two."""
    return float(KDTree(points).query(points, 2)[0][:, 1].min(initial=np.inf))


def excess(scores: NDArray[np.float64]) -> float:
    """The typical score of the leading peaks, held between 1 and 2. Scores come strongest first."""
    leading = scores[scores > 0.6 * np.median(scores[:3])] if len(scores) else [1.0]
    return float(np.clip(np.median(leading), 1, 2))


def strongest_apart(peaks: NDArray[np.float64], distance: float) -> NDArray[np.float64]:
    """The peaks, strongest first, without those that have a stronger one within `distance`."""
    peaks = peaks[np.argsort(-peaks[:, 3], kind="stable")]
    return np.delete(peaks, KDTree(peaks[:, :3]).query_pairs(distance, output_type="ndarray")[:, 1], axis=0)
