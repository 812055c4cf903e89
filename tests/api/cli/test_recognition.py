import shutil
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image

from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.monitor.store.files.models import DEMO_MODEL, save_model
from tests.monitor.recognition.shapes import example_of, rod
from tests.monitor.training.shape_models import shape_model, write_reference


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return write_reference(tmp_path_factory.mktemp("reference"))


@pytest.fixture
def model(tmp_path):
    save_model(tmp_path / "shapes.model", shape_model())
    return tmp_path / "shapes.model"


def refusal(outcome):
    assert outcome.code == 1
    assert outcome.out == ""
    return outcome.err.splitlines()[-1]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_train_then_classify(cli, reference, tmp_path, method):
    marks = "--not-pollen", "Populus", "--group", "trees=betula,alnus"
    trained = cli("train", reference, "-o", tmp_path / "m", "--method", method, *marks, "--json").json
    assert [one["label"] for one in trained["classes"] if not one["pollen"]] == ["populus", "spores"]
    files = [tmp_path / "a.ome.tif", tmp_path / "b.ome.tif"]
    write_stack(files[0], example_of("filled", 100))
    write_stack(files[1], rod())
    known, strange = cli("classify", *files, "--model", tmp_path / "m", "--json").json
    assert (known["file"], known["best_guess"], known["model"]) == (str(files[0]), "spores", trained["id"])
    assert 0.5 < known["confidence"] <= 1
    assert strange["label"] == "unknown"


def test_stray_files_are_skipped_and_named(cli, reference, tmp_path):
    folder = shutil.copytree(reference, tmp_path / "reference")
    (folder / "betula" / "Thumbs.db").touch()
    (folder / "betula" / "cut.tif").write_bytes(next((reference / "betula").iterdir()).read_bytes()[:3000])
    Image.new("L", (50, 50)).save(folder / "alnus" / "sheet.png")
    outcome = cli("train", folder, "-o", tmp_path / "m", "--method", "paper", "--json")
    assert outcome.json["provenance"]["examples"] == 16
    assert all(f"{name}: " in outcome.err for name in ("Thumbs.db", "cut.tif", "sheet.png"))


def test_evaluate_on_two_workers_prints_the_table_and_draws_it(cli, reference, tmp_path):
    outcome = cli("evaluate", reference, "--by-slide", "--workers", 2, "--picture", tmp_path / "confusion.png")
    assert "16 examples; default method; leave one slide out" in outcome.out
    assert "Balanced accuracy" in outcome.out
    assert Image.open(tmp_path / "confusion.png").width > 400


def test_evaluate_scores_a_model(cli, reference, model):
    result = cli("evaluate", reference, "--model", model, "--json").json
    assert (result["accuracy"], result["balanced_accuracy"]) == (1, 1)
    assert "leave out the options" in refusal(cli("evaluate", reference, "--model", model, "--leave-one-out"))


def test_colour_pictures_train_a_2d_model(cli, tmp_path):
    y, x = np.ogrid[-24:24, -24:24]
    for label, colour in {"red": (20, 120, 120), "blue": (120, 120, 20)}.items():
        (tmp_path / "in" / label).mkdir(parents=True)
        for n in range(5):
            disc = (np.hypot(y, x) < 12 + n)[..., None] * colour
            pixels = 220 - disc + np.random.default_rng(n).normal(0, 3, disc.shape)
            Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "in" / label / f"{n}.{'png' if n % 2 else 'jpg'}")
    assert cli("train", tmp_path / "in", "-o", tmp_path / "m", "--json").json["parts"] == ["2d"]
    assert cli("evaluate", tmp_path / "in", "--json").json["accuracy"] == 1
    assert cli("classify", tmp_path / "in/red/1.png", "--model", tmp_path / "m", "--json").json[0]["label"] == "red"
    Image.new("L", (48, 48)).save(tmp_path / "gray.png")
    write_stack(tmp_path / "rod.tif", rod())
    assert "trained on colour" in refusal(cli("classify", tmp_path / "gray.png", "--model", tmp_path / "m"))
    assert "knows 2D pictures only" in refusal(cli("classify", tmp_path / "rod.tif", "--model", tmp_path / "m"))


def test_a_stack_without_a_voxel_size_needs_one_given(cli, model, tmp_path):
    tifffile.imwrite(tmp_path / "bare.tif", example_of("three", 100).voxels)
    command = "classify", tmp_path / "bare.tif", "--model", model
    assert "--voxel-size" in refusal(cli(*command))
    assert "betula" in cli(*command, "--voxel-size", "0.6,0.6,0.6").out


def test_refusals_name_their_cause(cli, reference, tmp_path):
    grain = next((reference / "betula").iterdir())
    assert "simulated" in refusal(cli("classify", grain, "--model", DEMO_MODEL))
    assert "not a model" in refusal(cli("classify", grain, "--model", grain))
    assert "no examples" in refusal(cli("train", reference / "betula", "-o", tmp_path / "m"))
    assert "is a folder" in refusal(cli("train", reference, "-o", tmp_path))
    assert "NAME=CLASS" in refusal(cli("evaluate", reference, "--group", "betula"))
    assert ".png" in refusal(cli("evaluate", reference, "--picture", tmp_path / "a.doc"))


def test_classifying_imports_no_training_library(reference, model):
    command = [sys.executable, "-X", "importtime", "-m", "pollenmon", "classify", next((reference / "alnus").iterdir())]
    done = subprocess.run([*command, "--model", model], capture_output=True, text=True, check=True)
    assert "alnus" in done.stdout
    assert not [name for name in ("sklearn", "matplotlib", "sqlalchemy") if name in done.stderr]
