from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from benchmarks.baselines import bessel as plain
from pollenmon import BesselFilter
from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.errors import InputError
from pollenmon.monitor.recognition.landmarks.peaks import local_maxima
from pollenmon.monitor.recognition.landmarks.presets import preset
from pollenmon.monitor.recognition.landmarks.scoring import Score, precision_recall
from pollenmon.monitor.recognition.landmarks.search import find_on_wall
from pollenmon.stack import Stack
from tests.monitor.recognition.landmarks.shells import holed_shell

VOXEL = 0.409


def assert_finds(found, truth, within):
    assert len(found) == len(truth)
    assert np.linalg.norm(found[:, None, :3] - truth, axis=2).min(axis=0).max() < within


@pytest.fixture(scope="module")
def fitted():
    return BesselFilter().fit(*holed_shell(0))


@pytest.mark.parametrize(("order", "voting", "features"), [(0, (1,), (1,)), (1, (3,), (0,)), (5, (1, 5), (3,))])
def test_response_equals_the_formulas_read_one_by_one(order, voting, features):
    """The baseline convolves directly and multiplies complex components at every voxel."""
    volume = np.pad(holed_shell(1, (2, 2, 2))[0], 12)
    theirs = plain.BesselFilter(order, voting, features)
    ours = BesselFilter(order, voting, features, eta_um=7 * VOXEL, sigma_um=3.4 * VOXEL)
    ours.fit(volume, [[20, 20, 20], [25, 31, 22]])

    def gain(frequency, scale):
        """The baseline's kernel over ours: it has a sum of magnitudes of one."""
        r = np.linalg.norm(np.indices((61, 61, 61)) - 30, axis=0) / scale
        return scale**3 / np.abs(np.sinc(frequency * r / np.pi) * np.exp(-(r**2) / 2)).sum()

    gains = np.outer([gain(k, 3.4) ** 2 for k in features], [gain(k, 7) for k in voting])
    theirs.weights = (ours.weights / gains[:, None]).reshape(-1, len(voting))
    expected, response = theirs.response(volume), ours.response(volume)
    assert response / response.max() == pytest.approx(expected / expected.max(), abs=0.01)


def test_landmarks_are_found_between_voxels_in_a_new_pose(fitted):
    volume, holes = holed_shell(1)
    assert_finds(fitted.find(volume), holes, 0.4)


def test_response_rotates_with_its_input(fitted):
    volume = np.pad(holed_shell(2)[0], 4)
    response = fitted.response(volume)
    assert fitted.response(np.rot90(volume, axes=(0, 2))) == pytest.approx(np.rot90(response, axes=(0, 2)), abs=2e-3)
    turned = fitted.response(ndimage.rotate(volume, 35, (0, 1), reshape=False))
    assert turned == pytest.approx(ndimage.rotate(response, 35, (0, 1), reshape=False), abs=0.1)


def test_tiles_change_nothing(fitted):
    volume = holed_shell(3, (2, 1, 1))[0]
    whole, tiled = (replace(fitted, tile=side).response(volume, (2 * VOXEL, VOXEL, VOXEL)) for side in (128, 23))
    assert tiled == pytest.approx(whole, abs=1e-3)


def test_tiles_do_not_change_the_fit():
    volume, holes = holed_shell(0)
    whole, tiled = (BesselFilter(order=2, tile=side).fit(volume, holes).response(volume) for side in (128, 30))
    assert tiled == pytest.approx(whole, abs=1e-3)


def test_a_landmark_on_the_seam_of_a_long_stack_is_found_once(fitted):
    volume, holes = holed_shell(4)
    before = round(150 - holes[0, 2])
    found = fitted.find(np.pad(volume, [(0, 0), (0, 0), (before, 300 - 52 - before)]))
    assert found == pytest.approx(fitted.find(volume) + np.array([0, 0, before, 0]), abs=0.06)


@pytest.mark.parametrize("spacing", [(3, 1, 1), (1.4, 0.6, 0.6)])
def test_anisotropic_stacks_give_the_same_landmarks(fitted, spacing):
    volume, holes = holed_shell(5, spacing)
    found = fitted.find(volume, tuple(VOXEL * step for step in spacing))
    assert_finds(found[:, :3] * spacing, holes * spacing, 0.7)


def test_gain_offset_and_noisy_margin_keep_the_scores(fitted):
    volume = holed_shell(6)[0]
    assert fitted.find(recorded(900 * np.pad(volume, 20)))[:, 3] == pytest.approx(fitted.find(volume)[:, 3], rel=0.05)


@pytest.fixture(scope="module")
def default():
    return preset(order=3, size_spread=0).fit(*holed_shell(0))


def recorded(volume):
    return np.random.default_rng(0).normal(500 + volume, 10).astype(np.uint16)


