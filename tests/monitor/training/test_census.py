from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

from pollenmon.errors import InputError
from pollenmon.monitor.training.census import take_census
from pollenmon.monitor.training.copies import fingerprint
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import read_reference
from pollenmon.stack import Stack
from pollenmon.work import Workers


def picture(seed):
    return np.random.default_rng(seed).integers(256, size=(20, 24), dtype=np.uint8)


@pytest.fixture
def folder(tmp_path):
    for seed in range(6):
        (tmp_path / "ab"[seed // 3]).mkdir(exist_ok=True)
        Image.fromarray(picture(seed)).save(tmp_path / "ab"[seed // 3] / f"{seed}.png")
    return tmp_path


def census_of(folder):
    return take_census(read_reference(folder), TrainOptions(), Workers())


def test_copies_of_an_example_count_once_and_are_named(folder):
    (folder / "a/copy.png").write_bytes((folder / "a/1.png").read_bytes())
    tifffile.imwrite(folder / "b/turned.tif", np.rot90(picture(5)))
    census = census_of(folder)
    assert [entry.example.title for entry in census.entries] == [f"{seed}.png" for seed in range(6)]
    assert census.skipped == (
        f"{folder / 'a/copy.png'}: it is a copy of 1.png",
        f"{folder / 'b/turned.tif'}: it is a copy of 5.png",
    )


def test_a_class_that_copies_leave_too_small_is_refused_with_that_cause(folder):
    Image.fromarray(picture(0)).save(folder / "a/2.png")
    with pytest.raises(InputError, match=r"a has 2 .*2\.png: it is a copy of 0\.png"):
        census_of(folder)


def test_a_picture_that_fails_only_as_it_is_decoded_is_skipped(folder):
    (folder / "a/cut.png").write_bytes((folder / "a/0.png").read_bytes()[:200])
    (reason,) = census_of(folder).skipped
    assert reason.startswith(f"{folder / 'a/cut.png'}: the file is damaged")


def test_only_turning_and_mirroring_keep_a_fingerprint():
    stack = Stack(np.random.default_rng(0).normal(size=(5, 6, 7)).astype(np.float32), (1.0, 0.5, 0.5))
    assert fingerprint(replace(stack, voxels=np.rot90(stack.voxels[::-1], axes=(1, 2)))) == fingerprint(stack)
    others = [replace(stack, voxels=np.roll(stack.voxels, 1, axis)) for axis in range(3)]
    others.append(replace(stack, voxel_size_um=(2.0, 1.0, 1.0)))
    assert len({fingerprint(one) for one in (stack, *others)}) == 5
