"""Parting a silhouette into the objects that touch in it, by its shape. Lengths are in pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.segmentation import watershed

Mask = NDArray[np.bool_]
SQUARE = np.ones((3, 3), bool)

_NECK = 0.82  # Two parts are two objects if the neck between them is narrower than this share of the smaller one.
_NECK_DEPTH = 0.9  # And narrower by more than the grid's own roughness.
_CONVEX = 0.93
_SMALLEST_CLUMP = 30


def split(silhouette: Mask, signal: NDArray[np.float32]) -> list[Mask]:
    """The silhouette has no holes, and a margin of background all round."""
    if np.count_nonzero(silhouette) < _SMALLEST_CLUMP:
        return [silhouette]
    parts = _split_clump(silhouette, ndimage.gaussian_filter(signal, 0.7))
    return [piece for part in parts for piece in _shed_appendages(part)]


def filled(mask: Mask) -> Mask:
    """The mask without its holes. Its first pixel is outside it."""
    outside, _ = ndimage.label(~mask)
    return np.asarray(outside != outside[0, 0])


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


def _split_at_necks(mask: Mask) -> list[Mask]:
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
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        one, other = basins[here], basins[there]
        meet = (one != other) & (one > 0) & (other > 0)
        widths = (depth[here][meet] + depth[there][meet]) / 2
        for a, b, width in zip(one[meet].tolist(), other[meet].tolist(), widths.tolist(), strict=True):
            pair = (min(a, b), max(a, b))
            widest[pair] = max(widest.get(pair, 0.0), width)
    return sorted(((width, *pair) for pair, width in widest.items()), reverse=True)


def _split_clump(mask: Mask, signal: NDArray[np.float32]) -> list[Mask]:
    """A dark patch is either a hollow or the gap amid three or more objects. Opening a gap leaves convex parts."""
    best = _split_at_necks(mask)
    area = np.count_nonzero(mask)
    if area < 3 * _SMALLEST_CLUMP:
        return best
    to_beat = _convex_area(best) + 0.15 * area
    level = np.median(signal[mask])
    for darkness in (0.15, 0.4, 0.65, 0.85):
        if to_beat > area:
            break
        gaps = _gaps(mask & (signal < darkness * level))
        if gaps.any():
            parts = [filled(part) for part in _split_at_necks(mask & ~gaps) if np.count_nonzero(part) > 8]
            if len(parts) > 2 and (score := _convex_area(parts)) > max(to_beat, 0.55 * area):
                best, to_beat = parts, score + 0.1 * area
    return best


def _gaps(dark: Mask) -> Mask:
    """All but the large, convex patches, which are hollows or dim objects."""
    patches, _ = ndimage.label(dark)
    gaps = dark.copy()
    for index in np.flatnonzero(np.bincount(patches.ravel())[1:] > _SMALLEST_CLUMP) + 1:
        if solidity(patches == index) > 0.88:
            gaps[patches == index] = False
    return gaps


def _convex_area(parts: list[Mask]) -> float:
    areas = [np.count_nonzero(part) for part in parts]
    return sum(
        area * min(max((solidity(part) - 0.89) / 0.06, 0), 1)
        for part, area in zip(parts, areas, strict=True)
        if area >= _SMALLEST_CLUMP
    )


def _shed_appendages(mask: Mask) -> list[Mask]:
    """A fibre that runs into a round body makes no neck, but a disc that fits the body does not fit the fibre."""
    if np.count_nonzero(mask) < 2 * _SMALLEST_CLUMP or solidity(mask) > _CONVEX:
        return [mask]
    depth = ndimage.distance_transform_edt(mask)
    radius = depth.max() / 2
    beyond = ndimage.distance_transform_edt(depth <= radius) - radius
    rest, count = ndimage.label(mask & (beyond > 1), SQUARE)
    appendages = [rest == index for index in range(1, count + 1) if beyond[rest == index].max() > max(radius / 2, 3)]
    return [mask & ~np.any(appendages, axis=0), *appendages] if appendages else [mask]
