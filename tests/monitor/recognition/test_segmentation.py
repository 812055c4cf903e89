from dataclasses import replace

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import ndimage

from pollenmon.monitor.recognition.segmentation.coarse import coarsen
from pollenmon.monitor.recognition.segmentation.crops import cut_out
from pollenmon.monitor.recognition.segmentation.detect import detect
from pollenmon.stack import Stack
from tests.monitor.recognition.phantoms import Shell, field_of, light_of, recorded


def assert_finds(stack, shells, within_um=1.5):
    objects = detect(stack).objects
    assert len(objects) == len(shells)
    for shell in shells:
        found = min(objects, key=lambda one: np.linalg.norm(np.subtract(one.centre_um, shell.centre)))
        assert found.centre_um[1:] == pytest.approx(shell.centre[1:], abs=within_um)
        assert found.diameter_um == pytest.approx(shell.diameter * shell.stretch**0.5, abs=2 * within_um)
    return objects


def test_bins_hold_the_means_of_their_voxels_and_the_last_takes_the_rest():
    voxels = np.random.default_rng(0).integers(0, 65536, (5, 10, 11), np.uint16)
    volume = coarsen(Stack(voxels, (1.2, 0.4, 0.4))).volume
    assert volume.shape == (2, 3, 3)
    assert volume[0, 1, 1] == pytest.approx(voxels[:2, 3:6, 3:6].mean())
    assert volume[1, 2, 2] == pytest.approx(voxels[2:, 6:, 6:].mean())


@pytest.mark.parametrize("voxel", [(0.5, 0.3, 0.3), (1.5, 0.5, 0.5), (3.0, 1.0, 1.0), (1.0, 0.5, 0.7)])
def test_place_and_size_are_in_micrometres_on_the_stage_whatever_the_voxel(voxel):
    stack = field_of([Shell(30, 41)], (32, 60, 70), voxel, origin_um=(5, 1000, -200))
    (found,) = detect(stack).objects
    assert found.centre_um == pytest.approx((20, 1030, -159), abs=1.0)
    assert found.diameter_um == pytest.approx(24, abs=1.5)
    assert not (found.touches_border or found.touches_another or found.cut_in_depth)


@pytest.mark.parametrize(
    "camera",
    [
        {"dtype": np.uint8, "photons": 25, "offset": 0, "read_noise": 1},
        {"dtype": np.uint16, "photons": 20000, "offset": 30000, "read_noise": 50},
        {"dtype": np.int32, "offset": -500},
        {"dtype": np.float64, "photons": 1e6, "offset": 0, "read_noise": 0},
        {"dtype": ">u2"},
    ],
)
def test_any_camera_gives_the_same_objects_and_nothing_in_an_empty_field(camera):
    shells = [Shell(30, 30, 11), Shell(70, 75, 30, inside=0)]
    assert_finds(field_of(shells, **camera), shells)
    assert detect(field_of([], **camera)).objects == ()


def test_gray_values_may_be_tiny_floats_with_gaps():
    shells = [Shell(60, 60)]
    stack = field_of(shells, dtype=np.float32)
    stack.voxels[:] *= 1e-7
    stack.voxels[:, :9] = np.nan
    assert_finds(stack, shells)


def test_uneven_light_and_hot_pixels_are_not_objects_and_hide_none():
    y, x = np.ogrid[:300, :300]
    glow = 0.5 * np.exp(-((y - 120) ** 2 + (x - 170) ** 2) / 2 / 70**2) + x / 1500
    for shells in ([], [Shell(72, 100), Shell(150, 30, brightness=0.4)]):
        stack = recorded(light_of(shells, (32, 180, 180)) + glow)
        stack.voxels[:, *np.random.default_rng(1).integers(0, 300, (2, 40))] = 65535
        assert_finds(stack, shells)


def test_a_glowing_substrate_and_a_black_margin_from_stitching_hide_nothing():
    shells = [Shell(60, 70, brightness=0.4)]
    light = light_of(shells)
    light[:3] += 1
    stack = recorded(light)
    stack.voxels[:, :, :40] = 0
    assert_finds(stack, shells)


def test_a_mottled_substrate_is_not_objects():
    shells = [Shell(60, 70)]
    mottle = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal((200, 200)), 2)
    assert_finds(recorded(light_of(shells) + 0.2 * (mottle - mottle.min())), shells)


def test_sparse_photons_on_black_are_not_objects():
    counts = np.random.default_rng(0).poisson(0.002, (30, 400, 400)) * 40
    assert detect(Stack(counts.astype(np.uint8), (1.0, 0.4, 0.4))).objects == ()


