"""Cutting one object out of its stack, at full resolution."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.segmentation.coarse import without_gaps
from pollenmon.monitor.recognition.segmentation.detect import Found, Segmentation
from pollenmon.monitor.recognition.segmentation.masks import Mask
from pollenmon.stack import Stack

MARGIN_UM = 3.5


def cut_out(stack: Stack, segmentation: Segmentation, found: Found) -> Stack:
    """Its raw gray values with a margin, like a reference file. Neighbours and hot pixels give way to background."""
    coarse = segmentation.coarse
    bins = _bins_with_margin(segmentation, found)
    box = tuple(
        slice(span.start * factor, span.stop * factor if span.stop < count else length)
        for span, factor, count, length in zip(
            bins, coarse.factors, coarse.volume.shape, stack.voxels.shape, strict=True
        )
    )
    voxels = np.array(stack.voxels[box])
    if voxels.dtype.kind == "f":
        voxels = without_gaps(voxels)
    _remove_hot_pixels(voxels, float(segmentation.view[found.box[1:]].max()) + 2 * found.brightness)

    neighbours, free = _surroundings(segmentation, found, bins)
    if neighbours.any():
        rows, columns = (
            np.minimum(np.arange(voxels.shape[axis]) // coarse.factors[axis], free.shape[axis - 1] - 1)
            for axis in (1, 2)
        )
        _paint_over(voxels, neighbours[rows][:, columns], free[rows][:, columns])

    corner = np.add(stack.origin_um or 0.0, np.multiply([span.start for span in box], stack.spacing_um))
    z, y, x = corner.tolist()
    return replace(stack, voxels=voxels, origin_um=(z, y, x), colour=None)


def _bins_with_margin(segmentation: Segmentation, found: Found) -> tuple[slice, ...]:
    coarse = segmentation.coarse
    # An object that fades with depth is deeper than it looks, so it is given at least its width.
    middle, reach = (found.box[0].start + found.box[0].stop) / 2, found.width_um / coarse.bin_um[0] / 2
    planes = slice(min(found.box[0].start, round(middle - reach)), max(found.box[0].stop, round(middle + reach)))
    limits = (found.free_planes, slice(0, coarse.volume.shape[1]), slice(0, coarse.volume.shape[2]))
    margins = (max(round(MARGIN_UM / size_um), 1) for size_um in coarse.bin_um)
    return tuple(
        slice(max(span.start - margin, limit.start), min(span.stop + margin, limit.stop))
        for span, margin, limit in zip((planes, *found.box[1:]), margins, limits, strict=True)
    )


def _surroundings(segmentation: Segmentation, found: Found, bins: tuple[slice, ...]) -> tuple[Mask, Mask]:
    """The pixels that belong to neighbours or their glow, and those that are clear of every object."""
    occupied = segmentation.occupied[bins[1:]]
    own = np.zeros(occupied.shape, bool)
    top, left = found.box[1].start - bins[1].start, found.box[2].start - bins[2].start
    own[top : top + found.silhouette.shape[0], left : left + found.silhouette.shape[1]] = found.silhouette
    others = occupied & ~own
    if not others.any():
        return others, ~own
    to_own, to_others = ndimage.distance_transform_edt(~own), ndimage.distance_transform_edt(~others)
    neighbours = (to_others < 3) & (to_others < to_own)
    clear = ~neighbours & (to_own > 1.5)
    return neighbours, clear if clear.any() else ~own


def _paint_over(voxels: NDArray[Any], covered: Mask, clear: Mask) -> None:
    """Copy clear pixels of the same plane, so that the patch has the background's level and its noise."""
    rows, columns = np.nonzero(clear)
    darker = np.argsort(voxels.sum(axis=0, dtype=np.float32)[clear], kind="stable")[: max(3 * rows.size // 4, 1)]
    chosen = np.random.default_rng(0).choice(darker, np.count_nonzero(covered))
    voxels[:, covered] = voxels[:, rows[chosen], columns[chosen]]


def _remove_hot_pixels(voxels: NDArray[Any], suspect_above: float) -> None:
    """Optics spread a point over its neighbours; a voxel far above all four of them comes from the detector."""
    if voxels.max() <= suspect_above:
        return
    z, y, x = np.unravel_index(np.flatnonzero(voxels > suspect_above), voxels.shape)
    _, rows, columns = voxels.shape
    beside = [voxels[z, (y + dy) % rows, (x + dx) % columns] for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0))]
    brightest, floor = np.max(beside, axis=0), float(voxels.min())
    hot = voxels[z, y, x] - floor > 4 * (brightest - floor)
    voxels[z[hot], y[hot], x[hot]] = brightest[hot]
