from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.features.describe import Recipe, describe, likeness_features, locate
from pollenmon.monitor.recognition.features.volume import sphere
from pollenmon.monitor.recognition.features.volume.grid import Grid
from pollenmon.monitor.recognition.features.volume.rays import along_rays, values_at
from pollenmon.monitor.recognition.variants import volume_variants
from pollenmon.monitor.stacks.reading import ReadOptions, read_stack
from pollenmon.stack import Stack
from tests.monitor.recognition.shapes import recorded, shell

DEFAULT, PAPER = Recipe("3d", step_um=0.4), Recipe("3d", "paper", 0.6)


def features(stack, recipe=DEFAULT):
    return describe(stack, recipe).features


def test_blurring_agrees_with_scipy():
    values = np.random.default_rng(0).random((9, 12, 15), np.float32)
    blurred = Grid(values, np.zeros(3), np.array([1, 0.5, 0.5])).blurred(1.0)
    assert blurred.values == pytest.approx(ndimage.gaussian_filter(values, (1, 2, 2), mode="constant"), abs=1e-3)


sides = st.tuples(*[st.integers(1, 14)] * 3)


@given(sides, sides, st.floats(-20, 20), st.floats(0.3, 3), st.floats(0.5, 3))
def test_resampling_is_the_gaussian_mean_around_each_new_voxel(shape, new_shape, corner, step, sigma):
    values, weights = np.random.default_rng(0).random(shape, np.float32), []
    for length, count in zip(shape, new_shape, strict=True):
        offsets = (np.arange(-100, 100) - corner - step * np.arange(count)[:, None]) / sigma
        bell = np.exp(-0.5 * offsets**2) * (np.abs(offsets) <= 3.5)
        weights.append((bell / bell.sum(axis=1, keepdims=True))[:, 100 : 100 + length])
    resampled = Grid(values, np.zeros(3), np.ones(3)).resampled(np.full(3, corner), new_shape, step, sigma)
    assert resampled.values == pytest.approx(np.einsum("ai,bj,ck,ijk", *weights, values, optimize=True), abs=5e-3)


@given(sides)
def test_samples_agree_with_scipy_inside_and_outside(shape):
    rng = np.random.default_rng(0)
    values, places = rng.random(shape, np.float32), rng.uniform(-1, shape, (200, 3)).T.astype(np.float32, order="C")
    assert values_at(values, places) == pytest.approx(ndimage.map_coordinates(values, places, order=1), abs=1e-5)


def test_rays_agree_with_scipy():
    values = np.random.default_rng(0).random((9, 12, 15), np.float32)
    grid, rays = Grid(values, np.ones(3), np.array([1, 0.5, 0.5])), sphere.directions(50)
    expected = ndimage.map_coordinates(values, ((3 + 2 * rays) / grid.spacing_um).T, order=1)
    assert along_rays(grid, np.full(3, 4.0), rays, np.full((1, 50), 2.0))[0] == pytest.approx(expected, abs=1e-5)


def test_variants_do_not_depend_on_the_order_of_voxels_in_memory():
    stack = recorded(shell())
    body = describe(stack, DEFAULT).body
    fortran = replace(stack, voxels=np.asfortranarray(stack.voxels))
    for one, other in zip(volume_variants(stack, body), volume_variants(fortran, body), strict=True):
        assert np.array_equal(one.voxels, other.voxels)


def test_harmonics_are_orthonormal():
    basis = sphere.harmonics()
    assert np.abs(basis @ basis.T / sphere.DIRECTIONS - np.eye(len(basis))).max() < 0.05


@given(st.sampled_from(sphere.FOLDS), st.permutations([0, 1, 2]))
def test_a_wave_around_any_axis_shows_its_fold(fold, order):
    _, y, x = sphere.directions().T[order]
    coefficients = ((x + 1j * y) ** fold).real @ sphere.harmonics().T / sphere.DIRECTIONS
    assert sphere.FOLDS[sphere.fold_power(coefficients[None]).max(axis=(1, 2)).argmax()] == fold


