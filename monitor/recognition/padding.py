"""Crops that were padded with zeros to a common size."""

from dataclasses import replace

import numpy as np

from pollenmon.stack import Stack


def without_padding(stack: Stack) -> Stack:
    """Beside zeros, a camera's offset would look like an object that fills the recorded box."""
    voxels = stack.voxels
    if not stack.is_volume or (voxels[0, 0, 0] and voxels[-1, -1, -1]):
        return stack
    filled = [np.flatnonzero(voxels.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    if min(map(len, filled)) < 3:
        return stack
    inner = voxels[tuple(slice(places[0], places[-1] + 1) for places in filled)]
    # Where zero is the background itself, it also shows in the corners of the object's box.
    if not inner.all() or inner.min() == inner.max():
        return stack
    return replace(stack, voxels=inner, origin_um=None)
