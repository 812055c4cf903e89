"""Landmarks whose places are known exactly."""

import numpy as np
from scipy.spatial.transform import Rotation


def holed_shell(seed, spacing=(1, 1, 1), side=52):
    """A shell with three holes, and the holes' centres in voxels."""
    holes = 17 * Rotation.random(random_state=seed).apply([[1, 0, 0], [-0.5, 0.866, 0], [-0.5, -0.866, 0]])
    at = np.stack(np.meshgrid(*(np.arange(0, side, step) for step in spacing), indexing="ij"), -1) - (side - 1) / 2
    wall = np.exp(-(((np.linalg.norm(at, axis=-1) - 17) / 2.2) ** 2))
    for hole in holes:
        wall *= 1 - np.exp(-((np.linalg.norm(at - hole, axis=-1) / 4.5) ** 4))
    return wall.astype(np.float32), (holes + (side - 1) / 2) / spacing
