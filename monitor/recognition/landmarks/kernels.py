"""The compiled inner loops: derivatives and products of tensor fields, one plane at a time.

A plane is stored as four quarters, by whether y and x are even or odd, and each quarter as one flat run of values
with a spare row at either end. Every loop thus runs over adjacent memory, with voxels in the vector lanes.
"""

from functools import cache

import numba
import numpy as np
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
    below: Floats,
    here: Floats,
    above: Floats,
    out: Floats,
    sources: Indices,
    weights: Floats,
    width: int,
    span: tuple[int, int],
    only: int,
    sparse: int,
) -> None:
    """A spherical derivative by central differences. Arrays are [channel, component, quarter, value].

    The `span` of values is written in all quarters, or in the one that `only` names. If `sparse` names a quarter, it
    is the only one of `here` that is not zero, as is the opposite one of `below` and `above`.
    """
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
                if sparse < 0:
                    for v in range(count):
                        result[v] = (
                            w0 * (z_high[v] - z_low[v])
                            + w1 * (a_high[v] - a_low[v])
                            + w2 * (b_high[v] - b_low[v])
                            + w3 * (c[v + 1] - c[v])
                            + w4 * (d[v + 1] - d[v])
                        )
                elif quarter ^ sparse == 3:
                    for v in range(count):
                        result[v] = w0 * (z_high[v] - z_low[v])
                elif quarter ^ sparse == 2:
                    for v in range(count):
                        result[v] = w1 * (a_high[v] - a_low[v]) + w2 * (b_high[v] - b_low[v])
                elif quarter ^ sparse == 1:
                    for v in range(count):
                        result[v] = w3 * (c[v + 1] - c[v]) + w4 * (d[v + 1] - d[v])
                else:
                    for v in range(count):
                        result[v] = 0


@numba.njit(cache=True, fastmath=True, nogil=True)
def couple(
    features: Floats, rows: Indices, factors: Indices, coefficients: Floats, weights: Floats, votes: Floats
) -> None:
    """Equation 7 with the weights folded in, so that no product is ever stored.

    `features` is [block, frequency, component, lane], `weights` is [frequency, product, channel], and `votes` is
    [block, channel, component, lane].
    """
    spare = np.empty(LANES + 16, np.float32)
    total = spare[np.uint32((64 - spare.ctypes.data % 64) // 4) :]  # From the start of a cache line.
    for block in range(len(features)):
        out = votes[block].reshape(-1)
        for v in range(len(out)):
            out[v] = 0
        for frequency in range(features.shape[1]):
            a = features[block, frequency].reshape(-1)
            for row in range(len(rows)):
                for pair in range(rows[row, 2], rows[row, 3]):
                    i, j = factors[pair, 0] * LANES, factors[pair, 1] * LANES
                    k, m = factors[pair, 2] * LANES, factors[pair, 3] * LANES
                    first, second = coefficients[pair, 0], coefficients[pair, 1]
                    if pair == rows[row, 2]:
                        for v in range(LANES):
                            total[v] = first * a[i + v] * a[j + v] + second * a[k + v] * a[m + v]
                    else:
                        for v in range(LANES):
                            total[v] += first * a[i + v] * a[j + v] + second * a[k + v] * a[m + v]
                for channel in range(votes.shape[1]):
                    weight = weights[frequency, rows[row, 0], channel]
                    start = np.uint32((channel * votes.shape[2] + rows[row, 1]) * LANES)
                    for v in range(LANES):
                        out[start + v] += weight * total[v]
