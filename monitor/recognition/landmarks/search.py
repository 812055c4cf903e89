"""Landmarks on the wall of one cut-out object, without the work that its surroundings would take."""

import numpy as np
from scipy import ndimage

from pollenmon.monitor.recognition.landmarks.filter import BesselFilter, Points
from pollenmon.stack import Stack

_CELL = 4
"""The side of the cells in which the object is outlined, in working voxels."""


def find_on_wall(detector: BesselFilter, crop: Stack) -> Points:
    """Rows of z, y, x in the crop's voxels and score, for the object that fills most of the crop."""
    gray = detector.gray(crop.voxels, crop.spacing_um)
    cells, factors = gray.coarse(_CELL)
    labels, count = ndimage.label(cells > gray.background + gray.level / 6, np.ones((3, 3, 3)))
    if not count:
        return np.empty((0, 4))
    largest = int(np.argmax(np.bincount(labels.ravel())[1:]))
    box = np.array([(side.start, side.stop) for side in ndimage.find_objects(labels)[largest]]).T
    corners = np.round(box * factors * gray.steps + [[-2], [2]]).astype(np.int64)
    found = gray.in_stack_voxels(detector.peaks(gray, detector.threshold, corners))
    near_wall = ndimage.maximum_filter(labels == largest + 1, 3)
    cell = np.clip((found[:, :3] + 0.5) // factors, 0, np.array(cells.shape) - 1).astype(int)
    return np.asarray(found[near_wall[tuple(cell.T)]])
