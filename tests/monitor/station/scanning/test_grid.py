import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from pollenmon.drivers.limits import SlideLayout
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.station.scanning.grid import field_positions

sides = st.floats(400, 4000)


@given(sides, sides, st.floats(150, 400), st.text())
def test_frames_lie_inside_the_deposit_and_do_not_overlap(height, width, frame, key):
    layout = SlideLayout(deposit_centre_um=(500, -70), deposit_size_um=(height, width))
    points = np.array(field_positions(layout, (frame, frame), key))
    assert np.all(np.abs(points - (500, -70)) + frame / 2 <= np.array([height, width]) / 2 + 1e-3)
    assert np.all(pdist(points, "chebyshev") >= frame - 1e-3)
    assert len(points) * frame**2 > (height - frame) * (width - frame)


@pytest.mark.parametrize("fields", [8, 20, 60])
def test_a_scan_that_ends_early_has_visited_every_quarter_about_equally(fields):
    for key in map(str, range(50)):
        points = np.array(field_positions(SlideLayout(), (330, 330), key))[:fields]
        quarters = np.bincount((points > 0) @ (1, 2), minlength=4)
        assert np.abs(quarters - fields / 4).max() <= 2


def test_short_scans_of_an_uneven_deposit_are_right_on_average():
    def density(points):
        return np.exp(-np.square(np.array(points) - 600).sum(axis=1) / 2e6)

    scans = [field_positions(SlideLayout(), (330, 330), f"sample {number}") for number in range(400)]
    assert np.mean([density(scan[:5]) for scan in scans]) == pytest.approx(density(scans[0]).mean(), rel=0.04)


@pytest.mark.parametrize("size_um", [(100, 4000), (100_000, 100_000)])
def test_a_deposit_that_does_not_suit_the_frame_is_refused(size_um):
    with pytest.raises(ConfigurationError, match="deposit_size_um"):
        field_positions(SlideLayout(deposit_size_um=size_um), (200, 200), "key")