@pytest.mark.parametrize("content", [0.0, 0.2, 1.0])
def test_a_shell_is_as_large_hollow_as_filled(content):
    body = locate(recorded(shell(radius=10, content=content, shift=(1, -1, 0.5))), DEFAULT)[1]
    assert body.diameter_um == pytest.approx(22.4, abs=1)  # The wall fades out 1.2 µm past its middle.
    assert body.centre_um == pytest.approx([15, 13, 14.5], abs=0.3)


def test_a_wall_that_stands_off_its_content_is_the_outline():
    light = shell(radius=10, content=0) + 3 * shell(radius=4, content=1, margin=10)
    assert locate(recorded(0.5 * light + shell(radius=10, content=0)), DEFAULT)[1].diameter_um > 20


@pytest.mark.parametrize("gap_um", [0, 3])
def test_a_bright_neighbour_at_the_edge_is_left_out(gap_um):
    neighbour = 2 * shell(radius=10, margin=7, shift=(0, 0, 21.5 + gap_um))
    signal, body = locate(recorded(shell(radius=10, margin=7) + neighbour), DEFAULT)
    assert body.centre_um == pytest.approx([17, 17, 17], abs=0.5)
    assert body.diameter_um == pytest.approx(22, abs=1.2)
    assert signal.values[:, :, -4:].max() < 0.1


def test_the_papers_features_barely_move_with_position_margin_or_rotation():
    def grain(**changes):
        return features(recorded(shell(**{"radius": 12, "knobs": 3, "stretch": 0.8} | changes)), PAPER)

    for changes in ({"shift": (1.3, -2.1, 0.7)}, {"margin": 11}, {"seed": 5}):
        assert grain(**changes) == pytest.approx(grain(), abs=0.015)
    assert np.abs(grain(radius=9) - grain()).max() > 0.05


@pytest.mark.parametrize("recipe", [DEFAULT, PAPER])
def test_gain_and_offset_change_nothing(recipe):
    stack = recorded(shell(knobs=3))
    assert features(replace(stack, voxels=stack.voxels * 1e-5 + 0.01), recipe) == pytest.approx(
        features(stack, recipe), abs=0.02
    )


def test_pose_and_crop_move_the_default_features_less_than_another_pattern_does():
    def apart(**changes):
        return np.linalg.norm(
            features(recorded(shell(**{"knobs": 3} | changes), 1)) - features(recorded(shell(knobs=3)))
        )

    assert max(apart(seed=5), apart(margin=9), apart(margin=2.5), apart(shift=(1, 2, -1))) < apart(knobs=0)


@pytest.mark.parametrize("recipe", [DEFAULT, PAPER, replace(DEFAULT, modality="widefield"), Recipe("2d", "paper")])
@pytest.mark.parametrize("shape", [(2, 3, 3), (2, 40, 5), (20, 20, 20)])
def test_odd_volumes_give_finite_features(recipe, shape):
    dot = np.zeros(shape, np.uint8)
    dot[1, 1, 1] = 255
    for voxels in (dot, 255 - dot, 0 * dot, np.random.default_rng(0).random(shape)):
        assert np.isfinite(features(Stack(voxels, (1, 0.4, 0.4)), recipe)).all()


def test_a_sliver_is_refused():
    with pytest.raises(InputError, match="5×1×9 voxels"):
        features(Stack(np.ones((5, 1, 9)), (1, 1, 1)))


def test_likeness_needs_no_model_in_either_view():
    stack = recorded(shell())
    for one in (stack, replace(stack, voxels=stack.voxels[18:19])):
        assert likeness_features(one).std() > 0


def test_a_real_folded_shell_is_found_whole_among_its_neighbours(real_data):
    field = read_stack(real_data / "images" / "confocal-pollen.tif", ReadOptions((1.5, 0.5, 0.5)))
    description = describe(replace(field, voxels=field.voxels[:, :200, 135:250]), Recipe("3d", step_um=0.8))
    # The right-hand grain spans about 195 pixels.
    assert description.body.axes_um[0] == pytest.approx(98, rel=0.2)
    assert np.isfinite(description.features).all()
