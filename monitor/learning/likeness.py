"""Sorting feature vectors into groups of look-alikes."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, ward

_COMPONENTS = 24


def _principal_components(features: NDArray[np.float32]) -> NDArray[np.float64]:
    centred = np.nan_to_num(features.astype(float) - np.nanmean(features, axis=0))
    # Clipping keeps one freak value from deciding a particle's group.
    scaled = np.clip(centred / np.maximum(centred.std(axis=0), 1e-9), -4, 4)
    _, axes = np.linalg.eigh(scaled.T @ scaled)
    return np.asarray(scaled @ axes[:, -_COMPONENTS:])


def groups_by_likeness(features: NDArray[np.float32]) -> list[NDArray[np.intp]]:
    """Row numbers, the most typical of each group first.

    Ward's tree is cut into more groups than there are likely to be kinds: naming a kind twice takes a moment, and
    picking a mixed group apart does not.
    """
    if len(features) < 2:
        return [np.arange(len(features))]
    points = _principal_components(features)
    memberships = fcluster(ward(points), math.ceil(1.5 * math.sqrt(len(points))), "maxclust")
    groups = [np.flatnonzero(memberships == number) for number in np.unique(memberships)]
    return [own[np.argsort(np.linalg.norm(points[own] - points[own].mean(axis=0), axis=1))] for own in groups]
