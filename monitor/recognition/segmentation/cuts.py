"""Three ways to cut a silhouette by its shape alone. Lengths are in pixels, and masks have an empty margin."""

import math
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.draw import line
from skimage.segmentation import watershed

from pollenmon.monitor.recognition.segmentation.masks import SQUARE, Mask, area, diameter, filled, solidity

SMALLEST_PART = 30
_NECK = 0.82  # Two parts are two objects if the neck between them is narrower than this share of the smaller one.
_NECK_DEPTH = 0.9  # And narrower by more than the grid's own roughness.
_CONVEX = 0.93
_CLUMPED = 0.91


def cut_at_necks(mask: Mask) -> list[Mask]:
    """A watershed of the distance from the outline, less its shallow divides."""
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(mask), 0.6)
    peaks, count = ndimage.label(mask & (depth == ndimage.maximum_filter(depth, 3)), SQUARE)
    if count < 2:
        return [mask]
    basins = watershed(-depth, peaks, mask=mask, connectivity=2)
    heights = np.zeros(count + 1)
    heights[peaks[peaks > 0]] = depth[peaks > 0]
    owner = np.arange(count + 1)
    for neck, *pair in _necks(basins, depth):
        low, high = sorted(owner[pair], key=lambda basin: heights[basin])
        if neck > min(_NECK * heights[low], heights[low] - _NECK_DEPTH):
            owner[owner == low] = high
    merged = owner[basins]
    return [merged == basin for basin in np.unique(owner[1:])]


def _necks(basins: NDArray[Any], depth: NDArray[Any]) -> list[tuple[float, int, int]]:
    """The half width at which each two basins meet, the widest first."""
    widest: dict[tuple[int, int], float] = {}
    for here, there in ((np.s_[1:, :], np.s_[:-1, :]), (np.s_[:, 1:], np.s_[:, :-1])):
        one, other = basins[here], basins[there]
        meet = (one != other) & (one > 0) & (other > 0)
        widths = (depth[here][meet] + depth[there][meet]) / 2
        for a, b, width in zip(one[meet].tolist(), other[meet].tolist(), widths.tolist(), strict=True):
            pair = (min(a, b), max(a, b))
            widest[pair] = max(widest.get(pair, 0.0), width)
    return sorted(((width, *pair) for pair, width in widest.items()), reverse=True)


def cut_between_corners(mask: Mask) -> list[Mask]:
    """Objects that overlap widely make no neck, but leave two sharp corners, and a cut between those frees one."""
    if area(mask) < 3 * SMALLEST_PART or solidity(mask) > _CLUMPED:
        return [mask]
    enclosure = np.where(mask, 0, ndimage.gaussian_filter(mask.astype(np.float32), 2.5, mode="constant"))
    corners = np.argwhere((enclosure > 0.6) & (enclosure == ndimage.maximum_filter(enclosure, 7)))
    corners = corners[np.argsort(-enclosure[*corners.T], kind="stable")[:8]]
    for one, other in sorted(combinations(corners.tolist(), 2), key=lambda pair: math.dist(*pair))[:10]:
        cut = mask.copy()
        cut[line(*one, *other)] = False
        pieces, _ = ndimage.label(cut)
        sides = [pieces == index + 1 for index in np.flatnonzero(np.bincount(pieces.ravel())[1:] >= SMALLEST_PART)]
        if len(sides) != 2 or math.dist(one, other) > 0.95 * min(map(diameter, sides)):
            continue
        if max(map(solidity, sides)) > _CONVEX:
            parts = (part for side in regrown(sides, mask) for part in cut_at_necks(side))
            return [piece for part in parts for piece in cut_between_corners(part)]
    return [mask]


def cut_off_appendages(mask: Mask) -> list[Mask]:
    """A fibre or a speck against a round body makes no neck, but a disc that fits the body does not fit into it."""
    if area(mask) < 2 * SMALLEST_PART or solidity(mask) > 0.97:
        return [mask]
    depth = ndimage.distance_transform_edt(mask)
    radius = 0.65 * depth.max()
    beyond = ndimage.distance_transform_edt(depth <= radius) - radius
    rest, _ = ndimage.label(mask & (beyond > 0.5), SQUARE)
    pieces = (rest == index + 1 for index in np.flatnonzero(np.bincount(rest[beyond > 3], minlength=1)[1:]))
    # The tip of a long body also lies beyond the disc, but is broader at its base than it is long.
    appendages = [piece for piece in pieces if beyond[piece].max() > 0.55 * area(piece & (beyond <= 1.5))]
    body = mask & ~np.any(appendages, axis=0)
    return [body, *appendages] if appendages and solidity(body) > _CONVEX else [mask]


def regrown(parts: list[Mask], room: Mask) -> list[Mask]:
    """Each part, with the pixels of `room` that it is the nearest to."""
    labels = np.zeros(room.shape, np.int32)
    for index, part in sorted(enumerate(parts, start=1), key=lambda entry: area(entry[1])):
        labels[part] = index
    labels = watershed(np.zeros(room.shape), labels, mask=room | (labels > 0))
    return [filled(part) for index in range(1, len(parts) + 1) if (part := labels == index).any()]
