"""Parting a silhouette into the objects that touch in it, by its shape. Lengths are in pixels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.segmentation import watershed

from pollenmon.monitor.recognition.segmentation.foreground import Foreground
from pollenmon.monitor.recognition.segmentation.masks import SQUARE, Mask, area, filled, solidity

_NECK = 0.82  # Two parts are two objects if the neck between them is narrower than this share of the smaller one.
_NECK_DEPTH = 0.9  # And narrower by more than the grid's own roughness.
_CONVEX = 0.93
_SMALLEST_CLUMP = 30


def split(silhouette: Mask, foreground: Foreground) -> list[Mask]:
    """The silhouette includes its holes, and has a margin of background all round."""
    if area(silhouette) < _SMALLEST_CLUMP:
        return [silhouette]
    parts = _split_clump(silhouette, foreground)
    return [piece for part in parts for piece in _shed_appendages(part)]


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
        if low == high or neck <= min(_NECK * heights[low], heights[low] - _NECK_DEPTH):
            continue
        if heights[low] < 3 or not _meet_at_an_angle((owner == low)[basins], (owner == high)[basins]):
            owner[owner == low] = high
    merged = owner[basins]
    return [merged == basin for basin in np.unique(owner[1:])]


def _meet_at_an_angle(one: Mask, other: Mask) -> bool:
    """Long objects that overlap have a wide neck, but together they are far from convex."""
    together = solidity(one | other)
    return together < 0.88 and min(solidity(one), solidity(other)) > max(together + 0.06, 0.9)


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


def _split_clump(mask: Mask, foreground: Foreground) -> list[Mask]:
    """A dark patch is either a hollow or the gap amid three or more objects. Opening a gap leaves convex parts."""
    parts = _split_at_necks(mask)
    if area(mask) < 3 * _SMALLEST_CLUMP:
        return parts
    shade = ndimage.gaussian_filter(foreground.signal, 0.7)
    level, opened, misshapen = np.median(shade[mask]), mask, _misshapen(mask, parts)
    for dark in (~foreground.mask, *(shade < darkness * level for darkness in (0.3, 0.55, 0.8))):
        if misshapen.sum() < 2 * _SMALLEST_CLUMP:
            break
        for patch in _dark_patches(mask & dark, misshapen):
            trial = [filled(part) for part in _split_at_necks(opened & ~patch) if area(part) > 8]
            shore = ndimage.binary_dilation(patch, SQUARE)
            if sum(area(part) >= _SMALLEST_CLUMP and (part & shore).any() for part in trial) < 3:
                continue
            left = _misshapen(mask, trial)
            if left.sum() < min(0.85 * misshapen.sum(), misshapen.sum() - area(patch & opened) - 8):
                parts, opened, misshapen = trial, opened & ~patch, left
    return parts if opened is mask else _regrown(parts, mask & ndimage.binary_dilation(foreground.rims))


def _regrown(parts: list[Mask], rims: Mask) -> list[Mask]:
    """A gap that was opened by its darkness may have taken an object's dim side with it."""
    labels = np.max([part * index for index, part in enumerate(parts, start=1)], axis=0)
    labels = watershed(np.zeros(rims.shape), labels, mask=rims | (labels > 0))
    return [filled(labels == index) for index in range(1, len(parts) + 1)]


def _dark_patches(dark: Mask, misshapen: NDArray[Any]) -> Iterator[Mask]:
    """The largest few that lie in misshapen parts, but for large convex ones, which are hollows or dim objects."""
    patches, _ = ndimage.label(dark, SQUARE)
    enclosed = ndimage.binary_erosion(misshapen > 0.2, SQUARE, iterations=2)
    areas = np.bincount(patches[enclosed], minlength=1)[1:]
    for index in np.argsort(-areas, kind="stable")[: min(area(areas > 1), 4)]:
        patch = patches == index + 1
        if area(patch) < 2 * _SMALLEST_CLUMP or solidity(patch) < 0.88:
            yield patch


def _misshapen(mask: Mask, parts: list[Mask]) -> NDArray[Any]:
    """For each pixel, from 0 in a convex part to 1 in one that is far from it, or too small to tell."""
    scores = np.zeros(mask.shape)
    for part in parts:
        large = area(part) >= _SMALLEST_CLUMP
        scores[part] = min(max((0.96 - solidity(part)) / 0.07, 0), 1) if large else 1
    return scores


def _shed_appendages(mask: Mask) -> list[Mask]:
    """A fibre that runs into a round body makes no neck, but a disc that fits the body does not fit the fibre."""
    if area(mask) < 2 * _SMALLEST_CLUMP or solidity(mask) > _CONVEX:
        return [mask]
    depth = ndimage.distance_transform_edt(mask)
    radius = 0.65 * depth.max()
    beyond = ndimage.distance_transform_edt(depth <= radius) - radius
    rest, count = ndimage.label(mask & (beyond > 1), SQUARE)
    appendages = [rest == index for index in range(1, count + 1) if beyond[rest == index].max() > max(0.6 * radius, 3)]
    body = mask & ~np.any(appendages, axis=0)
    return [body, *appendages] if appendages and solidity(body) > _CONVEX else [mask]
