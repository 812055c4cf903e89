"""The algebra against SymPy, the spherical harmonics and direct convolution."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, special
from sympy.physics.wigner import clebsch_gordan as exact_clebsch_gordan

from pollenmon.monitor.recognition.landmarks.convolution import Convolution
from pollenmon.monitor.recognition.landmarks.tensors import (
    clebsch_gordan,
    complex_components,
    derivative_table,
    product_ranks,
    product_table,
)


def harmonic(l, points):
    """The real components of Y^l in Racah's normalisation, at z, y, x."""
    z, y, x = points.T
    polar, azimuth = np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)
    values = np.array([special.sph_harm_y(l, m, polar, azimuth) for m in range(-l, l + 1)])
    return np.linalg.solve(complex_components(l), values * np.sqrt(4 * np.pi / (2 * l + 1))).real


def bessel_basis(l, k, points):
    return special.spherical_jn(l, k * np.linalg.norm(points, axis=1)) * harmonic(l, points)


def differentiated(field, l, step, points, h=1e-5):
    slopes = np.array([(field(points + h * axis) - field(points - h * axis)) / (2 * h) for axis in np.eye(3)])
    return np.einsum("oaj,ajp->op", derivative_table(l, step), slopes)


POINTS = np.random.default_rng(0).normal(size=(20, 3))


@given(st.sampled_from(product_ranks(10)), st.data())
def test_clebsch_gordan_coefficients_are_sympys(ranks, data):
    l1, l2, l = ranks
    m1, m2 = data.draw(st.integers(-l1, l1)), data.draw(st.integers(-l2, l2))
    exact = float(exact_clebsch_gordan(l1, l2, l, m1, m2, m1 + m2))
    assert clebsch_gordan(l1, m1, l2, m2, l) == pytest.approx(exact, abs=1e-13)


@given(st.sampled_from(product_ranks(8)))
def test_the_product_of_two_harmonics_is_a_harmonic(ranks):
    l1, l2, l = ranks
    product = np.einsum("oij,ip,jp->op", product_table(*ranks), harmonic(l1, POINTS), harmonic(l2, POINTS))
    assert product == pytest.approx(harmonic(l, POINTS), abs=1e-10)


@given(st.integers(0, 7), st.floats(0.5, 5))
def test_the_up_derivative_raises_a_bessel_function_as_equation_1_says(l, k):
    raised = differentiated(lambda points: bessel_basis(l, k, points), l, +1, POINTS)
    assert raised == pytest.approx(-k * bessel_basis(l + 1, k, POINTS), abs=1e-7)


@given(st.integers(1, 8), st.floats(0.5, 5))
def test_the_down_derivative_lowers_a_bessel_function(l, k):
    lowered = differentiated(lambda points: bessel_basis(l, k, points), l, -1, POINTS)
    assert lowered == pytest.approx(k * bessel_basis(l - 1, k, POINTS), abs=1e-7)


def test_order_five_has_the_42_products_of_equation_7():
    allowed = [(a, b, l) for a, b, l in np.ndindex(6, 6, 6) if a <= b and b - a <= l <= a + b and (a + b + l) % 2 == 0]
    assert product_ranks(5) == allowed
    assert len(allowed) == 42


@pytest.mark.parametrize("frequency", [0, 1, 3, 5])
def test_convolution_equals_the_direct_sum_with_equation_8(frequency):
    volume, scale = np.random.default_rng(1).random((9, 14, 11), np.float32), 3.4
    r = np.linalg.norm(np.indices((29, 29, 29)) - 14, axis=0) / scale
    kernel = special.spherical_jn(0, frequency * r) * np.exp(-(r**2) / 2) / (2 * np.pi * scale**2) ** 1.5
    grid = list(map(np.arange, volume.shape))
    convolution = Convolution(grid, (1, 1, 1), grid, scale, frequency)
    ours = convolution.synthesise(convolution.analyse(volume) * convolution.kernel(frequency))
    direct = signal.convolve(volume, kernel, "same", "direct")
    assert ours == pytest.approx(direct, abs=1e-3 * np.abs(direct).max())
