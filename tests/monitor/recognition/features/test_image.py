import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.monitor.recognition.features.image.outline import ANGLES, find_outline
from pollenmon.monitor.recognition.features.image.vector import image_features


def shell(corners=3, turn=0.0, centre=(0, 0), side=110, radius=36):
    """A bright wall around a mottled inside, whose outer edge is `radius * (1 + 0.08 cos(corners * angle))`."""
    y, x = np.indices((side, side)) - (side - 1) / 2 - np.reshape(centre, (2, 1, 1))
    angle = np.arctan2(y, x) - turn
    depth = np.hypot(y, x) / (radius * (1 + 0.08 * np.cos(corners * angle)))
    inside = 1 / (1 + np.exp(np.clip((depth - 1) * 50, -50, 50)))
    mottle = 0.1 * depth * np.cos(14 * depth) * np.cos(2 * corners * angle)
    return (inside * (0.3 + mottle + np.exp(-(((depth - 0.95) / 0.08) ** 2)))).astype(np.float32)


@pytest.mark.parametrize("sign", [1, -1], ids=["dark field", "bright field"])
def test_outline_follows_the_outer_edge(sign):
    outline = find_outline(sign * shell(centre=(6, -4)))
    assert outline.centre == pytest.approx([60.5, 50.5], abs=1)
    assert outline.radii == pytest.approx(36 * (1 + 0.08 * np.cos(3 * ANGLES)), abs=2)


@given(st.floats(1e-3, 1e3), st.floats(0, 10))
def test_gain_and_offset_change_nothing(gain, offset):
    assert image_features(gain * (shell() + offset)) == pytest.approx(image_features(shell()), abs=0.05)


@given(st.floats(0, 6.3), st.integers(-6, 6), st.integers(100, 130), st.booleans())
def test_pose_and_margin_matter_less_than_shape(turn, shift, side, mirrored):
    posed = shell(3, turn, (shift, 2), side)
    moved = image_features(posed[::-1] if mirrored else posed)
    same, other = (np.linalg.norm(moved - image_features(shell(corners))) for corners in (3, 5))
    assert same < other / 1.5


def test_size_is_physical_where_the_pixel_size_is_known():
    coarse, fine = image_features(shell(side=55, radius=18), 0.8), image_features(shell(), 0.4)
    assert np.exp([coarse[5], fine[5]]) == pytest.approx(36 * 0.4, rel=0.05)


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([(), (3,)]), st.sampled_from([1, 2, 256]))
def test_any_picture_gives_finite_features_of_one_length(height, width, colour, levels):
    picture = np.random.default_rng(0).integers(0, levels, (height, width, *colour)).astype(np.uint8)
    features = image_features(picture)
    assert np.isfinite(features).all()
    assert features.shape == image_features(np.dstack([shell()] * 3) if colour else shell()).shape
