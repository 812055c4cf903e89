import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from benchmarks.baselines.invariants import invariants as baseline
from pollenmon import gray_scale_invariants
from pollenmon.errors import InputError

shapes = st.tuples(*[st.integers(1, 19)] * 3)


def noise(shape, seed=0):
    return np.random.default_rng(seed).random(shape) ** 3 + 1e-3


def integrated_over_rotations(volume):
    """Equation 1 as it stands: the kernel at every position, in many rotations."""
    spans = Rotation.random(3000, rng=0).apply([0, 0, 2])
    places = np.indices(volume.shape).reshape(3, -1, 1) + spans.T[:, None]
    partners = ndimage.map_coordinates(volume, places, order=1, mode="grid-constant")
    return volume.ravel() @ partners.mean(axis=1) / np.square(volume).sum()


def test_agrees_with_brute_force_integration_over_rotations():
    volume = noise((6, 8, 6))
    halved = volume.reshape(3, 2, 4, 2, 3, 2).mean(axis=(1, 3, 5))
    expected = [integrated_over_rotations(gray) for scale in (volume, halved) for gray in (scale, np.sqrt(scale))]
    assert gray_scale_invariants(volume)[:4] == pytest.approx(expected, abs=3e-3)


@given(shapes, st.integers(0, 99))
def test_agrees_with_the_baseline(shape, seed):
    volume = noise(shape, seed)
    assert gray_scale_invariants(volume) == pytest.approx(baseline(volume), abs=1e-4)


def test_agrees_with_the_baseline_at_every_scale_of_a_large_integer_volume():
    volume = (noise((130, 70, 97)) * 60000).astype(np.uint16)
    assert gray_scale_invariants(volume) == pytest.approx(baseline(volume), abs=1e-4)


@given(shapes, st.floats(-20, 20))
def test_gain_changes_nothing(shape, exponent):
    volume = noise(shape)
    assert gray_scale_invariants(volume * 10**exponent) == pytest.approx(gray_scale_invariants(volume), abs=1e-5)


@given(shapes, st.permutations([0, 1, 2]))
def test_the_order_of_the_axes_changes_nothing(shape, order):
    volume = noise(shape)
    assert gray_scale_invariants(volume.transpose(order)) == pytest.approx(gray_scale_invariants(volume), abs=1e-5)


def test_negative_values_count_as_zero():
    volume = noise((9, 9, 9)) - 0.1
    assert gray_scale_invariants(volume) == pytest.approx(baseline(volume.clip(0)), abs=1e-4)


@pytest.mark.parametrize(
    "volume", [np.ones((4, 4)), np.zeros((4, 4, 4)), np.full((4, 4, 4), np.nan), np.ones((0, 4, 4))]
)
def test_what_is_no_volume_of_light_is_refused(volume):
    with pytest.raises(InputError, match="the invariants need"):
        gray_scale_invariants(volume)
