"""The compiled inner loops: derivatives and products of tensor fields, one plane at a time.

A plane is stored as four quarters, by whether y and x are even or odd, and each quarter as one flat run of values
with a spare row at either end. Every loop thus runs over adjacent memory, with voxels in the vector lanes.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from pollenmon.monitor.recognition.landmarks.tensors import derivative_table, product_ranks, product_table

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]

LANES = 128
_SLOPE_AXES = (0, 1, 1, 2, 2)


@cache
def derivative_terms(l: int, step: int) -> tuple[Indices, Floats]:
    """For each component of the derivative, the five components whose slopes it sums, and their weights."""
    table = derivative_table(l, step)
    table = np.concatenate([table, np.zeros((len(table), 3, 1))], axis=2)
    largest = np.argsort(-np.abs(table), axis=2, kind="stable")
    sources = largest[:, _SLOPE_AXES, (0, 0, 1, 0, 1)]
    weights = table[np.arange(len(table))[:, None], _SLOPE_AXES, sources] / 2
    return np.minimum(sources, 2 * l).astype(np.uint32, order="C"), weights.astype(np.float32, order="C")


@cache
def product_terms(order: int) -> tuple[Indices, Indices, Floats]:
    """Every product as sums of pairs of terms, with the components of all ranks numbered in one run.

    Each row of the first array is one component of one product: the product's number, the component that it votes
    into, and its range of pairs. The others hold each pair's four factors and two coefficients.
    """
    rows, factors, coefficients = [], list[tuple[int, int]](), []
    for number, (l1, l2, l) in enumerate(product_ranks(order)):
        for component, table in enumerate(product_table(l1, l2, l)):
            if l1 == l2:
                table = np.triu(table) + np.triu(table.T, 1)
            terms = [(l1 * l1 + i, l2 * l2 + j, table[i, j]) for i, j in np.argwhere(np.abs(table) > 1e-12)]
            terms += [(0, 0, 0.0)] * (len(terms) % 2)
            rows.append((number, l * l + component, len(factors) // 2, (len(factors) + len(terms)) // 2))
            factors += [term[:2] for term in terms]
            coefficients += [term[2] for term in terms]
    return (
        np.array(sorted(rows, key=lambda row: row[1]), np.uint32),  # So that a vote stays in the cache.
        np.array(factors, np.uint32).reshape(-1, 4),
        np.array(coefficients, np.float32).reshape(-1, 2),
    )


@numba.njit(cache=True, fastmath=True, nogil=True)
def differentiate(
    planes: tuple[Floats, Floats, Floats],
    out: Floats,
    sources: Indices,
    weights: Floats,
    width: int,
    span: tuple[int, int],
    only: int,
) -> None:
    """A spherical derivative by central differences. Arrays are [channel, component, quarter, value].

    The `span` of values is written in all quarters, or in the one that `only` names.
    """
    below, here, above = planes
    start, count = span[0], span[1] - span[0]
    for channel in range(out.shape[0]):
        for quarter in range(4):
            if only >= 0 and quarter != only:
                continue
            y, x = start + width * ((quarter >> 1) - 1), start + (quarter & 1)
            for o in range(out.shape[1]):
                j0, j1, j2, j3, j4 = sources[o]
                w0, w1, w2, w3, w4 = weights[o]
                z_low, z_high = below[channel, j0, quarter, start:], above[channel, j0, quarter, start:]
                a_low, a_high = here[channel, j1, quarter ^ 2, y:], here[channel, j1, quarter ^ 2, y + width :]
                b_low, b_high = here[channel, j2, quarter ^ 2, y:], here[channel, j2, quarter ^ 2, y + width :]
                c, d = here[channel, j3, quarter ^ 1, x - 1 :], here[channel, j4, quarter ^ 1, x - 1 :]
                result = out[channel, o, quarter, start:]
                for v in range(count):
                    result[v] = (
                        w0 * (z_high[v] - z_low[v])
                        + w1 * (a_high[v] - a_low[v])
                        + w2 * (b_high[v] - b_low[v])
                        + w3 * (c[v + 1] - c[v])
                        + w4 * (d[v + 1] - d[v])
                    )


@numba.njit(cache=True, fastmath=True, nogil=True)
def differentiate_votes(
    planes: tuple[Floats, Floats, Floats],
    out: Floats,
    sources: Indices,
    weights: Floats,
    width: int,
    span: tuple[int, int],
    voting: int,
) -> None:
    """The same for planes that hold only the quarter that votes, since their others are zero.

    Each other quarter of `out` thus has a slope along one axis only. The quarter `voting` has none, and is left alone.
    """
    below, here, above = planes
    start, count = span[0], span[1] - span[0]
    y, x = start - width * (voting >> 1), start - (voting & 1)
    for channel in range(out.shape[0]):
        for o in range(out.shape[1]):
            j0, j1, j2, j3, j4 = sources[o]
            w0, w1, w2, w3, w4 = weights[o]
            low, high = below[channel, j0, 0, start:], above[channel, j0, 0, start:]
            result = out[channel, o, voting ^ 3, start:]
            for v in range(count):
                result[v] = w0 * (high[v] - low[v])
            a_low, a_high = here[channel, j1, 0, y:], here[channel, j1, 0, y + width :]
            b_low, b_high = here[channel, j2, 0, y:], here[channel, j2, 0, y + width :]
            result = out[channel, o, voting ^ 2, start:]
            for v in range(count):
                result[v] = w1 * (a_high[v] - a_low[v]) + w2 * (b_high[v] - b_low[v])
            c, d, result = here[channel, j3, 0, x:], here[channel, j4, 0, x:], out[channel, o, voting ^ 1, start:]
            for v in range(count):
                result[v] = w3 * (c[v + 1] - c[v]) + w4 * (d[v + 1] - d[v])


@intrinsic
def _lanes_on_the_stack(typing_context: Any) -> Any:
    """Unlike an array, these floats provably overlap nothing, so the compiler keeps them in vector registers."""

    def allocate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(numba.float32), LANES)

    return numba.types.CPointer(numba.float32)(), allocate


@numba.njit(cache=True, fastmath=True, nogil=True)
def couple(
    fields: Floats,
    features: Indices,
    voters: Floats,
    span: tuple[int, int],
    rows: Indices,
    factors: Indices,
    coefficients: Floats,
    weights: Floats,
    runs: Floats,
    votes: Indices,
) -> None:
    """Equation 7 with the weights folded in, so that no product is ever stored.

    It reads the runs `fields[features[frequency, component]]`, and writes `runs[votes[channel, component]]`.
    `voters` is one for each value that votes, and `weights` is [frequency, product, channel].
    """
    spare = np.empty(features.shape[1] * LANES + 16, np.float32)
    a = spare[np.uint32((64 - spare.ctypes.data % 64) // 4) :]  # From the start of a cache line.
    total: Floats = _lanes_on_the_stack()  # type: ignore[call-arg]
    for first in range(span[0] // LANES * LANES, span[1], LANES):
        mask = voters[first:]
        for frequency in range(len(features)):
            for component in range(features.shape[1]):
                run, copy = fields[features[frequency, component], first:], a[component * LANES :]
                for v in range(LANES):
                    copy[v] = run[v] * mask[v]
            for row in range(len(rows)):
                for pair in range(rows[row, 2], rows[row, 3]):
                    i, j = factors[pair, 0] * LANES, factors[pair, 1] * LANES
                    k, m = factors[pair, 2] * LANES, factors[pair, 3] * LANES
                    one, two = coefficients[pair, 0], coefficients[pair, 1]
                    if pair == rows[row, 2]:
                        for v in range(LANES):
                            total[v] = one * a[i + v] * a[j + v] + two * a[k + v] * a[m + v]
                    else:
                        for v in range(LANES):
                            total[v] += one * a[i + v] * a[j + v] + two * a[k + v] * a[m + v]
                fresh = frequency == 0 and (row == 0 or rows[row, 1] != rows[row - 1, 1])
                for channel in range(len(votes)):
                    weight, out = weights[frequency, rows[row, 0], channel], runs[votes[channel, rows[row, 1]], first:]
                    if fresh:
                        for v in range(LANES):
                            out[v] = weight * total[v]
                    else:
                        for v in range(LANES):
                            out[v] += weight * total[v]
