import numpy as np
import pytest
from scipy import ndimage

from pollenmon.monitor.station.doctor.scale import check_scale
from pollenmon.stack import Stack

SLIDE = ndimage.gaussian_filter(np.random.default_rng(0).random((300, 300)), 1.5)


@pytest.mark.parametrize(
    ("said_um", "turn", "verdict", "words"),
    [
        (0.5, np.asarray, "ok", "0.5 µm"),
        (0.4, np.asarray, "warning", "a pixel is 0.5 µm"),
        (0.5, np.fliplr, "warning", "axes"),
        (0.5, np.transpose, "warning", "axes"),
    ],
)
def test_a_wrong_pixel_size_or_a_turned_camera_shows_when_the_stage_moves(said_um, turn, verdict, words):
    first, second = (
        Stack(turn(view)[None], (None, said_um, said_um)) for view in (SLIDE[:256, :256], SLIDE[20:276, 40:296])
    )
    found = check_scale(first, second, (10, 20))
    assert found.verdict == verdict
    assert words in found.message
