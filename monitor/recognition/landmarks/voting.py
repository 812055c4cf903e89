"""From smoothed gray values to the scalar fields of equation 5, streamed through a few planes of memory.

Votes are cast by one voxel in four, those whose coordinates are all even or all odd. The products are too smooth to
alias on that lattice, and the voting kernel fills in between, so it saves three quarters of the arithmetic.
"""

from collections.abc import Sequence
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.landmarks.kernels import (
    LANES,
    Floats,
    couple,
    derivative_terms,
    differentiate,
    product_terms,
)


def _aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


class _Chain:
    """The last few planes of a tensor field of each rank."""

    def __init__(self, channels: int, depths: Sequence[int], height: int, width: int) -> None:
        self._shape = (height // 2 + 2, width // 2)
        self.blocks = -(-self._shape[0] * self._shape[1] // LANES)
        # One allocation, which the system gives in large pages.
        sizes = [depth * channels * (2 * l + 1) for l, depth in enumerate(depths)]
        parts = np.split(_aligned(sum(sizes), 4, self.blocks * LANES), np.cumsum(sizes[:-1], dtype=int))
        rings = [part.reshape(depths[l], channels, -1, *part.shape[1:]) for l, part in enumerate(parts)]
        self._rings = [list(ring) for ring in rings]
        self._lattices = [
            ring[:, :, :, :: _lattice_quarter(1)].reshape(*ring.shape[:3], 2, -1, LANES).transpose(0, 3, 4, 1, 2, 5)
            for ring in rings
        ]

    def scalars(self, z: int) -> Floats:
        """A view of rank 0 as [channel, y parity, row, x parity, column]."""
        values: Floats = self._rings[0][z % len(self._rings[0])][:, 0, :, : self._shape[0] * self._shape[1]]
        return values.reshape(-1, 2, 2, *self._shape)[..., 1:-1, :].transpose(0, 1, 3, 2, 4)

    def lattice(self, l: int, z: int) -> Floats:
        """A view of the voxels that vote, as [block, channel, component, lane]."""
        view: Floats = self._lattices[l][z % len(self._rings[l]), z % 2]
        return view

    def span(self, rows: slice, margin: int) -> tuple[int, int]:
        """The values of a quarter that hold these rows and `margin` more on each side."""
        return ((rows.start - margin) // 2 + 1) * self._shape[1], ((rows.stop + margin + 1) // 2 + 1) * self._shape[1]

    def derive(self, l: int, step: int, z: int, span: tuple[int, int], only: int = -1, sparse: int = -1) -> None:
        ring, derived = self._rings[l], self._rings[l + step]
        below, here, above = ring[(z - 1) % len(ring)], ring[z % len(ring)], ring[(z + 1) % len(ring)]
        terms = derivative_terms(l, step)
        differentiate(below, here, above, derived[z % len(derived)], *terms, self._shape[1], span, only, sparse)


def evens_first(axis: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([axis[::2], axis[1::2]])


def _lattice_quarter(z: int) -> int:
    return 3 * (z % 2)


def _components(l: int) -> slice:
    return slice(l * l, (l + 1) ** 2)


def _voter_masks(shape: Sequence[int], voters: Sequence[slice]) -> list[Floats]:
    """For even and for odd planes, one where a voxel of the lattice is a voter."""
    chain = _Chain(1, [1], shape[1], shape[2])
    inside = np.zeros(shape[1:], np.float32)
    inside[tuple(voters[1:])] = 1
    chain.scalars(0)[:] = inside.reshape(shape[1] // 2, 2, -1, 2).transpose(1, 0, 3, 2)
    return [chain.lattice(0, z) for z in (0, 1)]


def cast_votes(smoothed: Floats, voters: Sequence[slice], weights: NDArray[np.float64], order: int) -> Floats:
    """Take up derivatives, their weighted products, and down derivatives again: one scalar field for each channel.

    `smoothed` is [frequency, z, y, x] with even sides, and reaches `order` voxels beyond the `voters` all round.
    In it and in the result, y and x are ordered by `evens_first`. `weights` is [frequency, product, channel].
    """
    frequencies, depth, height, width = smoothed.shape
    rows, factors, coefficients = product_terms(order)
    rows = rows[np.isin(rows[:, 0], np.nonzero(weights)[1])]
    top, channels = isqrt(rows[:, 1].max(initial=0)), weights.shape[2]
    # The top rank keeps an even number of planes, so that the quarters that never vote stay zero.
    up = _Chain(frequencies, [max(order - l + 1, 3) for l in range(order)] + [1], height, width)
    down = _Chain(channels, [3] * top + [4], height, width)
    spans = [up.span(voters[1], margin) for margin in range(order + 1)]
    used = slice(spans[0][0] // LANES, -(-spans[0][1] // LANES))
    features = _aligned(used.stop - used.start, frequencies, (order + 1) ** 2, LANES)
    votes = _aligned(top + 1, len(features), channels, (top + 1) ** 2, LANES)
    masks = [mask[used] for mask in _voter_masks(smoothed.shape[1:], voters)]
    folded = np.ascontiguousarray(weights, np.float32)
    split = (-1, depth, 2, height // 2, 2, width // 2)
    result = np.zeros((channels, depth, height, width), np.float32)
    for z in range(voters[0].start - order, voters[0].stop + 2 * top + order):
        if z < voters[0].stop + order:
            up.scalars(z)[:] = smoothed.reshape(split)[:, z]
            # Each rank begins two planes after the one below it.
            for l in range(min(order, (z - voters[0].start + order) // 2)):
                only = _lattice_quarter(z - order) if l == order - 1 else -1
                up.derive(l, +1, z - l - 1, spans[order - l - 1], only)
        voting = z - order
        if voting < voters[0].start:
            continue
        if voting < voters[0].stop:
            for l in range(order + 1):
                np.multiply(up.lattice(l, voting)[used], masks[voting % 2], out=features[:, :, _components(l)])
            couple(features, rows, factors, coefficients, folded, votes[voting % len(votes)])
        else:
            votes[voting % len(votes)] = 0
        down.lattice(top, voting)[used] = votes[voting % len(votes), :, :, _components(top)]
        for l in reversed(range(top)):
            plane = voting - (top - l)
            down.derive(l + 1, -1, plane, spans[top - l], sparse=_lattice_quarter(plane) if l == top - 1 else -1)
            down.lattice(l, plane)[used] += votes[plane % len(votes), :, :, _components(l)]
        result.reshape(split)[:, voting - top] = down.scalars(voting - top)
    return result
