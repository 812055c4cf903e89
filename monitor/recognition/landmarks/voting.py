"""From smoothed gray values to the scalar fields of equation 5, streamed through a few planes of memory.

Votes are cast by one voxel in four, those whose coordinates are all even or all odd. The products are too smooth to
alias on that lattice, and the voting kernel fills in between, so it saves three quarters of the arithmetic.
"""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.landmarks.kernels import (
    Floats,
    couple,
    derivative_terms,
    differentiate,
    differentiate_votes,
    product_terms,
)
from pollenmon.monitor.recognition.landmarks.planes import Chain, Layout


def evens_first(axis: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([axis[::2], axis[1::2]])


def _voting_quarter(z: int) -> int:
    return 3 * (z % 2)


class _Stream:
    """Each derivative lags one plane behind the field that it is taken of."""

    def __init__(self, layout: Layout, voters: Sequence[slice], weights: NDArray[np.float64], order: int) -> None:
        rows, factors, coefficients = product_terms(order)
        rows = rows[np.isin(rows[:, 0], np.nonzero(weights)[1])]
        self._products = (rows, factors, coefficients, np.ascontiguousarray(weights, np.float32))
        self.top = top = isqrt(rows[:, 1].max(initial=0))
        """The highest rank that is voted into."""
        self._layout, self._order, self._planes = layout, order, voters[0]
        self._spans = [layout.span(voters[1], margin) for margin in range(order + 1)]
        self._mask = layout.mask(*voters[1:])
        frequencies, _, channels = weights.shape
        self._up = Chain(layout, frequencies, [max(order - l + 1, 3) for l in range(order)] + [1])
        self._votes = Chain(layout, channels, [top - l + 1 for l in range(top)] + [3], quarters=1)
        # Without derivatives, one plane for each parity keeps the quarters that never vote at zero.
        self._down = Chain(layout, channels, [2] + [3] * (top - 1))

    def raise_ranks(self, z: int, scalars: Floats) -> None:
        """Equation 6. It completes the features of the plane `order` before `z`."""
        up, order = self._up, self._order
        self._layout.voxels(up.plane(0, z))[:] = scalars
        for l in range(min(order, (z - self._planes.start + order) // 2)):
            at, span = z - l - 1, self._spans[order - l - 1]
            only = _voting_quarter(at) if l == order - 1 else -1
            differentiate(
                up.around(l, at), up.plane(l + 1, at), *derivative_terms(l, +1), self._layout.width, span, only
            )

    def vote(self, z: int) -> None:
        up, votes, quarter = self._up, self._votes, _voting_quarter(z)
        if z < self._planes.stop:
            features, mask = up.numbers(z, quarter), self._mask[quarter]
            couple(up.runs, features, mask, self._spans[0], *self._products, votes.runs, votes.numbers(z))
        else:
            votes.runs[votes.numbers(z)] = 0

    def lower_ranks(self, z: int) -> Floats:
        """Equation 4, summed over the ranks as in Horner's scheme. It completes the plane `top` before `z`."""
        votes, down, top, width = self._votes, self._down, self.top, self._layout.width
        if top == 0:
            down.plane(0, z)[:, :, _voting_quarter(z)] = votes.plane(0, z)[:, :, 0]
        for l in reversed(range(top)):
            at, span, terms = z - (top - l), self._spans[top - l], derivative_terms(l + 1, -1)
            out, quarter, own = down.plane(l, at), _voting_quarter(at), votes.plane(l, at)[:, :, 0]
            if l == top - 1:
                differentiate_votes(votes.around(top, at), out, *terms, width, span, quarter)
                out[:, :, quarter] = own
            else:
                differentiate(down.around(l + 1, at), out, *terms, width, span, -1)
                out[:, :, quarter] += own
        return self._layout.voxels(down.plane(0, z - top))


def cast_votes(smoothed: Floats, voters: Sequence[slice], weights: NDArray[np.float64], order: int) -> Floats:
    """Take up derivatives, their weighted products, and down derivatives again: one scalar field for each channel.

    `smoothed` is [frequency, z, y, x] with even sides, and reaches `order` voxels beyond the `voters` all round.
    In it and in the result, y and x are ordered by `evens_first`. `weights` is [frequency, product, channel].
    """
    _, depth, height, width = smoothed.shape
    stream = _Stream(Layout(height, width), voters, weights, order)
    result = np.zeros((weights.shape[2], depth, height, width), np.float32)
    split = (-1, depth, 2, height // 2, 2, width // 2)
    first, stop = voters[0].start, voters[0].stop
    for z in range(first - 2 * order, stop + 2 * stream.top):
        if z < stop:
            stream.raise_ranks(z + order, smoothed.reshape(split)[:, z + order])
        if z >= first:
            stream.vote(z)
            result.reshape(split)[:, z - stream.top] = stream.lower_ranks(z)
    return result
