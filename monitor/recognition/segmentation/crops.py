"""Cutting one object out of its stack, at full resolution."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.segmentation.coarse import without_gaps
from pollenmon.monitor.recognition.segmentation.detect import Found, Segmentation
from pollenmon.monitor.recognition.segmentation.ellipsoids import Ellipsoid, fit_ellipsoid
from pollenmon.monitor.recognition.segmentation.masks import Mask
from pollenmon.stack import Stack

MARGIN_UM = 3.5
_GLOW = 3  # Coarse pixels around a neighbour that its light reaches.
_LEEWAY_UM = 2.5  # How far an object may stand out from its ellipsoid, where no neighbour is nearer.
_SHAPELESS_UM = 0.5
_INSIDE_UM = -0.3


def cut_out(stack: Stack, segmentation: Segmentation, found: Found) -> Stack:
    """Its raw gray values with a margin, like a reference file. Hot pixels and sectioned neighbours are removed."""
    coarse = segmentation.coarse
    shape = fit_ellipsoid(segmentation, found) if found.touches_another else None
    bins = _bins_with_margin(segmentation, found, shape)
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
    z, y, x = np.add(coarse.origin_um, np.multiply([span.start for span in box], stack.spacing_um)).tolist()
    crop = replace(stack, voxels=voxels, origin_um=(z, y, x), colour=None)

    own = found.pixels_in(bins[1:], segmentation.view[bins[1:]].shape)
    others = segmentation.occupied[bins[1:]] & ~own
    # In widefield, a neighbour's haze is everywhere, and the edges of a patch mislead more than the neighbour does.
    if others.any() and stack.modality != "widefield":
        rows, columns = (
            np.minimum(np.arange(voxels.shape[axis]) // coarse.factors[axis], own.shape[axis - 1] - 1)
            for axis in (1, 2)
        )
        to_own, to_others = (ndimage.distance_transform_edt(~mask)[rows][:, columns] for mask in (own, others))
        foreign = np.broadcast_to((to_others < _GLOW) & (to_others < to_own), voxels.shape)
        if shape:
            foreign = _foreign_voxels(crop, shape, _neighbours(segmentation, found), to_others < _GLOW, foreign[0])
        clear = (to_others >= _GLOW) & (to_own > 1.5)
        _paint_over(voxels, foreign, clear if clear.any() else to_own > 0)
    return crop


def _neighbours(segmentation: Segmentation, found: Found) -> list[Ellipsoid]:
    near = found.bounds.grown(MARGIN_UM)
    others = (one for one in segmentation.objects if one is not found and near.intersection(one.bounds).area_um2)
    return [shape for one in others if (shape := fit_ellipsoid(segmentation, one))]


def _foreign_voxels(crop: Stack, own: Ellipsoid, neighbours: list[Ellipsoid], near_others: Mask, theirs: Mask) -> Mask:
    """A cut straight down would give one object's wall to the other, so the seam follows their shapes."""
    z_um, y_um, x_um = np.ix_(
        *(
            start + np.arange(length) * step
            for start, length, step in zip(crop.origin_um or (0, 0, 0), crop.voxels.shape, crop.spacing_um, strict=True)
        )
    )
    y_um, x_um = np.broadcast_arrays(y_um[0], x_um[0])
    shadows = [shape.outside_um(None, y_um, x_um) < _LEEWAY_UM for shape in neighbours]
    contested = np.any([near_others, *shadows], axis=0)
    points = (z_um[:, 0] if crop.is_volume else None, y_um[contested], x_um[contested])
    shapeless = (theirs & ~np.any([np.zeros_like(theirs), *shadows], axis=0))[contested]
    allowed_um = np.where(shapeless, _SHAPELESS_UM, _LEEWAY_UM)
    for shape in neighbours:
        allowed_um = np.minimum(allowed_um, shape.outside_um(*points))
    foreign = np.zeros(crop.voxels.shape, bool)
    foreign[:, contested] = own.outside_um(*points) > np.maximum(allowed_um, _INSIDE_UM)
    return foreign


def _bins_with_margin(segmentation: Segmentation, found: Found, shape: Ellipsoid | None) -> tuple[slice, ...]:
    coarse = segmentation.coarse
    # An object that fades with depth, or into haze, is deeper than it looks, so it is given as much as it is long.
    middle = (found.centre_um[0] - coarse.position_um(0, -0.5)) / coarse.bin_um[0]
    reach = min(found.length_um, 1.5 * found.width_um) / 2 / coarse.bin_um[0]
    spans = [_widened(found.box[0], middle, reach), *found.box[1:]]
    if shape:
        for axis in (1, 2):
            middle = (shape.centre_um[axis] - coarse.position_um(axis, -0.5)) / coarse.bin_um[axis]
            spans[axis] = _widened(spans[axis], middle, shape.reach_um[axis - 1] / coarse.bin_um[axis])
    limits = (found.free_planes, slice(0, coarse.volume.shape[1]), slice(0, coarse.volume.shape[2]))
    margins = (math.ceil(MARGIN_UM / size_um) for size_um in coarse.bin_um)
    return tuple(
        slice(max(span.start - margin, limit.start), min(span.stop + margin, limit.stop))
        for span, margin, limit in zip(spans, margins, limits, strict=True)
    )


def _widened(span: slice, middle: float, reach: float) -> slice:
    return slice(min(span.start, round(middle - reach)), max(span.stop, round(middle + reach)))


def _paint_over(voxels: NDArray[Any], foreign: Mask, clear: Mask) -> None:
    """Copy clear pixels of the same plane, so that the patch has the background's level and its noise."""
    rows, columns = np.nonzero(clear)
    darker = np.argsort(voxels.sum(axis=0, dtype=np.float32)[clear], kind="stable")[: max(3 * rows.size // 4, 1)]
    covered = foreign.any(axis=0)
    chosen = np.random.default_rng(0).choice(darker, np.count_nonzero(covered))
    voxels[:, covered] = np.where(foreign[:, covered], voxels[:, rows[chosen], columns[chosen]], voxels[:, covered])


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
