from datetime import UTC, datetime

import numpy as np
import pytest

from pollenmon.drivers.mock.specimen.air import Replay
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.stacks.sample_folder import read_sample_folder

COARSE = ("--voxel-size", "2,1,1")


def test_a_reference_has_a_folder_of_marked_stacks_for_each_class(cli, tmp_path):
    arguments = ("--taxa", "Birke, grass", "--per-taxon", 2, "--debris", 3, "--pores", "--modality", "widefield")
    answer = cli("simulate", "reference", tmp_path, *arguments, *COARSE, "--json").json
    assert answer["classes"] == {"betula": 2, "poaceae": 2, "debris": 3}
    assert {folder.name: len(list(folder.glob("*.tif"))) for folder in tmp_path.iterdir()} == answer["classes"]
    stack = read_stack(tmp_path / "betula" / "betula-001.ome.tif")
    assert (stack.simulated, stack.modality, stack.voxel_size_um) == (True, "widefield", (2, 1, 1))
    pores = np.loadtxt(tmp_path / "betula" / "betula-001.csv", delimiter=",", skiprows=1)
    assert pores.mean(0) == pytest.approx(np.array(stack.voxels.shape) / 2, abs=3)


def test_a_seed_gives_the_same_grains_in_workers_and_out_of_them(cli, tmp_path):
    for name, count, seed in (("few", 1, 5), ("many", 80, 5), ("other", 1, 6)):
        cli("simulate", "reference", tmp_path / name, "--taxa", "urtica", "--per-taxon", count, "--seed", seed, *COARSE)
    few, many, other = (read_stack(tmp_path / name / "urtica/urtica-000.ome.tif") for name in ("few", "many", "other"))
    assert np.array_equal(few.voxels, many.voxels)
    assert not np.array_equal(few.voxels, other.voxels)


def test_a_reference_that_is_there_is_not_written_over(cli, tmp_path):
    (tmp_path / "betula").mkdir()
    (tmp_path / "betula" / "mine.tif").write_bytes(b"real")
    assert "not empty" in cli("simulate", "reference", tmp_path).err
    assert [path.name for path in tmp_path.rglob("*")] == ["betula", "mine.tif"]


def test_a_sample_folder_holds_separate_fields_with_grains(cli, tmp_path):
    arguments = ("--taxon", "birch=200", "--debris", 0, "--deposit-area", 1, "--fields", 3, "--field-pixels", 200)
    assert cli("simulate", "sample", tmp_path, *arguments, *COARSE, "--json").json["grains_m3"] == {"betula": 200}
    sample = read_sample_folder(tmp_path)
    stacks = [field.read() for field in sample.fields()]
    assert (sample.facts.air_volume_m3, sample.facts.deposit_area_mm2, sample.facts.simulated) == (0.6, 1, True)
    assert len({stack.origin_um[1:] for stack in stacks}) == 3
    assert min(stack.voxels.max() for stack in stacks) > 500


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("reference", "--taxa", "baobab"), "no taxon 'baobab'"),
        (("reference", "--voxel-size", "1,0.001,0.001"), "0.15 to 4 µm"),
        (("reference", "--variation", "nan"), "not between"),
        (("sample", "--taxon", "betula"), "such as betula=500"),
        (("sample", "--taxon", "betula=-3"), "such as betula=500"),
        (("sample", "--fields", 500), "only 81 fields"),
        (("sample", "--fields", 1, "--field-pixels", 4096), "at most"),
    ],
)
def test_what_cannot_be_simulated_is_refused_with_nothing_written(cli, tmp_path, arguments, message):
    outcome = cli("simulate", *arguments, tmp_path / "out")
    assert outcome.code != 0
    assert message in outcome.err
    assert not (tmp_path / "out").exists()


def test_a_users_table_becomes_air_to_replay(cli, tmp_path):
    (tmp_path / "t.csv").write_text("time;Birke;Castanea\n2026-04-15 12:00;12,5;1\n2026-04-15 13:00;30;2\n")
    times = ("--timezone", "Europe/Zurich", "--stamp", "start")
    answer = cli("simulate", "air", tmp_path / "t.csv", "-o", tmp_path / "air.npz", *times, "--json").json
    assert (answer["taxa"], answer["left_out"]) == (["betula"], ["castanea"])
    hour = (datetime(2026, 4, 15, hour, tzinfo=UTC) for hour in (10, 11))
    assert Replay.load(tmp_path / "air.npz").grains_m3(*hour) == {"betula": 12.5}