CLUMPS = {
    "pair": [Shell(50, 40), Shell(50, 63)],
    "chain of sizes": [Shell(60, 20, 14), Shell(60, 42, 31), Shell(60, 68, 22)],
    "triangle": [Shell(50, 45), Shell(50, 68.5), Shell(70.3, 56.7)],
    "square": [Shell(y, x) for y in (45, 68.5) for x in (45, 68.5)],
    "rosette": [
        Shell(60, 60),
        *(Shell(60 + 24 * np.sin(turn), 60 + 24 * np.cos(turn)) for turn in np.arange(6) * 1.047),
    ],
    "long ones": [Shell(60, 40, 20, stretch=2.2), Shell(60, 70, 20, stretch=2, turn=1.57)],
    "dim beside bright": [Shell(50, 40, brightness=0.3), Shell(50, 58, 12, brightness=8, inside=1)],
}


@pytest.mark.parametrize("name", CLUMPS)
def test_touching_objects_are_parted(name):
    assert all(found.touches_another for found in assert_finds(field_of(CLUMPS[name]), CLUMPS[name], 2.0))


def test_a_fibre_is_parted_from_the_grain_that_it_touches():
    grain, fibre = Shell(60, 40), Shell(60, 72, 4, inside=1, stretch=11, turn=1.57)
    found = max(detect(field_of([grain, fibre])).objects, key=lambda one: one.width_um)
    assert (*found.centre_um[1:], found.length_um) == pytest.approx((60, 40, 24), abs=2)


def test_a_large_hollow_shell_that_fades_is_one_object():
    shells = [Shell(60, 60, 88, inside=0)]
    voxel = (2.0, 0.6, 0.6)
    assert_finds(recorded(light_of(shells, (96, 120, 120), voxel, fading_um=25), voxel), shells)


def test_a_shell_without_its_caps_is_one_object_and_known_to_be_cut():
    shells = [Shell(60, 60, 50, inside=0, height=8)]
    (found,) = assert_finds(field_of(shells, (16, 120, 120)), shells)
    assert found.cut_in_depth


def test_one_object_above_another_is_two():
    shells = [Shell(40, 40, 16), Shell(42, 43, 16, height=36)]
    objects = assert_finds(field_of(shells, (50, 80, 80)), shells)
    assert [found.centre_um[0] for found in objects] == pytest.approx([11, 36], abs=1.5)


def test_only_the_cut_object_touches_the_border():
    objects = detect(field_of([Shell(4, 60), Shell(60, 16)])).objects
    assert [found.touches_border for found in objects] == [True, False]


@given(
    arrays.arrays(np.uint8, arrays.array_shapes(min_dims=3, max_dims=3, max_side=24)), st.sampled_from([0.3, 1.2, 4])
)
def test_any_array_gives_objects_inside_it(voxels, step):
    stack = Stack(voxels, (step, step, step))
    segmentation = detect(stack)
    for found in segmentation.objects:
        assert all(-step <= at <= step * n for at, n in zip(found.centre_um, voxels.shape, strict=True))
        assert cut_out(stack, segmentation, found).voxels.size


def likeness_to(shell, crop, size_um):
    """Of the crop, set back into an empty field, to the shell alone."""
    alone = light_of([shell], size_um)
    corner = np.rint(np.divide(crop.origin_um, crop.spacing_um)).astype(int)
    field = np.zeros(alone.shape)
    field[tuple(slice(at, at + n) for at, n in zip(corner, crop.voxels.shape, strict=True))] = crop.voxels - 100.0
    return np.corrcoef(alone.ravel(), field.ravel())[0, 1]


def test_a_crop_keeps_its_object_and_loses_its_neighbour_and_hot_pixels():
    own, neighbour = Shell(50, 40), Shell(50, 63.5, brightness=2)
    stack = field_of([own, neighbour], origin_um=(0, 0, 0))
    stack.voxels[:, 80, 60] = 60000
    segmentation = detect(stack)
    crop = cut_out(stack, segmentation, min(segmentation.objects, key=lambda found: found.centre_um[2]))
    assert likeness_to(own, crop, (36, 120, 120)) > 0.95


def test_a_crop_keeps_the_side_of_a_small_grain_that_lies_under_a_large_one():
    small, large = Shell(60, 30, 18), Shell(60, 57, 40)
    stack = field_of([small, large], (46, 120, 120))
    segmentation = detect(stack)
    crop = cut_out(stack, segmentation, min(segmentation.objects, key=lambda found: found.diameter_um))
    assert likeness_to(small, crop, (46, 120, 120)) > 0.93


@pytest.mark.parametrize("turned", [False, True])
def test_real_touching_grains_are_two_whole_and_two_or_three_cut(real_data, turned):
    stack = Stack(tifffile.imread(real_data / "images/confocal-pollen.tif"), (1.5, 0.5, 0.5))
    if turned:
        stack = replace(stack, voxels=np.rot90(stack.voxels[::-1], axes=(1, 2)) * np.float32(16) + 900)
    objects = detect(stack).objects
    whole = [found for found in objects if not found.touches_border]
    assert len(whole) == 2 and len(objects) in (4, 5)
    assert all(50 < found.diameter_um < 70 and found.length_um > 2 * found.width_um for found in whole)
