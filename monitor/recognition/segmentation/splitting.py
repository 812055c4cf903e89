"""Parting a silhouette into the objects that touch in it: cut it freely, then undo the cuts that run through one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.segmentation.cuts import (
    SMALLEST_PART,
    cut_at_necks,
    cut_between_corners,
    cut_off_appendages,
    regrown,
)
from pollenmon.monitor.recognition.segmentation.foreground import Foreground
from pollenmon.monitor.recognition.segmentation.masks import SQUARE, Mask, area, closed, diameter, filled, solidity

_SMOOTH = 0.985
_HOLLOW = 0.88
_GAPS_TRIED = 4


def split(silhouette: Mask, foreground: Foreground) -> list[Mask]:
    """The silhouette includes its holes, and has a margin of background all round."""
    is_thread = not ndimage.minimum_filter(silhouette, 5).any()
    if is_thread or area(silhouette) < 2 * SMALLEST_PART or solidity(silhouette) > _SMOOTH:
        return [silhouette]
    parts = _smoothed(_cut_through_gaps(silhouette, foreground))
    parts = [piece for part in parts for piece in _cut_at_notches(part, foreground.signal)]
    parts = [piece for part in parts for piece in cut_between_corners(part)]
    if len(parts) < 2:
        return [silhouette]
    return _rejoined(_smoothed(regrown(parts, silhouette & foreground.rims)))


def _cut_through_gaps(mask: Mask, foreground: Foreground) -> list[Mask]:
    """A dark patch is either a hollow or the gap amid three or more objects. Opening a gap leaves convex parts."""
    parts = cut_at_necks(mask)
    if area(mask) < 3 * SMALLEST_PART:
        return parts
    opened, misshapen = mask, _misshapen(mask, parts)
    for dark in _darks(mask, foreground):
        if misshapen.sum() < 2 * SMALLEST_PART:
            break
        for patch, share in _dark_patches(mask & dark & ~foreground.rims, misshapen):
            trial = [filled(part) for part in cut_at_necks(opened & ~patch) if area(part) > 8]
            shore = ndimage.binary_dilation(patch, SQUARE)
            if sum(area(part) >= SMALLEST_PART and bool((part & shore).any()) for part in trial) < 3:
                continue
            left = _misshapen(mask, trial)
            if left.sum() < min(share * misshapen.sum(), misshapen.sum() - area(patch & opened) - 8):
                parts, opened, misshapen = trial, opened & ~patch, left
    return parts


def _darks(mask: Mask, foreground: Foreground) -> Iterator[Mask]:
    """True background first, then what is merely darker, for gaps that haze fills."""
    yield ~foreground.mask
    shade = ndimage.gaussian_filter(foreground.signal, 0.8)
    dark = ~foreground.mask | (shade < 0.3 * np.median(shade[mask]))
    yield dark
    yield dark | (shade < 0.8 * ndimage.grey_closing(shade, 9))


def _dark_patches(dark: Mask, misshapen: NDArray[Any]) -> Iterator[tuple[Mask, float]]:
    """Those in misshapen parts, singly and then together, each with the share of the misshapen that it may leave.

    Large convex ones are hollows or dim objects.
    """
    patches, count = ndimage.label(dark)
    areas = np.bincount(patches[ndimage.minimum_filter(misshapen > 0.2, 5)], minlength=count + 1)
    areas[0] = 0
    for index in np.flatnonzero((np.bincount(patches.ravel()) >= 2 * SMALLEST_PART) & (areas > 1)):
        areas[index] *= solidity(patches == index) < _HOLLOW
    gaps = area(areas > 1)
    yield from ((patches == index, 0.85) for index in np.argsort(-areas, kind="stable")[: min(gaps, _GAPS_TRIED)])
    if gaps > 1:
        yield (areas > 1)[patches], 0.4


def _misshapen(mask: Mask, parts: list[Mask]) -> NDArray[Any]:
    """For each pixel, from 0 in a convex part to 1 in one that is far from it, or too small to tell."""
    scores = np.zeros(mask.shape)
    for part in parts:
        scores[part] = min(max((0.96 - solidity(part)) / 0.07, 0), 1) if area(part) >= SMALLEST_PART else 1
    return scores


def _cut_at_notches(mask: Mask, signal: NDArray[np.float32]) -> list[Mask]:
    """Half-lit pixels fill the notches beside a small object, so its neck shows only without them."""
    if area(mask) < SMALLEST_PART or solidity(mask) > _SMOOTH:
        return [mask]
    half_lit = signal < 0.6 * ndimage.maximum_filter(signal, 3)
    core = ~ndimage.binary_dilation(~mask, SQUARE, iterations=3, mask=half_lit)
    parts = [piece for part in cut_at_necks(core) if area(part) > 8 for piece in cut_off_appendages(part)]
    return regrown(parts, mask) if len(parts) > 1 else [mask]


def _smoothed(parts: list[Mask]) -> list[Mask]:
    """A coarse ornament leaves bays in an outline, which would pass for necks."""
    if len(parts) < 2:
        return parts
    taken = np.any(parts, axis=0)
    return [filled(part | (closed(part, 1) & ~taken)) for part in parts]


def _rejoined(parts: list[Mask]) -> list[Mask]:
    parts = sorted(parts, key=area, reverse=True)
    for index in range(len(parts) - 1, 0, -1):
        shore = ndimage.binary_dilation(parts[index])
        seams = [area(shore & other) for other in parts[:index]]
        host = int(np.argmax(seams))
        if seams[host] and _are_one(parts[host], parts[index], seams[host]):
            parts[host] = filled(parts[host] | parts.pop(index))
    return parts


def _are_one(host: Mask, part: Mask, seam: int) -> bool:
    """Two objects touch along less than their width, and are less convex together than apart."""
    whole, width = filled(host | part), diameter(part)
    if seam > 1.3 * width or solidity(whole) > solidity(host) - 0.015:
        return True
    halves = width > 16 and area(part) > area(host) / 3
    return halves and seam > 0.5 * width and solidity(closed(whole, 3)) > 0.965
