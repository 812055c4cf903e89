"""`detect`, `count` and `reference add`."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.stacks.sample_folder import SampleFacts, write_sample_folder
from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.monitor.store.files.models import save_model
from pollenmon.monitor.training.reference import read_reference
from tests.monitor.analysis.shells import birch, droplet, grass, shell_model, slide_view

FACTS = SampleFacts(
    start=datetime(2024, 4, 14, 10, tzinfo=UTC),
    end=datetime(2024, 4, 14, 11, tzinfo=UTC),
    air_volume_m3=0.6,
    deposit_area_mm2=2,
)
SLIDE = [birch(40, 40), birch(80, 85), grass(45, 140), birch(5, 90)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "shells.npz"
    save_model(path, shell_model())
    return path


def sample(folder, facts=FACTS, **stack_facts):
    write_sample_folder(folder, facts, [slide_view(SLIDE, 0, left, **stack_facts) for left in (0, 54)], compress=False)
    return folder


def test_detect_lists_objects_from_the_first_voxel_and_draws_them(cli, tmp_path):
    write_stack(tmp_path / "field.ome.tif", slide_view([birch(1040, 60), birch(1100, 2)], top=1000))
    whole, cut = cli("detect", tmp_path / "field.ome.tif", "--json", "--picture", tmp_path / "outlines.png").json
    assert (*whole["centre_um"], whole["diameter_um"]) == pytest.approx((14, 40, 60, 22), abs=1.2)
    assert (whole["touches_border"], cut["touches_border"]) == (False, True)
    assert (np.asarray(Image.open(tmp_path / "outlines.png")) == (255, 176, 0)).all(axis=2).any()


def test_detect_needs_a_voxel_size_for_a_stack_but_not_for_a_picture(cli, tmp_path):
    stack = replace(slide_view([birch(60, 60)]), voxel_size_um=(None, None, None))
    write_stack(tmp_path / "field.ome.tif", stack)
    assert "--voxel-size" in cli("detect", tmp_path / "field.ome.tif").err
    Image.fromarray((stack.voxels.max(axis=0) // 2).astype(np.uint8)).save(tmp_path / "field.png")
    (found,) = cli("detect", tmp_path / "field.png", "--json").json
    assert found["unit"] == "pixels" and found["centre_um"][1:] == pytest.approx([100, 100], abs=1)


def test_count_takes_each_grain_of_overlapping_fields_once(cli, tmp_path, model):
    counted = cli("count", sample(tmp_path), "--model", model, "--json", "--calendar", "luxembourg").json
    side_um = 120 - shell_model().largest_diameter_um
    volume_m3 = 0.6 * side_um * (side_um + 54) / 2e6
    assert counted["analysed_volume_m3"] == pytest.approx(volume_m3)
    values = {value["taxon"]: (value["count"], value["concentration"]) for value in counted["values"]}
    assert values == {"betula": (2, pytest.approx(2 / volume_m3)), "poaceae": (1, pytest.approx(1 / volume_m3))}


def test_count_takes_fields_without_positions_as_separate_and_says_simulated(cli, tmp_path, model):
    table = cli("count", sample(tmp_path, origin_um=None, simulated=True), "--model", model).out
    assert "(simulated)" in table and table.split("betula")[1].split()[0] == "3"


def test_a_failed_field_leaves_the_analysed_area(cli, tmp_path, model):
    path = sample(tmp_path) / "field-0001.ome.tif"
    path.write_bytes(path.read_bytes()[:100_000])
    outcome = cli("count", tmp_path, "--model", model, "--json")
    assert "field-0001" in outcome.err and len(outcome.json["failed_fields"]) == 1
    assert outcome.json["analysed_area_mm2"] == pytest.approx((120 - shell_model().largest_diameter_um) ** 2 / 1e6)


def test_too_little_air_gives_null_and_not_zero(cli, tmp_path, model):
    counted = cli("count", sample(tmp_path), "--model", model, "--min-volume", 0.1, "--json").json
    assert counted["flags"] == ["low_volume"] and {value["concentration"] for value in counted["values"]} == {None}


def test_count_refuses_a_deposit_smaller_than_its_fields(cli, tmp_path, model):
    outcome = cli("count", sample(tmp_path, FACTS.model_copy(update={"deposit_area_mm2": 1e-3})), "--model", model)
    assert outcome.code == 1 and "deposit_area_mm2" in outcome.err


def test_reference_add_files_the_whole_single_grains_once(cli, tmp_path):
    slide = [birch(20, 20), birch(20, 75), birch(60, 30), birch(60, 51.5), birch(117, 30), droplet(70, 100, 10)]
    slide += [birch(100, 140)]
    for left in (0, 54):
        write_stack(tmp_path / "slide 7" / f"{left}.ome.tif", slide_view(slide, 0, left))
    (tmp_path / "reference" / "Betula").mkdir(parents=True)
    command = ("reference", "add", tmp_path / "slide 7", "--taxon", "birch", "-o", tmp_path / "reference", "--json")
    first, second = cli(*command).json, cli(*command).json
    assert (len(first["added"]), second["added"], second["already_there"]) == (3, [], 3)
    assert first["left_out"] == {"touching": 2, "cut by the border": 2, "odd size": 1}
    reference = read_reference(tmp_path / "reference")
    assert [one.label for one in reference.examples] == ["Betula"] * 3 and not reference.skipped
    assert {read_stack(one.source).notes["slide"] for one in reference.examples} == {"slide 7"}
    assert np.asarray(Image.open(first["sheet"])).max() > 200


def test_reference_add_refuses_an_empty_slide(cli, tmp_path):
    write_stack(tmp_path / "field.ome.tif", slide_view([]))
    outcome = cli("reference", "add", tmp_path / "field.ome.tif", "--taxon", "betula", "-o", tmp_path / "reference")
    assert outcome.code == 1 and "no whole, single grain" in outcome.err and not (tmp_path / "reference").exists()


def test_reference_add_scans_the_slide_under_the_objective(cli, tmp_path):
    config = tmp_path / "station.toml"
    microscope = 'driver = "mock"\npure = "alnus"\nframe_pixels = 384\npixel_size_um = 0.8\n'
    config.write_text(f'[microscope]\n{microscope}[trap]\ndriver = "mock"\n[clock]\nstart = 2024-04-14T10:00:00Z\n')
    added = cli(
        "reference", "add", "--taxon", "alder", "--config", config, "--count", 4, "-o", tmp_path / "r", "--json"
    )
    stacks = [read_stack(one.source) for one in read_reference(tmp_path / "r").examples]
    assert added.json["simulated"] and len(stacks) == 4
    assert all(stack.simulated and stack.is_volume for stack in stacks)
