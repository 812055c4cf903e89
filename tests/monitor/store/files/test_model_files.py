import json
from dataclasses import replace

import numpy as np
import pytest

from pollenmon.errors import InputError
from pollenmon.monitor.store.files.models import identified, load_model, save_model
from tests.monitor.recognition.shapes import example_of
from tests.monitor.training.shape_models import shape_model


@pytest.fixture
def path(tmp_path):
    save_model(tmp_path / "shapes.model", shape_model())
    return tmp_path / "shapes.model"


def rewrite(path, change):
    arrays = dict(np.load(path, allow_pickle=False))
    header = json.loads(arrays["header"].item())
    change(header, arrays)
    with path.open("wb") as file:
        np.savez(file, **arrays | {"header": np.array(json.dumps(header).encode())})


def test_a_loaded_model_is_the_model_that_was_saved(path):
    loaded, stack = load_model(path), example_of("five", 100)
    assert loaded.judge(stack).probabilities == shape_model().judge(stack).probabilities
    assert (loaded.classes, loaded.provenance) == (shape_model().classes, shape_model().provenance)
    assert identified(loaded).id == shape_model().id


def test_the_pore_part_travels_along_and_changes_the_id(path):
    save_model(path, identified(replace(shape_model(), pores={"weights": np.arange(3.0)})))
    assert load_model(path).pores["weights"].tolist() == [0, 1, 2]
    assert load_model(path).id != shape_model().id


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, _: header.update(format_version=99), "format version 99"),
        (lambda header, _: header["volume"].update(features_version=0), "train it again"),
        (lambda header, _: header.update(format="other"), "not a model"),
        (lambda _, arrays: arrays.pop("volume.classifier.means"), "damaged"),
        (lambda _, arrays: arrays.update(thumbnails=np.array([{}], object)), "damaged"),
    ],
)
def test_a_foreign_or_pickled_model_is_refused(path, change, cause):
    rewrite(path, change)
    with pytest.raises(InputError, match=cause):
        load_model(path)


def test_a_truncated_model_is_refused(path):
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
