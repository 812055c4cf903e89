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
_VALLEY = 0.25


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


def layers(volume: NDArray[np.float32], silhouette: Mask, foreground: Mask, stack: Stack) -> Iterator[Layer]:
    if len(volume) == 1:
        yield Layer(silhouette, -0.5, 0.5, slice(0, 1), cut=False)
        return
    around = volume[:, ~foreground & ~silhouette]
    background = np.median(around, axis=1) if around.size else np.full(len(volume), volume.min())
    profile = volume[:, silhouette].mean(axis=1) - background
    cuts = [0, *_valleys(profile), len(volume)]
    edge = _EDGE_WIDEFIELD if stack.modality == "widefield" else _EDGE_SECTIONED
    for start, stop in pairwise(cuts):
        own = silhouette
        if len(cuts) > 2:
            view = (volume[start:stop] - background[start:stop, None, None]).max(axis=0) * silhouette
            own = filled(ndimage.binary_opening(view > 0.3 * np.percentile(view[silhouette], 95))) & silhouette
        if np.count_nonzero(own) >= 4:
            low, high = _ends(profile[start:stop], edge)
            cut = max(profile[start], profile[stop - 1]) > (edge + 1) / 2 * profile[start:stop].max()
            yield Layer(own, start + low, start + high, slice(start, stop), bool(cut))


def _valleys(profile: NDArray[Any]) -> list[int]:
    """The darkest plane of each stretch that is dark against both sides. A shell is as bright in every plane."""
    sides = np.minimum(np.maximum.accumulate(profile), np.maximum.accumulate(profile[::-1])[::-1])
    dark = (profile < _VALLEY * sides) & (sides > _VALLEY * profile.max()) & (sides > 0)
    stretches = np.flatnonzero(np.diff(dark, prepend=False, append=False)).reshape(-1, 2)
    return [int(start + profile[start:stop].argmin()) for start, stop in stretches]


def _ends(profile: NDArray[Any], share: float) -> tuple[float, float]:
    level = share * profile.max()
    if level <= 0:
        return -0.5, len(profile) - 0.5

    def rise(values: NDArray[Any]) -> float:
        first = int(np.argmax(values >= level))
        return first - float((values[first] - level) / (values[first] - values[first - 1])) if first else -0.5

    return rise(profile), len(profile) - 1 - rise(profile[::-1])
