"""The objects in a stack or a single image.

Outlines are found from above, where a hollow, folded or fading shell is a solid silhouette. Depth comes afterwards.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.frames import Rectangle, extent_of
from pollenmon.monitor.recognition.segmentation.coarse import Coarse, coarsen
from pollenmon.monitor.recognition.segmentation.depth import Layer, layers
from pollenmon.monitor.recognition.segmentation.foreground import Foreground, find_foreground
from pollenmon.monitor.recognition.segmentation.masks import SQUARE, Mask, area, filled, solidity, with_margin
from pollenmon.monitor.recognition.segmentation.splitting import split
from pollenmon.stack import Stack, Vector

SMALLEST_DIAMETER_UM = 4.0
_SLIVER_UM = 6.5
_PAD = 4
_CONTRAST_IN_NOISE = 2.5


@dataclass(frozen=True, eq=False)
class Found:
    """One object. Positions are the stage's, or from the first voxel of a stack that has no stage position."""

    centre_um: Vector
    bounds: Rectangle
    diameter_um: float
    """Of the circle with its silhouette's area."""
    length_um: float
    width_um: float
    """Of the ellipse with its silhouette's moments."""
    height_um: float
    solidity: float
    brightness: float
    """Above the background."""
    touches_border: bool
    """In x or y."""
    touches_another: bool
    cut_in_depth: bool
    walled: bool
    box: tuple[slice, slice, slice]
    """In bins of the coarse volume."""
    silhouette: Mask
    """Within the box."""
    free_planes: slice
    """The coarse planes that it shares with no object above or below it."""

    def pixels_in(self, window: tuple[slice, ...], shape: tuple[int, ...]) -> Mask:
        """Its silhouette in a window on the view that holds all of it."""
        pixels = np.zeros(shape, bool)
        top, left = self.box[1].start - window[0].start, self.box[2].start - window[1].start
        pixels[top : top + self.silhouette.shape[0], left : left + self.silhouette.shape[1]] = self.silhouette
        return pixels


@dataclass(frozen=True, eq=False)
class Segmentation:
    objects: tuple[Found, ...]
    coarse: Coarse
    view: NDArray[np.float32]
    """The coarse volume's brightest values, from above."""
    occupied: Mask
    """The pixels of the view that objects cover."""

    @property
    def coverage(self) -> float:
        return float(np.count_nonzero(self.occupied) / self.occupied.size)


def detect(stack: Stack) -> Segmentation:
    coarse = coarsen(stack)
    view = coarse.from_above()
    occupied = np.zeros(view.shape, bool)
    foreground = find_foreground(view, coarse.bin_um[2]) if min(view.shape) > 2 else None
    if foreground is None:
        return Segmentation((), coarse, view, occupied)
    smallest = max(np.pi / 4 * SMALLEST_DIAMETER_UM**2 / (coarse.bin_um[1] * coarse.bin_um[2]), 4)
    objects = []
    for window, parts in _islands(foreground, smallest):
        for part in parts:
            occupied[window] |= part
            touching = len(parts) > 1 and _touches(part, parts)
            for layer in layers(coarse.volume[:, *window], part, foreground.mask[window], stack):
                brightness = float(foreground.signal[window][layer.silhouette].mean())
                objects.append(_measure(coarse, window, layer, brightness, touching))
    return Segmentation(tuple(found for found in objects if not _is_sliver(found)), coarse, view, occupied)


def joined(stack: Stack, segmentation: Segmentation, parts: Sequence[Found]) -> Found | None:
    """Touching objects as one, for a caller who knows of objects that have lobes."""
    window = _window(
        *(slice(min(p.box[axis].start for p in parts), max(p.box[axis].stop for p in parts)) for axis in (1, 2))
    )
    occupied = segmentation.occupied[window]
    mask = np.any([part.pixels_in(window, occupied.shape) for part in parts], axis=0)
    candidates = layers(segmentation.coarse.volume[:, *window], filled(mask), occupied, stack)
    layer = max(candidates, key=lambda layer: area(layer.silhouette), default=None)
    if layer is None:
        return None
    return _measure(segmentation.coarse, window, layer, max(part.brightness for part in parts), touching=False)


def central_object(crop: Stack) -> Found | None:
    """The object that a crop was cut out for: the largest of those over its middle."""
    middle_um = extent_of(crop).centre_um
    central = [found for found in detect(crop).objects if found.bounds.contains(*middle_um)]
    return max(central, key=lambda found: found.diameter_um, default=None)


