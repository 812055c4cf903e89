"""Rectangles on the slide, and the counting frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pollenmon.errors import InputError
from pollenmon.stack import Stack


@dataclass(frozen=True)
class Rectangle:
    """In stage coordinates. The top and left edges belong to it; the bottom and right ones do not."""

    top_um: float
    left_um: float
    bottom_um: float
    right_um: float

    @property
    def height_um(self) -> float:
        return self.bottom_um - self.top_um

    @property
    def width_um(self) -> float:
        return self.right_um - self.left_um

    @property
    def centre_um(self) -> tuple[float, float]:
        return ((self.top_um + self.bottom_um) / 2, (self.left_um + self.right_um) / 2)

    @property
    def area_um2(self) -> float:
        return max(self.height_um, 0.0) * max(self.width_um, 0.0)

    def contains(self, y_um: float, x_um: float) -> bool:
        return self.top_um <= y_um < self.bottom_um and self.left_um <= x_um < self.right_um

    def grown(self, margin_um: float) -> "Rectangle":
        return Rectangle(
            self.top_um - margin_um, self.left_um - margin_um, self.bottom_um + margin_um, self.right_um + margin_um
        )

    def intersection(self, other: "Rectangle") -> "Rectangle":
        """It has no area where the two do not meet."""
        return Rectangle(
            max(self.top_um, other.top_um),
            max(self.left_um, other.left_um),
            min(self.bottom_um, other.bottom_um),
            min(self.right_um, other.right_um),
        )

    def hull(self, other: "Rectangle") -> "Rectangle":
        return Rectangle(
            min(self.top_um, other.top_um),
            min(self.left_um, other.left_um),
            max(self.bottom_um, other.bottom_um),
            max(self.right_um, other.right_um),
        )


def extent_of(stack: Stack) -> Rectangle:
    """What the stack shows of the slide. Without a stage position, its first voxel is at zero."""
    _, top, left = stack.origin_um or (0.0, 0.0, 0.0)
    _, step_y, step_x = stack.spacing_um
    _, rows, columns = stack.voxels.shape
    return Rectangle(top - step_y / 2, left - step_x / 2, top + (rows - 0.5) * step_y, left + (columns - 0.5) * step_x)


def counting_frame(extent: Rectangle, largest_diameter_um: float | None) -> Rectangle:
    """Where a centre must lie for even the largest object to be seen whole. Without a model, that is a guess."""
    side_um = min(extent.height_um, extent.width_um)
    diameter_um = min(60.0, side_um / 2) if largest_diameter_um is None else largest_diameter_um
    if diameter_um >= side_um:
        raise InputError(
            f"a field of {extent.height_um:.0f} × {extent.width_um:.0f} µm leaves no counting frame "
            f"for the model's largest objects ({diameter_um:.0f} µm): scan larger fields"
        )
    return extent.grown(-diameter_um / 2)


def union_area_um2(rectangles: Sequence[Rectangle]) -> float:
    """The area that at least one of the rectangles covers, summed strip by strip."""
    if not rectangles:
        return 0.0
    ordered = sorted((r.top_um, r.left_um, r.bottom_um, r.right_um) for r in rectangles)
    top, left, bottom, right = np.array(ordered).T
    edges = np.unique([left, right])
    area = 0.0
    for start, end in pairwise(edges):
        spanning = (left <= start) & (right >= end)
        reached = np.maximum.accumulate(np.append(-np.inf, bottom[spanning]))
        area += (end - start) * np.sum(reached[1:] - np.maximum(top[spanning], reached[:-1]))
    return float(area)
