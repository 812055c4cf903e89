from contextlib import nullcontext
from datetime import UTC, datetime

import numpy as np
import pytest
import tifffile

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.stacks.sample_facts import read_facts
from pollenmon.monitor.stacks.sample_folder import SampleFacts, fields_at, read_sample_folder, write_sample_folder
from pollenmon.stack import Stack

FACTS = SampleFacts(
    start=datetime(2026, 4, 6, 10, tzinfo=UTC),
    end=datetime(2026, 4, 6, 11, tzinfo=UTC),
    air_volume_m3=0.6,
    deposit_area_mm2=16,
)
TEXT = "start = 2026-04-06T10:00:00Z\nend = 2026-04-06T11:00:00Z\nair_volume_m3 = 0.6\ndeposit_area_mm2 = 16\n"


def test_a_sample_is_read_back_in_order_and_stray_files_are_named(tmp_path):
    facts = FACTS.model_copy(update={"simulated": True})
    write_sample_folder(
        tmp_path, facts, (Stack(np.arange(n, n + 18, dtype="u1").reshape(2, 3, 3), (1, 1, 1)) for n in range(3))
    )
    for name in ("preview.jpg", "notes.txt", "._field-0001.ome.tif"):
        (tmp_path / name).write_text("stray")
    sample = read_sample_folder(tmp_path)
    assert sample.facts == facts
    assert [(field.read().voxels.min(), field.read().simulated) for field in sample.fields()] == [
        (n, True) for n in range(3)
    ]
    assert [path.name for path in sample.skipped] == ["notes.txt", "preview.jpg"]
    with pytest.raises(ConflictError):
        write_sample_folder(tmp_path, facts, [])


def test_each_scene_is_a_field_with_the_voxel_size_of_sample_toml(tmp_path):
    (tmp_path / "sample.toml").write_text(TEXT + "voxel_size_um = [2, 0.5, 0.5]")
    with tifffile.TiffWriter(tmp_path / "positions.ome.tif") as file:
        for value in (7, 9):
            file.write(np.tile(value * np.eye(6, dtype="u1"), (5, 1, 1)), metadata={"axes": "ZYX"})
    stacks = [field.read() for field in read_sample_folder(tmp_path).fields()]
    assert [(stack.voxels.max(), stack.voxel_size_um) for stack in stacks] == [(7, (2, 0.5, 0.5)), (9, (2, 0.5, 0.5))]


def test_a_folder_is_one_field_of_planes_or_many_fields_with_their_facts(tmp_path):
    for field in ("a", "b"):
        (tmp_path / field).mkdir()
        for z in range(3):
            tifffile.imwrite(tmp_path / field / f"z{z}.tif", np.eye(6, dtype="u1"))
    assert [field.path for field in fields_at(tmp_path / "a", ReadOptions())] == [tmp_path / "a"]
    assert [field.path for field in fields_at(tmp_path, ReadOptions())] == [tmp_path / "a", tmp_path / "b"]
    (tmp_path / "sample.toml").write_text(TEXT + "voxel_size_um = [2, 0.5, 0.5]")
    assert [field.read().voxel_size_um for field in fields_at(tmp_path, ReadOptions())] == [(2, 0.5, 0.5)] * 2


def test_files_that_describe_each_other_give_each_field_once(tmp_path):
    (tmp_path / "sample.toml").write_text(TEXT)
    images = "".join(
        f'<Image ID="Image:{n}"><Pixels ID="Pixels:{n}" DimensionOrder="XYZCT" Type="uint8" SizeX="6" SizeY="6" '
        f'SizeZ="1" SizeC="1" SizeT="1"><TiffData IFD="0" PlaneCount="1"><UUID FileName="pos{n}.ome.tif">urn:uuid:{n}'
        "</UUID></TiffData></Pixels></Image>"
        for n in range(3)
    )
    for n in range(3):
        xml = f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{n}">{images}</OME>'
        tifffile.imwrite(tmp_path / f"pos{n}.ome.tif", (n + 1) * np.eye(6, dtype="u1"), description=xml, metadata=None)
    assert [field.read().voxels.max() for field in read_sample_folder(tmp_path).fields()] == [1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("2026-04-06T10:00:00Z", '"2026-04-06 12:00+02:00"'),
        TEXT.replace("0.6", '"0.6"'),
        "[sample]\n" + TEXT.replace("air_volume_m3", "Air-Volume-M3"),
        TEXT + 'operator = "night shift"\nstation = "roof"\nslide = 4\n',
    ],
)
def test_sample_toml_as_people_type_it(tmp_path, text):
    (tmp_path / "Sample.TOML").write_bytes(text.encode())
    assert read_facts(tmp_path) == FACTS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("10:00:00Z", "10:00:00", "start: .* no UTC offset"),
        ("T11", "T09", "end must be after start"),
        ("0.6", "0", "air_volume_m3: .* greater than 0"),
        ("0.6", "nan", "air_volume_m3"),
        ("0.6", "true", "air_volume_m3"),
        ("0.6", "0,6", "line 3"),
        ("deposit_area_mm2 = 16", "", "deposit_area_mm2: .*required"),
        ("= 16", "= 16\ncolection_efficiency = 0.5", "is collection_efficiency meant"),
    ],
)
def test_a_bad_sample_toml_names_the_key_and_the_cause(tmp_path, old, new, cause):
    (tmp_path / "sample.toml").write_text(TEXT.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_facts(tmp_path)


@pytest.mark.parametrize(("photons", "blank", "is_field"), [(0, 7, True), (0, 0, False), (0.01, 7, False)])
def test_a_blank_field_counts_only_where_the_others_have_that_background_and_no_noise(
    tmp_path, photons, blank, is_field
):
    shown = (7 + np.random.default_rng(0).poisson(photons, (8, 64, 64))).astype("u2")
    shown[2:6, 20:40, 20:40] = 900
    stacks = [Stack(voxels, (1.0, 0.5, 0.5)) for voxels in (np.full_like(shown, blank), shown)]
    write_sample_folder(tmp_path, FACTS, stacks)
    with nullcontext() if is_field else pytest.raises(InputError, match="every voxel"):
        assert read_sample_folder(tmp_path).fields()[0].read().voxels.max() == blank
