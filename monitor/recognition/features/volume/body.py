"""Which voxels of a crop belong to the object in its middle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume

Mask = NDArray[np.bool_]
_LARGEST_SIDE = 64
_THRESHOLD = 0.33


@dataclass(frozen=True, eq=False)
class Body:
    solid: Grid
    """One inside the object, its hollows included, and zero elsewhere."""
    centre_um: NDArray[np.float64]
    reach_um: NDArray[np.float64]
    """From the centre to the farthest face of the bounding box, along z, y and x."""
    axes_um: NDArray[np.float64]
    """The diameters of the ellipsoid with the same second moments, longest first."""
    diameter_um: float
    """Of a ball with the same volume."""
    lit_share: float
    """The share of the solid that is bright."""
    found: bool
    """False where nothing stands out of the noise."""
    foreign: Grid | None
    """One plane that rises to one over the neighbours, if there are any."""

    def alone(self, signal: Grid) -> Grid:
        """The gray values with the neighbours faded out."""
        if self.foreign is None:
            return signal
        corner_um = [self.foreign.corner_um[0], *signal.corner_um[1:]]
        foreign = self.foreign.resampled(corner_um, (1, *signal.values.shape[1:]), signal.spacing_um, 0).values
        return signal.holding(signal.values * np.clip(2 - 4 * foreign, 0, 1))


def faces(volume: NDArray[Any]) -> NDArray[Any]:
    """The voxels on the six faces, which show the background however tight the crop."""
    return np.concatenate([volume[[0, -1]].ravel(), volume[:, [0, -1]].ravel(), volume[:, :, [0, -1]].ravel()])


def background_level(volume: NDArray[Any]) -> float:
    """The mean of the faces without their bright outliers: a median alone would round to whole gray values."""
    values = np.sort(faces(volume).astype(np.float32))
    low, middle = values[len(values) // 50], values[len(values) // 2]
    return float(values[values <= middle + 1.5 * (middle - low)].mean())


def find_body(signal: Grid, step_um: float) -> Body:
    """Find the object on voxels of about `step_um`, in gray values whose background is zero."""
    size_um = signal.spacing_um * signal.values.shape
    step_um = max(step_um, float(size_um.max()) / _LARGEST_SIDE)
    shape = np.maximum(np.round(size_um / step_um), 1)
    corner = signal.corner_um + (size_um - signal.spacing_um - step_um * (shape - 1)) / 2
    coarse = signal.resampled(corner, shape, step_um, 0.6 * step_um)
    window = _window(coarse.values.shape[1], coarse.values.shape[2])
    lit = _lit(coarse.values, window)
    if not (found := bool(lit.any())):
        lit[tuple(n // 2 for n in lit.shape)] = True
    own = _central_object(lit, window)
    alone = own & _without_neighbours(ndimage.binary_fill_holes(own.any(axis=0)), window)
    solid = _filled(alone if alone.any() else own)
    return _measured(coarse.holding(solid), lit, found)


def _window(height: int, width: int) -> Volume:
    y, x = (np.exp(-3 * np.linspace(-1, 1, n, dtype=np.float32) ** 2) for n in (height, width))
    return np.outer(y, x)


def _lit(values: Volume, window: Volume) -> Mask:
    """Above a share of the object's typical gray value, which neither margin nor a few bright spots move far."""
    low, middle = np.quantile(faces(values), [0.16, 0.5])
    floor = max(middle + 5 * (middle - low), 1e-3 * float(values.max()), 0)
    above = np.where(values > floor, values, 0)
    if not above.any():
        return np.zeros(values.shape, bool)
    typical = ((above.sum(axis=0) * window).sum() / (np.sqrt(above).sum(axis=0) * window).sum()) ** 2
    return np.asarray(values > max(_THRESHOLD * typical, floor))


def _central_object(lit: Mask, window: Volume) -> Mask:
    """The most central large piece, with the pieces around or within it, such as a wall that stands off its content."""
    labels, count = ndimage.label(lit)
    if count == 1:
        return lit
    boxes = np.array([[(side.start, side.stop) for side in box] for box in ndimage.find_objects(labels)])
    starts, stops = boxes[..., 0], boxes[..., 1]
    sizes = (stops - starts).prod(axis=1)
    keep = np.arange(count) == np.bincount(labels[lit], np.broadcast_to(window**2, lit.shape)[lit]).argmax() - 1
    for _ in range(2):
        start, stop = starts[keep].min(axis=0), stops[keep].max(axis=0)
        shared = np.maximum(np.minimum(stops, stop) - np.maximum(starts, start), 0).prod(axis=1)
        keep |= 2 * shared > np.minimum(sizes, (stop - start).prod())
    return np.asarray(np.append(False, keep)[labels])


def _filled(lit: Mask) -> Mask:
    """Add what is enclosed along at least two axes. Unlike a flood fill, this closes a torn or fading shell."""
    votes = np.zeros(lit.shape, np.uint8)
    for axis in range(3):
        place = np.arange(lit.shape[axis]).reshape([-1 if other == axis else 1 for other in range(3)])
        first = lit.argmax(axis, keepdims=True)
        last = lit.shape[axis] - 1 - np.flip(lit, axis).argmax(axis, keepdims=True)
        votes += (place >= first) & (place <= last) & lit.any(axis, keepdims=True)
    return votes >= 2


def _at_border(labels: NDArray[np.int32] | Mask) -> NDArray[np.int32]:
    return np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])


def _without_neighbours(outline: Mask, window: Volume) -> Mask:
    """Cut off, at its neck, whatever touches the object and runs out of the crop."""
    if not _at_border(outline).any() or outline.all():
        return outline
    depth = ndimage.distance_transform_edt(outline)
    heart = np.unravel_index(np.argmax(depth * window), depth.shape)
    for neck in depth[heart] * np.array([0.35, 0.55, 0.75]):
        cores = ndimage.label(depth > neck)[0]
        core = cores == cores[heart]
        if not _at_border(core).any():
            beyond = ndimage.distance_transform_edt(~core) - neck
            rest = ndimage.label(outline & (beyond > 0))[0]
            leaving = np.intersect1d(_at_border(rest), rest[beyond > 2])
            return np.asarray(outline & ~np.isin(rest, leaving[leaving > 0]))
    return outline


def _foreign(solid: Grid, lit: Mask) -> Grid | None:
    """What is lit beside the object's middle planes, spread out up to where the object begins."""
    outline, planes = solid.values.any(axis=0), np.flatnonzero(solid.values.any(axis=(1, 2)))
    beside = lit[planes[len(planes) // 4] : planes[3 * len(planes) // 4] + 1].any(axis=0) & ~outline
    if beside.sum() < 4:
        return None
    near = ndimage.binary_dilation(beside, np.ones((3, 3)), iterations=2, mask=~outline)
    return solid.holding(near[None])


def _measured(solid: Grid, lit: Mask, found: bool) -> Body:
    step_um = float(solid.spacing_um[0])
    points = np.stack(np.nonzero(solid.values)) * step_um + solid.corner_um[:, None]
    centre = points.mean(axis=1)
    points -= centre[:, None]
    variances = np.linalg.eigvalsh(points @ points.T / points.shape[1])[::-1] + step_um**2 / 12
    diameter_um = step_um * float(np.cbrt(6 / np.pi * points.shape[1]))
    reach_um = np.abs(points).max(axis=1) + step_um / 2
    lit_share = float(solid.values[lit].sum()) / points.shape[1]
    return Body(solid, centre, reach_um, np.sqrt(20 * variances), diameter_um, lit_share, found, _foreign(solid, lit))
