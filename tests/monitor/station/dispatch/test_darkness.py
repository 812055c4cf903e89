import numpy as np
import pytest

from pollenmon.monitor.station.dispatch.darkness import background_noise, went_dark
from pollenmon.stack import Stack

LIT, EMPTY, DARK = (8.0, 4), (8.0, 0), (4.0, 0)


def test_noise_is_that_of_the_background_whatever_the_offset_and_however_crowded_the_field():
    voxels = np.random.default_rng(0).normal(1000, 10, (5, 128, 128))
    voxels[2, :, 20:100] *= 5
    # The mean distance between two normal values is 2σ/√π.
    assert background_noise(Stack(voxels.astype("u2"))) == pytest.approx(20 / np.sqrt(np.pi), rel=0.1)


@pytest.mark.parametrize(
    ("fields", "lit_noise", "is_dark"),
    [
        ([DARK] * 3, 8.0, True),
        ([LIT, LIT, DARK, DARK, DARK], 8.0, True),
        ([EMPTY] * 3, 8.0, False),
        ([LIT, LIT, DARK], 8.0, False),
        ([DARK, DARK, LIT], 8.0, False),
        ([DARK] * 3, None, False),
    ],
)
def test_a_scan_went_dark_if_it_ends_in_too_many_empty_fields_without_the_glow(fields, lit_noise, is_dark):
    assert went_dark(fields, lit_noise) == is_dark
