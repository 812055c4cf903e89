import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.drivers.limits import SlideLayout
from pollenmon.drivers.microscope import ZRange
from pollenmon.monitor.station.scanning.focus import FocusMap, has_peak, peak_um, sharpness

SWEEP = ZRange(-20, 2.0, 21)
slopes = st.floats(-0.01, 0.01)


@given(st.floats(-12, 12))
def test_the_peak_is_found_between_the_planes(true_um):
    curve = np.exp(-((np.array(SWEEP.positions_um) - true_um) ** 2) / 18)
    assert has_peak(curve)
    assert peak_um(curve, SWEEP) == pytest.approx(true_um, abs=0.1)


@given(st.integers(0, 10**6))
def test_noise_has_no_peak(seed):
    assert not has_peak(sharpness(np.random.default_rng(seed).poisson(50, (61, 32, 32))))


@pytest.mark.parametrize("curve", [np.arange(9.0), np.arange(9.0)[::-1], np.zeros(9)])
def test_a_focus_beyond_the_sweep_is_no_peak(curve):
    assert not has_peak(curve)


@given(slopes, slopes, st.floats(-100, 100))
def test_the_map_follows_a_tilted_slide(along_y, along_x, height_um):
    spots = SlideLayout(deposit_centre_um=(9000, -4000)).spots_um[:3]
    focus = FocusMap.fit(spots, [height_um + along_y * y + along_x * x for y, x in spots])
    assert focus.at((8000, -3000)) == pytest.approx(height_um + along_y * 8000 - along_x * 3000, abs=1e-6)


def test_spots_almost_in_a_row_invent_no_tilt_across_it():
    focus = FocusMap.fit([(0, -2000), (1, 0), (0, 2000)], [-4, 0.3, 4])
    assert focus.at((2000, 1000)) == pytest.approx(2.1, abs=0.1)
