"""Small operations on 2D masks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull

Mask = NDArray[np.bool_]
SQUARE = np.ones((3, 3), bool)
_HALVES = np.array([-0.5, 0.5])


def area(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def diameter(mask: Mask) -> float:
    """Of the circle with its area."""
    return float(2 * np.sqrt(area(mask) / np.pi))


def with_margin(image: NDArray[Any], margin: int) -> NDArray[Any]:
    """Padded with zeros, at a tenth of the overhead of `np.pad`."""
    rows, columns = image.shape
    padded = np.zeros((rows + 2 * margin, columns + 2 * margin), image.dtype)
    padded[margin : margin + rows, margin : margin + columns] = image
    return padded


def closed(mask: Mask, radius: int) -> Mask:
    """The mask without the bays that are too narrow for a square of this half width."""
    return np.asarray(ndimage.grey_closing(with_margin(mask, radius), 2 * radius + 1)[radius:-radius, radius:-radius])


def filled(mask: Mask) -> Mask:
    """The mask without its holes."""
    outside, _ = ndimage.label(~with_margin(mask, 1))
    return np.asarray(outside[1:-1, 1:-1] != 1)


def solidity(mask: Mask) -> float:
    """The share of its convex hull that a mask fills."""
    rows = np.flatnonzero(mask.any(axis=1))
    held = mask[rows]
    ends = (held.argmax(axis=1) - 0.5, mask.shape[1] - 0.5 - held[:, ::-1].argmax(axis=1))
    corners = np.empty((2, 2, len(rows), 2))
    corners[..., 0] = rows + _HALVES[:, None, None]
    corners[..., 1] = ends
    hull = ConvexHull(corners.reshape(-1, 2))
    # The pixels' corners stand out from a smooth outline by about a quarter of a pixel.
    return min(area(held) / max(float(hull.volume - hull.area / 4), 1), 1.0)
