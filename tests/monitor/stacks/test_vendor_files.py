import liffile
import nd2
import numpy as np
import pytest

from pollenmon.errors import InputError
from pollenmon.monitor.stacks.reading import ReadOptions, open_stack, read_stack
from tests.needs import czi_library

FILES = {
    "cluster.nd2": ([10, 31, 38], [0.5, 0.167809, 0.167809]),
    "CellDivision_T3_Z5_CH2_X240_Y170.czi": ([5, 170, 240], [0.32, 0.090577, 0.090577]),
    "CellDivision_T3_Z6_CH1_X300_Y200_DCV_ZSTD.czi": ([6, 200, 300], [0.32, 0.090577, 0.090577]),
    # Its metadata and its directory agree on one plane, of eight channels with 32 detector elements.
    "LSM880_AiryScan.czi": ([1, 36, 38], [0.159452, 0.035298, 0.035298]),
    "xz-example.lif": ([128, 23, 128], [0.140279, 0.229062, 0.140280]),
    "timagetk_input.tif": ([10, 350, 350], [0.4, 0.4, 0.4]),
    "jimpipeline_test.lsm": ([1, 512, 512], [None, 0.691888, 0.691888]),
    "FOV7_HV110_P0500510000.czi": ([1, 512, 512], [None] * 3),
    "FOV7_HV110_P0500510000.ome.tiff": ([1, 512, 512], [None] * 3),
}


@pytest.fixture(params=FILES)
def name(request):
    if request.param.endswith(".czi"):
        czi_library()
    return request.param


@pytest.fixture
def vendor(real_data):
    return real_data / "images" / "vendor"


def test_inspect_gives_the_true_shape_and_voxel_size(vendor, cli, name):
    found = cli("inspect", vendor / name, "--json", *["--scene", "xzy"] * name.endswith(".lif")).json
    assert found["shape"] == FILES[name][0]
    assert found["voxel_size_um"] == pytest.approx(FILES[name][1], abs=1e-6)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_truncated_file_is_refused_from_its_header(vendor, tmp_path, name, share):
    content = (vendor / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(len(content) * share)])
    with pytest.raises(InputError, match="truncated"), open_stack(tmp_path / name):
        pass


def test_the_chosen_voxels_are_those_of_the_whole_array(vendor):
    stack = read_stack(vendor / "cluster.nd2", ReadOptions(channel=1, time=2))
    np.testing.assert_array_equal(stack.voxels, nd2.imread(vendor / "cluster.nd2")[2, :, 1])
    stack = read_stack(vendor / "xz-example.lif", ReadOptions(channel=1, scene="xzy"))
    np.testing.assert_array_equal(stack.voxels, liffile.imread(vendor / "xz-example.lif", 1)[:, 1].swapaxes(0, 1))


def test_one_picture_is_the_same_as_czi_and_as_ome_tiff(vendor):
    czi_library()
    as_czi, as_tiff = (read_stack(path).voxels for path in sorted(vendor.glob("FOV7*")))
    np.testing.assert_array_equal(as_czi, as_tiff)


def test_a_czi_gives_the_chosen_scene_channel_and_time(tmp_path):
    data = np.random.default_rng(0).integers(0, 4096, (2, 2, 2, 3, 8, 10), dtype=np.uint16)
    with czi_library().create_czi(str(tmp_path / "a.czi")) as document:
        for s, t, c, z in np.ndindex(data.shape[:4]):
            document.write(data[s, t, c, z], location=(100 * s, 0), plane={"T": t, "C": c, "Z": z}, scene=s)
        document.write_metadata(scale_x=2e-7, scale_y=2e-7, scale_z=1e-6)
    stack = read_stack(tmp_path / "a.czi", ReadOptions(scene=1, channel=1, time=1))
    np.testing.assert_array_equal(stack.voxels, data[1, 1, 1])
    assert stack.voxel_size_um == pytest.approx((1, 0.2, 0.2))