def test_a_dim_object_is_found_beside_a_bright_one(default):
    (bright, first), (dim, second) = holed_shell(1), holed_shell(2)
    volume = recorded(np.pad(np.dstack([2000 * bright, np.zeros((52, 52, 12)), 250 * dim]), 4))
    found = default.find(volume)
    assert_finds(found, np.vstack([first, second + np.array([0, 0, 64])]) + 4, 1)
    assert replace(default, tile=50).find(volume) == pytest.approx(found, abs=0.01)


def test_a_border_of_zeros_below_the_cameras_offset_changes_nothing(default):
    volume, holes = holed_shell(1)
    volume, before = recorded(400 * volume), np.array([6, 20, 400])
    padded = np.pad(volume, np.c_[before, [30, 0, 8]])
    assert_finds(default.find(padded), holes + before, 1)
    assert default.find(padded) == pytest.approx(default.find(volume) + np.append(before, 0), abs=0.05)


@pytest.mark.parametrize("shape", [(40, 60, 60), (2, 2, 2), (3, 40, 5)])
def test_noise_alone_holds_no_landmark(default, shape):
    assert len(default.find(recorded(np.zeros(shape)))) == 0


def test_the_response_has_its_top_at_marks_that_lie_off_the_wall():
    volume, holes = holed_shell(0)
    marks = 25.5 + 1.15 * (holes - 25.5)
    assert_finds(preset(order=3, size_spread=0).fit(volume, marks).find(volume), marks, 0.3)


@pytest.mark.parametrize("basis", ["harmonic", "bessel-features", "bessel-voting"])
def test_the_other_bases_find_landmarks_too(basis):
    volume, holes = holed_shell(7)
    assert_finds(preset(basis, order=4, size_spread=0).fit(*holed_shell(0)).find(volume), holes, 1)


def test_pores_on_a_wall_are_those_of_the_whole_stack():
    def birch(seed):
        stack, truth = render_particle("betula", seed, Imaging(voxel_size_um=(VOXEL,) * 3), Variety(damaged_share=0))
        return stack, truth.pores_um / VOXEL

    (first, pores), (second, truth) = birch(1), birch(2)
    detector = preset(size_spread=0).fit(first.voxels, pores)
    assert_finds(find_on_wall(detector, second), truth, 4)
    assert_finds(find_on_wall(detector, second), detector.find(second.voxels)[:, :3], 0.3)
    assert len(find_on_wall(detector, Stack(np.zeros((9, 9, 9)), (1, 1, 1)))) == 0


def test_arrays_hold_the_whole_filter(fitted):
    volume = holed_shell(1)[0]
    assert BesselFilter.from_arrays(fitted.to_arrays()).find(volume) == pytest.approx(fitted.find(volume))
    with pytest.raises(InputError, match="newer pollenmon"):
        BesselFilter.from_arrays(fitted.to_arrays() | {"filter_version": np.array(2)})


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (lambda: BesselFilter(order=11), "order"),
        (lambda: BesselFilter(eta_um=-1), "eta"),
        (lambda: BesselFilter().response(np.ones((9, 9, 9))), "not been fitted"),
        (lambda: BesselFilter().fit(np.ones((9, 9)), [[1, 1, 1]]), "3D"),
        (lambda: BesselFilter().fit(np.ones((9, 9, 9)), []), "no landmark"),
        (lambda: BesselFilter().fit(np.ones((9, 9, 9)), [[1, 1, 30]]), "outside"),
        (lambda: BesselFilter().fit(np.ones((9, 9, 9)), [[1, 1, 1]]), "blank"),
        (lambda: BesselFilter().fit(np.full((9, 9, 9), np.nan), [[1, 1, 1]]), "finite"),
        (lambda: BesselFilter().fit(np.ones((9, 9, 9)), [[1, 1, 1]], (409, 409, 409)), "too coarse"),
    ],
)
def test_bad_input_names_its_cause(work, cause):
    with pytest.raises(InputError, match=cause):
        work()


def test_a_maximum_lies_at_the_top_of_its_parabola():
    top = np.array([3.3, 4.5, 2.8])
    response = 50 - np.sum((np.indices((8, 9, 7)).T - top).T ** 2, axis=0)
    assert local_maxima(response.astype(np.float32), 0) == pytest.approx(np.array([[*top, 50]]), abs=1e-4)


def test_a_second_find_on_one_label_is_a_false_one():
    found = np.array([[0, 0, 1, 0.9], [0, 0, 0, 0.8], [9, 9, 12, 0.7], [30, 0, 0, 0.2]])
    curve = precision_recall([(found, np.array([[0, 0, 0], [9, 9, 9], [30, 0, 0], [50, 0, 0.0]]))], 4)
    assert curve.at(0.5) == Score(2 / 3, 2 / 4, 4 / 7, 2.0)
    assert curve.at(1) == Score(0, 0, 0, None)
