"""Spherical tensor algebra, as tables of real coefficients.

A real field of rank l has 2l + 1 real components: m = 0, then the real and the imaginary part of m = 1 to l.
Its component -m is (-1)^m times the conjugate of m.
"""

from fractions import Fraction
from functools import cache
from math import comb, sqrt

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]

# The spherical gradient's real components from the derivatives along z, y and x.
_GRADIENT = np.array([[1, 0, 0], [0, 0, -sqrt(0.5)], [0, -sqrt(0.5), 0]])


def clebsch_gordan(l1: int, m1: int, l2: int, m2: int, l: int) -> float:
    """<l1 m1, l2 m2 | l m1+m2>, by the binomial form of Racah's sum, which is exact in integers."""
    m, excess = m1 + m2, l1 + l2 - l
    if abs(m1) > l1 or abs(m2) > l2 or abs(m) > l or not abs(l1 - l2) <= l <= l1 + l2:
        return 0.0
    total: int = sum(
        (-1) ** k * comb(excess, k) * comb(2 * l1 - excess, l1 - m1 - k) * comb(2 * l2 - excess, l2 + m2 - k)
        for k in range(min(excess, l1 - m1, l2 + m2) + 1)
    )
    norm = Fraction(
        comb(2 * l1, excess) * comb(2 * l2, excess),
        comb(l1 + l2 + l + 1, excess) * comb(2 * l1, l1 - m1) * comb(2 * l2, l2 - m2) * comb(2 * l, l - m),
    )
    return total * sqrt(norm)


@cache
def complex_components(l: int) -> NDArray[np.complex128]:
    """The matrix from a field's real components to its complex ones, m = -l to l."""
    matrix = np.zeros((2 * l + 1, 2 * l + 1), np.complex128)
    matrix[l, 0] = 1
    for m in range(1, l + 1):
        matrix[l + m, 2 * m - 1 : 2 * m + 1] = 1, 1j
        matrix[l - m] = (-1) ** m * matrix[l + m].conj()
    return matrix


@cache
def product_table(l1: int, l2: int, l: int) -> Table:
    """The spherical tensor product of rank l: its component o is the sum of `table[o, i, j] * a[i] * b[j]`."""
    coupling = np.zeros((2 * l + 1, 2 * l1 + 1, 2 * l2 + 1))
    for m1 in range(-l1, l1 + 1):
        for m2 in range(max(-l2, -l - m1), min(l2, l - m1) + 1):
            coupling[l + m1 + m2, l1 + m1, l2 + m2] = clebsch_gordan(l1, m1, l2, m2, l)
    of_real = complex_components(l1).T @ (coupling / clebsch_gordan(l1, 0, l2, 0, l)) @ complex_components(l2)
    table = np.tensordot(np.linalg.inv(complex_components(l)), of_real, 1).real
    return np.where(np.abs(table) < 1e-12, 0, table)


def derivative_table(l: int, step: int) -> Table:
    """The up (+1) or down (-1) derivative of a rank-l field: `table[o, axis, j]` weighs component j's slope."""
    return np.asarray(_GRADIENT.T @ product_table(1, l, l + step))


def product_ranks(order: int) -> list[tuple[int, int, int]]:
    """The ranks l1, l2, l of every product in equation 7."""
    return [
        (l1, l2, l)
        for l1 in range(order + 1)
        for l2 in range(l1, order + 1)
        for l in range(l2 - l1, min(l1 + l2, order) + 1, 2)
    ]
