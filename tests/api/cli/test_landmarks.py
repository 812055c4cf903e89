import numpy as np
import pytest
from PIL import Image

from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.stack import Stack
from tests.monitor.recognition.landmarks.shells import holed_shell


@pytest.fixture
def pairs(tmp_path):
    for seed in (0, 1):
        volume, holes = holed_shell(seed, (2, 1, 1))
        write_stack(tmp_path / f"{seed}.ome.tif", Stack((1000 * volume).astype(np.uint16), (0.818, 0.409, 0.409)))
        np.savetxt(tmp_path / f"{seed}.csv", holes, delimiter=",", header="z,y,x", comments="")
    return [(tmp_path / f"{seed}.ome.tif", tmp_path / f"{seed}.csv") for seed in (0, 1)]


def test_a_filter_trained_on_one_stack_finds_the_landmarks_of_another(cli, pairs, tmp_path):
    saved, picture = tmp_path / "pores.filter", tmp_path / "curves.png"
    assert cli("landmarks", "train", *pairs[0], "-o", saved, "--order", 3, "--json").json["landmarks"] == 3
    (result,) = cli("landmarks", "find", pairs[1][0], "--filter", saved, "--json").json
    found = sorted([point["z"], point["y"], point["x"]] for point in result["points"])
    assert np.array(found) == pytest.approx(np.unique(holed_shell(1, (2, 1, 1))[1], axis=0), abs=0.8)
    scores = cli("landmarks", "evaluate", *pairs[1], "--filter", saved, "--picture", picture, "--json").json
    assert [(score["tolerance_voxels"], score["f1"]) for score in scores] == [(4, 1), (8, 1)]
    with Image.open(picture) as image:
        assert image.width > 400


def test_refusals_are_one_line(cli, pairs, tmp_path):
    stack, points = pairs[0]
    for arguments, cause in [
        (("train", stack, "-o", tmp_path / "f"), "needs its POINTS"),
        (("train", stack, points, "-o", tmp_path / "f", "--voting", "one"), "frequencies"),
        (("find", stack, "--filter", points), "not a filter"),
    ]:
        outcome = cli("landmarks", *arguments)
        assert (outcome.code, outcome.err.count("\n")) == (1, 1)
        assert cause in outcome.err


def test_nuclei_learnt_in_one_real_embryo_are_found_in_another(cli, real_data, tmp_path):
    def embryo(cells):
        files = (real_data / f"images/embryo-nuclei/{cells}-cells-{part}.tif" for part in ("stack", "centres"))
        return (*files, "--voxel-size", "2.18,1,1")

    assert cli("landmarks", "train", *embryo(8), "--eta", 8, "--size-spread", 0, "-o", tmp_path / "f").code == 0
    assert cli("landmarks", "evaluate", *embryo(16), "--filter", tmp_path / "f", "--json").json[1]["f1"] > 0.9
