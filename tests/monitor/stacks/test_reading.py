import dataclasses
import itertools

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pollenmon.errors import InputError
from pollenmon.monitor.stacks import reading
from pollenmon.monitor.stacks.reading import ReadOptions, read_stack
from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.stack import Optics, Stack
from tests.needs import czi_library

RANDOM = np.random.default_rng(0)
VOLUME = RANDOM.integers(0, 4096, (9, 12, 14), dtype=np.uint16)
SIZES = {"PhysicalSizeZ": 1.5, "PhysicalSizeY": 0.5, "PhysicalSizeX": 0.25}
GIVEN = ReadOptions(voxel_size_um=(1, 1, 1))


def imagej(path, data=VOLUME, resolution=(4, 2), **metadata):
    metadata = {"axes": "ZYX", "spacing": 1.5, "unit": "um"} | metadata
    tifffile.imwrite(path, data, imagej=True, resolution=resolution, metadata=metadata)
    return path


@given(
    shape=st.tuples(*[st.integers(1, 5)] * 3),
    dtype=st.sampled_from(["u1", "u2", "f4"]),
    size=st.tuples(*[st.floats(0.01, 100)] * 3),
    origin=st.none() | st.tuples(*[st.floats(-1e5, 1e5)] * 3),
    notes=st.dictionaries(st.text(max_size=8), st.text(max_size=8), max_size=2),
    full=st.booleans(),
    compress=st.booleans(),
)
def test_every_field_of_a_stack_survives_its_file(tmp_path_factory, shape, dtype, size, origin, notes, full, compress):
    more = ("widefield", Optics(1.2, 1.33, 520.0), True, 4095.0) if full else ()
    stack = Stack(np.arange(np.prod(shape)).reshape(shape).astype(dtype), size, origin, *more, notes=notes)
    path = tmp_path_factory.getbasetemp() / "round.ome.tif"
    write_stack(path, stack, compress=compress)
    again = read_stack(path)
    np.testing.assert_array_equal(again.voxels, stack.voxels, strict=True)
    assert dataclasses.astuple(again)[1:] == dataclasses.astuple(stack)[1:]


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("order", ["".join(axes) for axes in itertools.permutations("TCZ")])
def test_any_axis_order_gives_the_chosen_channel_and_time(tmp_path, order, compression):
    data = RANDOM.integers(0, 255, (2, 3, 5, 6, 7), dtype=np.uint8)
    metadata = {"axes": f"{order}YX", "Channel": {"Name": ["DAPI", "GFP", "Cy5"]}, **SIZES}
    stored = data.transpose(*map("TCZ".index, order), 3, 4)
    path = tmp_path / "a.ome.tif"
    tifffile.imwrite(path, stored, metadata=metadata, photometric="minisblack", compression=compression)
    stack = read_stack(path, ReadOptions(channel="gfp", time=1))
    np.testing.assert_array_equal(stack.voxels, data[1, 1])
    assert stack.voxel_size_um == (1.5, 0.5, 0.25)
    with pytest.raises(InputError, match=r"no channel '3'.*DAPI, GFP, Cy5"):
        read_stack(path, ReadOptions(channel=3))


@pytest.mark.parametrize(
    ("metadata", "resolution", "expected"),
    [
        ({}, (4, 2), (1.5, 0.5, 0.25)),
        ({"spacing": -1.5, "unit": "micron"}, (4, 2), (1.5, 0.5, 0.25)),
        ({"spacing": 1500, "unit": "nm"}, (0.004, 0.002), (1.5, 0.5, 0.25)),
        ({"unit": "micrometers", "yunit": "nm"}, (4, 0.002), (1.5, 0.5, 0.25)),
        ({"spacing": 1e-13}, (4, 2), (None, 0.5, 0.25)),
        ({"spacing": 1, "unit": "inch"}, (72, 72), (None, None, None)),
        ({"unit": "pixel"}, (1, 1), (None, None, None)),
        ({"axes": "CYX"}, (4, 2), (1.5, 0.5, 0.25)),
    ],
)
def test_imagej_voxel_sizes_are_in_micrometres_and_placeholders_unknown(tmp_path, metadata, resolution, expected):
    stack = read_stack(imagej(tmp_path / "a.tif", resolution=resolution, **metadata), need_voxel_size=False)
    np.testing.assert_array_equal(stack.voxels, VOLUME)
    assert stack.voxel_size_um == pytest.approx(expected)


def test_planes_that_were_saved_as_frames_are_not_taken_for_the_first_alone(tmp_path):
    path = imagej(tmp_path / "a.tif", axes="TYX")
    with pytest.raises(InputError, match="9 time points of one plane"):
        read_stack(path)
    np.testing.assert_array_equal(read_stack(path, ReadOptions(time=2)).voxels, VOLUME[2:3])


def test_stage_positions_along_an_axis_are_scenes(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.stack([VOLUME, VOLUME + 1]), metadata={"axes": "PZYX"})
    np.testing.assert_array_equal(read_stack(tmp_path / "a.tif", ReadOptions((1, 1, 1), scene=1)).voxels, VOLUME + 1)


