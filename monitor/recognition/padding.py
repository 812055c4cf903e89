"""Crops that were padded with zeros to a common size."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.stack import Stack


def recorded_box(voxels: NDArray[Any]) -> tuple[slice, ...]:
    """Beside zeros, a camera's offset would look like an object that fills the recorded box."""
    whole = tuple(slice(0, side) for side in voxels.shape)
    if voxels[0, 0, 0] and voxels[-1, -1, -1]:
        return whole
    filled = [np.flatnonzero(voxels.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    if min(map(len, filled)) < 3:
        return whole
    box = tuple(slice(places[0], places[-1] + 1) for places in filled)
    # Where zero is the background itself, it also shows in the corners of the object's box.
    return box if voxels[box].all() and voxels[box].min() < voxels[box].max() else whole


def without_padding(stack: Stack) -> Stack:
    inner = stack.voxels[recorded_box(stack.voxels)]
    return stack if inner.shape == stack.voxels.shape else replace(stack, voxels=inner, origin_um=None)
