import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, poisson

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.concentration import analysed_volume_m3, concentration_per_m3, gamma_interval


@pytest.mark.parametrize(
    ("count", "lower", "upper"), [(0, 0, 3.689), (1, 0.0253, 5.572), (10, 4.795, 18.390), (100, 81.364, 121.627)]
)
def test_bounds_are_the_tabled_poisson_limits(count, lower, upper):
    estimate = concentration_per_m3(count, 0.5)
    assert (estimate.value, estimate.lower, estimate.upper) == pytest.approx(
        (2 * count, 2 * lower, 2 * upper), abs=2e-3
    )


@given(st.integers(1, 5000), st.floats(1e-4, 20))
def test_each_bound_leaves_two_and_a_half_percent_beyond_the_count(count, volume):
    estimate = concentration_per_m3(count, volume)
    tails = poisson.sf(count - 1, estimate.lower * volume), poisson.cdf(count, estimate.upper * volume)
    assert tails == pytest.approx((0.025, 0.025))


def test_unequal_weights_give_the_chi_squared_form_of_fay_and_feuer():
    weights, counts = np.array([0.5, 2.0, 9.0]), np.array([12, 3, 0])
    y, v = weights @ counts, weights**2 @ counts
    lower = v / (2 * y) * chi2.ppf(0.025, 2 * y**2 / v)
    upper = (v + 81) / (2 * (y + 9)) * chi2.ppf(0.975, 2 * (y + 9) ** 2 / (v + 81))
    assert gamma_interval(y, v, 9.0) == pytest.approx((lower, upper))


def test_a_quarter_of_the_deposit_at_half_efficiency_is_an_eighth_of_the_air():
    assert analysed_volume_m3(0.6, 4.0, 16.0, 0.5) == pytest.approx(0.075)


def test_no_volume_gives_no_concentration():
    with pytest.raises(InputError, match="above zero"):
        concentration_per_m3(0, 0.0)