def test_two_channels_are_not_taken_for_planes(tmp_path):
    stack = read_stack(imagej(tmp_path / "a.tif", VOLUME[:2], axes="CYX"), ReadOptions(channel=1))
    np.testing.assert_array_equal(stack.voxels, VOLUME[1:2])


def test_planes_appended_one_by_one_are_a_stack_that_needs_a_voxel_size(tmp_path):
    for plane in VOLUME:
        tifffile.imwrite(tmp_path / "a.tif", plane.astype(">u2"), append=True, byteorder=">")
    with pytest.raises(InputError, match="--voxel-size"):
        read_stack(tmp_path / "a.tif")
    np.testing.assert_array_equal(read_stack(tmp_path / "a.tif", GIVEN).voxels, VOLUME, strict=True)


@pytest.mark.parametrize("kind", ["ome", "zlib", "imagej", "plain"])
def test_a_tiff_cut_anywhere_is_refused_or_loses_nothing(tmp_path, kind):
    path, stack = tmp_path / "a.tif", Stack(VOLUME, (1.5, 0.5, 0.25), simulated=True)
    if kind == "imagej":
        imagej(path)
    elif kind == "plain":
        tifffile.imwrite(path, VOLUME, metadata=None, compression="zlib")
    else:
        write_stack(path, stack, compress=kind == "zlib")
    whole, content, refused = read_stack(path, need_voxel_size=False), path.read_bytes(), 0
    lengths = range(0, len(content), 61)
    for length in lengths:
        path.write_bytes(content[:length])
        try:
            cut = read_stack(path, need_voxel_size=False)
        except InputError as error:
            assert "truncated" in str(error)
            refused += 1
        else:
            np.testing.assert_array_equal(cut.voxels, VOLUME)
            assert (cut.voxel_size_um, cut.simulated) == (whole.voxel_size_um, whole.simulated)
    assert refused >= len(lengths) - 2


def test_a_stack_past_the_limit_is_refused_before_it_is_loaded(tmp_path, monkeypatch):
    tifffile.imwrite(tmp_path / "a.tif", shape=(70, 8192, 8192), dtype="u1", bigtiff=True)  # a sparse file
    monkeypatch.setattr(reading, "load_stack", None)
    with pytest.raises(InputError, match="limit of 4 GiB"):
        read_stack(tmp_path / "a.tif", GIVEN)


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("a.TIF", "TIFF"), ("misnamed.jpg", "TIFF")])
def test_a_colour_picture_keeps_its_colours_and_gives_their_luminance(tmp_path, name, kind):
    picture = Image.fromarray(RANDOM.integers(0, 255, (8, 9, 3), dtype=np.uint8))
    picture.save(tmp_path / name, kind)
    write_stack(tmp_path / "again.ome.tif", read_stack(tmp_path / name))
    stack = read_stack(tmp_path / "again.ome.tif")
    np.testing.assert_array_equal(stack.colour, picture)
    np.testing.assert_allclose(stack.voxels[0], picture.convert("L"), atol=1)
    green = read_stack(tmp_path / name, ReadOptions(channel="green"))
    np.testing.assert_array_equal(green.voxels[0], picture.getchannel("G"))


def test_a_16_bit_png_keeps_its_depth(tmp_path):
    Image.fromarray(VOLUME[0]).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_stack(tmp_path / "a.png").voxels[0], VOLUME[0], strict=True)


def test_a_folder_of_planes_is_read_in_numeric_order_by_channel(tmp_path):
    for z, channel in itertools.product(range(9), range(2)):
        tifffile.imwrite(tmp_path / f"Series001_z{z + 5}_ch0{channel}.tif", VOLUME[z] + channel)
    (tmp_path / "notes.txt").write_text("not a plane")
    np.testing.assert_array_equal(read_stack(tmp_path, ReadOptions((1, 1, 1), channel=1)).voxels, VOLUME + 1)
    for channel in range(2):
        (tmp_path / f"Series001_z8_ch0{channel}.tif").unlink()
    with pytest.raises(InputError, match="a plane is missing"):
        read_stack(tmp_path, GIVEN)


@pytest.mark.parametrize("suffix", [".tif", ".png", ".czi", ".lif", ".nd2", ".txt"])
def test_what_is_no_stack_is_refused_in_one_line_that_names_it(tmp_path, cli, suffix):
    if suffix == ".czi":
        czi_library()
    (tmp_path / f"a{suffix}").write_text("not an image, " * 20)
    outcome = cli("inspect", tmp_path / f"a{suffix}")
    assert outcome.code == 1 and outcome.err.count("\n") == 1 and f"a{suffix}" in outcome.err


def test_inspect_takes_a_voxel_size_and_refuses_a_bad_one(tmp_path, cli):
    path = imagej(tmp_path / "a.tif")
    assert cli("inspect", path, "--voxel-size", "2,1,1", "--json").json["voxel_size_um"] == [2, 1, 1]
    assert "9, 12, 14" in cli("inspect", path).out
    assert "Z,Y,X" in cli("inspect", path, "--voxel-size", "1,0,1").err
