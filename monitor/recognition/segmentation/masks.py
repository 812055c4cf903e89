"""Small operations on 2D masks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull

Mask = NDArray[np.bool_]
SQUARE = np.ones((3, 3), bool)


def area(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def with_margin(image: NDArray[Any], margin: int) -> NDArray[Any]:
    """Padded with zeros, at a tenth of the overhead of `np.pad`."""
    rows, columns = image.shape
    padded = np.zeros((rows + 2 * margin, columns + 2 * margin), image.dtype)
    padded[margin : margin + rows, margin : margin + columns] = image
    return padded


def filled(mask: Mask) -> Mask:
    """The mask without its holes."""
    outside, _ = ndimage.label(~with_margin(mask, 1))
    return np.asarray(outside[1:-1, 1:-1] != 1)


def solidity(mask: Mask) -> float:
    """The share of its convex hull that a mask fills."""
    rows = np.flatnonzero(mask.any(axis=1))
    first = mask[rows].argmax(axis=1) - 0.5
    last = mask.shape[1] - 0.5 - mask[rows, ::-1].argmax(axis=1)
    ends = np.column_stack([np.tile(rows, 2), np.concatenate([first, last])])
    half_row = np.array([0.5, 0])
    corners = np.concatenate([ends + half_row, ends - half_row])
    hull = ConvexHull(corners)
    # The pixels' corners stand out from a smooth outline by about a quarter of a pixel.
    return min(float(np.count_nonzero(mask) / (hull.volume - hull.area / 4)), 1.0)
