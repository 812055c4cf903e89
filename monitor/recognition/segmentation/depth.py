"""Where along the focus axis the object under a silhouette lies, or the objects, if one is above another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.segmentation.masks import Mask, filled
from pollenmon.stack import Stack

_EDGE_SECTIONED = 0.15  # Low, because the far side of an object fades.
_EDGE_WIDEFIELD = 0.7


@dataclass(frozen=True, eq=False)
class Layer:
    """One object. Depths are in coarse planes."""

    silhouette: Mask
    low: float
    high: float
    free_planes: slice
    """Those that it shares with no object above or below it."""
    cut: bool
    """Whether the stack ends inside it."""
    walled: bool
    """Whether its middle plane is brighter along the outline than within."""


def layers(volume: NDArray[np.float32], silhouette: Mask, foreground: Mask, stack: Stack) -> Iterator[Layer]:
    around = volume[:, ~foreground & ~silhouette]
    background = np.sort(around, axis=1)[:, around.shape[1] // 2] if around.size else np.full(len(volume), volume.min())
    if len(volume) == 1:
        yield Layer(silhouette, -0.5, 0.5, slice(0, 1), False, _is_walled(volume[0] - background[0], silhouette, 0.9))
        return
    inside = np.sort(volume[:, silhouette], axis=1) - background[:, None]
    profile, brightest = inside.mean(axis=1), inside[:, int(0.97 * inside.shape[1])]
    # A hollow shell has little light in some planes, but in each of them some wall.
    cuts = [0, *(cut for cut in _valleys(profile) if _is_valley(brightest, 0.4)[cut]), len(volume)]
    widefield = stack.modality == "widefield"
    edge = _EDGE_WIDEFIELD if widefield else _EDGE_SECTIONED
    for start, stop in pairwise(cuts):
        own = silhouette
        if len(cuts) > 2:
            view = (volume[start:stop] - background[start:stop, None, None]).max(axis=0) * silhouette
            own = filled(ndimage.binary_opening(view > 0.3 * np.percentile(view[silhouette], 95))) & silhouette
        if np.count_nonzero(own) >= 4:
            low, high = _ends(profile[start:stop], edge)
            cut = max(profile[start], profile[stop - 1]) > (edge + 1) / 2 * profile[start:stop].max()
            middle = min(start + round((low + high) / 2), stop - 1)
            walled = _is_walled(volume[middle] - background[middle], own, 0.95 if widefield else 1.15)
            yield Layer(own, start + low, start + high, slice(start, stop), bool(cut), walled)


def _is_walled(plane: NDArray[Any], silhouette: Mask, ratio: float) -> bool:
    inner = ndimage.minimum_filter(silhouette, 5, mode="constant")
    band = np.sort(plane[silhouette & ~inner])
    return bool(inner.any() and band[int(0.8 * band.size)] > ratio * plane[inner].mean())


def _is_valley(profile: NDArray[Any], share: float) -> NDArray[np.bool_]:
    sides = np.minimum(np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1])
    return np.asarray((profile < share * sides) & (sides > 0.2 * profile.max()) & (sides > 0))


def _valleys(profile: NDArray[Any]) -> list[int]:
    """The darkest plane of each stretch that is dark against both sides."""
    stretches = np.flatnonzero(np.diff(_is_valley(profile, 0.25), prepend=False, append=False)).reshape(-1, 2)
    return [int(start + profile[start:stop].argmin()) for start, stop in stretches]


def _ends(profile: NDArray[Any], share: float) -> tuple[float, float]:
    level = share * profile.max()
    if level <= 0:
        return -0.5, len(profile) - 0.5

    def rise(values: NDArray[Any]) -> float:
        first = int(np.argmax(values >= level))
        return first - float((values[first] - level) / (values[first] - values[first - 1])) if first else -0.5

    return rise(profile), len(profile) - 1 - rise(profile[::-1])