def _islands(foreground: Foreground, smallest: float) -> Iterator[tuple[tuple[slice, slice], list[Mask]]]:
    """Each connected patch: a window on the view, and the silhouettes of the objects in it."""
    islands, _ = ndimage.label(_with_hollows(foreground.mask), SQUARE)
    for index, (rows, columns) in enumerate(ndimage.find_objects(islands), start=1):
        window = _window(rows, columns)
        island = islands[window] == index
        if area(island) >= smallest:
            parts = (part[1:-1, 1:-1] for part in split(with_margin(island, 1), foreground.within(window, 1)))
            local = foreground.within(window)
            yield window, [part for part in parts if area(part) >= smallest and _stands_out(part, local)]


def _window(rows: slice, columns: slice) -> tuple[slice, slice]:
    return np.s_[max(rows.start - _PAD, 0) : rows.stop + _PAD, max(columns.start - _PAD, 0) : columns.stop + _PAD]


def _with_hollows(mask: Mask) -> Mask:
    """Fill holes, and the inside of a ring with a small break in it, as a pore or a furrow leaves in a section."""
    padded = filled(with_margin(mask, 3))
    thick = ndimage.maximum_filter(padded, 3)
    hollows, _ = ndimage.label(filled(thick) & ~thick)
    for index, (rows, columns) in enumerate(ndimage.find_objects(hollows), start=1):
        window = np.s_[rows.start - 2 : rows.stop + 2, columns.start - 2 : columns.stop + 2]
        hollow = hollows[window] == index
        if area(hollow) > 12 and solidity(hollow) > 0.88:
            padded[window] |= ndimage.maximum_filter(hollow, 5)
    return filled(padded)[3:-3, 3:-3]


def _stands_out(part: Mask, foreground: Foreground) -> bool:
    """Noise, haze or the gap in a clump has little rim of its own, or is no brighter than its surround."""
    if area(foreground.rims & part) < np.sqrt(area(part)):
        return False
    around = np.sort(foreground.signal[~foreground.mask & ~part])
    level = around[around.size // 4] if around.size else 0.0
    return bool(foreground.signal[part].mean() - level > _CONTRAST_IN_NOISE * foreground.noise[part].mean())


def _is_sliver(found: Found) -> bool:
    """So little of it reaches into the field that one object cannot be told from several."""
    return found.touches_border and min(found.bounds.height_um, found.bounds.width_um) <= _SLIVER_UM


def _touches(part: Mask, parts: list[Mask]) -> bool:
    near = ndimage.binary_dilation(part, SQUARE)
    return any(other is not part and (near & other).any() for other in parts)


def _measure(coarse: Coarse, window: tuple[slice, slice], layer: Layer, brightness: float, touching: bool) -> Found:
    rows, columns = np.nonzero(layer.silhouette)
    silhouette = layer.silhouette[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    rows, columns = rows + window[0].start, columns + window[1].start
    _, height_um, width_um = coarse.bin_um
    offsets_um = np.array([(rows - rows.mean()) * height_um, (columns - columns.mean()) * width_um])
    variances = np.linalg.eigvalsh(offsets_um @ offsets_um.T / rows.size) + width_um**2 / 12
    box = np.s_[
        int(layer.low + 0.5) : int(np.ceil(layer.high + 0.5)),
        int(rows.min()) : int(rows.max()) + 1,
        int(columns.min()) : int(columns.max()) + 1,
    ]
    last_row, last_column = np.subtract(coarse.volume.shape[1:], 1)
    on_border = area((rows == 0) | (rows == last_row) | (columns == 0) | (columns == last_column))
    return Found(
        centre_um=(
            coarse.position_um(0, (layer.low + layer.high) / 2),
            coarse.position_um(1, float(rows.mean())),
            coarse.position_um(2, float(columns.mean())),
        ),
        bounds=Rectangle(
            *(coarse.position_um(axis, box[axis].start - 0.5) for axis in (1, 2)),
            *(coarse.position_um(axis, box[axis].stop - 0.5) for axis in (1, 2)),
        ),
        diameter_um=float(2 * np.sqrt(rows.size * height_um * width_um / np.pi)),
        length_um=float(4 * np.sqrt(variances[1])),
        width_um=float(4 * np.sqrt(variances[0])),
        height_um=max(layer.high - layer.low, 1) * coarse.bin_um[0],
        solidity=solidity(silhouette),
        brightness=brightness,
        touches_border=on_border > max(silhouette.shape) / 20,
        touches_another=touching,
        cut_in_depth=layer.cut,
        walled=layer.walled,
        box=box,
        silhouette=silhouette,
        free_planes=layer.free_planes,
    )
