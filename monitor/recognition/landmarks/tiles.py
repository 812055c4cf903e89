"""A filter's votes, gathered tile by tile. Votes add up, so tiles need not overlap and the sum is the same."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.landmarks.convolution import REACH, Axes, Convolution, Floats
from pollenmon.monitor.recognition.landmarks.gray import Gray
from pollenmon.monitor.recognition.landmarks.voting import cast_votes, evens_first

Corner = NDArray[np.int64]


@dataclass(frozen=True)
class Design:
    """A filter's basis functions, with lengths in working voxels."""

    order: int
    voting: tuple[float, ...]
    features: tuple[float, ...]
    eta: float
    sigma: float
    tile: int


def boxes(low: Corner, high: Corner, side: int) -> Iterator[tuple[Corner, Corner]]:
    """Cut a box into nearly equal ones that are no longer than `side`."""
    cuts = [np.linspace(a, b, -((a - b) // side) + 1).astype(np.int64) for a, b in zip(low, high, strict=True)]
    for spans in itertools.product(*map(itertools.pairwise, cuts)):
        starts, stops = np.array(spans).T
        yield starts, stops


class Tile:
    """The voters in one box, and the part of the `target` grid that their votes reach."""

    def __init__(self, design: Design, gray: Gray, low: Corner, high: Corner, target: Axes) -> None:
        self._order = design.order
        start, stop = (low - design.order) // 2 * 2, (high + design.order + 1) // 2 * 2
        z, y, x = map(np.arange, start, stop)
        grid = [z, evens_first(y), evens_first(x)]
        self._voters = list(map(slice, low - start, high - start))
        values, positions = gray.read(start - REACH * design.sigma, stop + REACH * design.sigma)
        smoothing = Convolution(positions, gray.steps.tolist(), grid, design.sigma, max(design.features))
        spectrum = smoothing.analyse(values)
        self._smoothed = np.array([smoothing.synthesise(spectrum * smoothing.kernel(k)) for k in design.features])
        reach = REACH * design.eta
        self.reached = tuple(
            slice(*np.searchsorted(axis, [a - reach, b + reach]))
            for axis, a, b in zip(target, start, stop, strict=True)
        )
        near = [axis[part] for axis, part in zip(target, self.reached, strict=True)]
        self.voting = Convolution(grid, (1, 1, 1), near, design.eta, max(design.voting))

    def spectra(self, weights: NDArray[np.float64]) -> list[Floats]:
        """The votes of each channel of `weights[frequency, product, channel]`, ready for the voting kernels."""
        used = weights.any(axis=(1, 2))
        smoothed = self._smoothed if used.all() else self._smoothed[used]
        return [self.voting.analyse(votes) for votes in cast_votes(smoothed, self._voters, weights[used], self._order)]


def tiles(design: Design, gray: Gray, target: Axes, within: NDArray[Any] | None = None) -> Iterator[Tile]:
    """Every tile whose votes reach the target. `within` is the two corners of the only voters that matter."""
    reach = REACH * design.eta
    first, last = gray.corners if within is None else np.clip(within, *gray.corners)
    low = np.maximum([axis[0] - reach for axis in target], first).astype(np.int64)
    high = np.minimum([axis[-1] + reach + 1 for axis in target], last).astype(np.int64)
    for corners in boxes(low, np.maximum(low, high), design.tile):
        yield Tile(design, gray, *corners, target)


def respond(
    design: Design, weights: NDArray[np.float64], gray: Gray, target: Axes, within: NDArray[Any] | None = None
) -> Floats:
    """Equation 5 on the `target` grid. `weights` is [feature frequency, product, voting frequency]."""
    response = np.zeros([len(axis) for axis in target], np.float32)
    for tile in tiles(design, gray, target, within):
        parts = [votes * tile.voting.kernel(k) for votes, k in zip(tile.spectra(weights), design.voting, strict=True)]
        response[tile.reached] += tile.voting.synthesise(sum(parts[1:], parts[0]))
    return response
