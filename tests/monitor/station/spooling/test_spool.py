import numpy as np
import pytest

from pollenmon.errors import InputError
from pollenmon.monitor.station.spooling.field_files import read_field
from pollenmon.monitor.station.spooling.spool import Spool, SpoolFullError
from tests.monitor.station.spooling.filling import FIELD, STACK, started


@pytest.fixture
def spool(tmp_path):
    spool = Spool(tmp_path / "spool", cap_bytes=40_000)
    spool.start(started())
    spool.add_field("sample-0", 0, FIELD)
    return spool


def test_a_field_comes_back_as_it_went_in(spool):
    (sample,) = spool.samples()
    field = read_field(sample.fields[0])
    assert sample.started == started()
    for read, written in ((field.survey, FIELD.survey), (field.stacks[0], STACK)):
        assert vars(read) | {"voxels": None} == vars(written) | {"voxels": None}
        np.testing.assert_array_equal(read.voxels, written.voxels, strict=True)


def test_a_flipped_bit_is_noticed(spool):
    content = bytearray(spool.field_path("sample-0", 0).read_bytes())
    content[10_000] ^= 1
    spool.field_path("sample-0", 0).write_bytes(content)
    with pytest.raises(InputError, match="cannot be read"):
        read_field(spool.field_path("sample-0", 0))


def test_the_cap_is_never_passed(spool):
    spool.add_field("sample-0", 1, FIELD)
    with pytest.raises(SpoolFullError, match="spool_gb"):
        spool.add_field("sample-0", 2, FIELD)
    assert spool.used_bytes() <= 40_000


def test_a_key_cannot_lead_out_of_the_spool(spool):
    assert spool.sample_folder("../../etc").parent == spool.folder
    assert spool.sample_folder("a/b") != spool.sample_folder("a-b")


def test_tidying_removes_only_what_is_half_done(spool):
    (spool.sample_folder("sample-0") / ".partial-1-00001.npz").touch()
    (spool.folder / "half-removed").mkdir()
    spool.tidy()
    assert sorted(path.name for path in spool.folder.glob("*/*")) == ["00000.npz", "started.json"]
    assert len(list(spool.folder.iterdir())) == 1
