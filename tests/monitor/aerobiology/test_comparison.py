import numpy as np
import pytest

from pollenmon.monitor.aerobiology.comparison import agreement
from pollenmon.monitor.aerobiology.intervals import DAY_US


def compare(measured, reference):
    return agreement("betula", np.arange(len(measured)) * DAY_US, np.array(measured, float), np.array(reference, float))


def test_the_figures_are_of_the_pairs_alone():
    found = compare([20, 60, 40, 80, 999, np.nan], [10, 20, 30, 40, np.nan, 999])
    # r = 800 / √(2000 · 500), and five of the six pairs of pairs are in the same order.
    assert (found.pairs, found.r_squared, found.kendall_tau, found.scaling_factor) == pytest.approx((4, 0.64, 4 / 6, 2))


def test_noise_is_what_is_measured_while_the_reference_sees_nothing_for_a_week():
    found = compare([2] * 7 + [500] * 6, [0] * 10 + [100] * 3)
    assert (found.off_season_noise, found.off_season_pairs) == (2, 7)


def test_a_reference_of_zeros_gives_no_ratio():
    found = compare([1, 2, 3], [0, 0, 0])
    assert (found.r_squared, found.kendall_tau, found.scaling_factor) == (None, None, None)
