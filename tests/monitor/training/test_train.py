from concurrent.futures import Executor, Future
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.errors import InputError
from pollenmon.monitor.store.files.models import load_model, save_model
from pollenmon.monitor.training.reference import Example, read_reference
from pollenmon.monitor.training.train import TrainOptions, train
from pollenmon.stack import Stack
from tests.monitor.training.shape_models import examples, shape_model, write_reference

PAPER = TrainOptions("paper")


def changed(example, **changes):
    return replace(example, source=replace(example.source, **changes))


def test_a_model_records_what_it_was_trained_on():
    model = shape_model()
    assert (model.modality, model.voxel_size_um, model.simulated) == ("confocal", (0.6, 0.6, 0.6), False)
    assert model.pollen_labels == ("betula", "alnus", "populus")
    assert model.provenance["slides"] == ["slide0", "slide1"]
    assert 14 < model.smallest_diameter_um < model.largest_diameter_um < 19  # Walls at a radius of 6.6 to 7.4 µm.


def test_one_simulated_example_marks_the_model():
    first, *rest = examples(3)
    assert train([changed(first, simulated=True), *rest], PAPER).simulated


class FarAway(Executor):
    """Like workers on another machine, which have none of the files."""

    def submit(self, function, job, batch):
        assert not any(isinstance(getattr(item, "source", None), Path) for item in batch)
        future = Future()
        future.set_result(function(job, batch))
        return future


def test_any_executor_gives_the_same_model(tmp_path):
    reference = read_reference(write_reference(tmp_path, 3))
    assert train(reference, executor=FarAway()).id == train(reference).id


def test_a_class_of_pictures_only_joins_the_2d_part():
    mixed = [changed(e, voxels=e.source.voxels.mean(0)[None]) if e.label == "spores" else e for e in examples(3)]
    model = train(mixed)
    assert set(model.image.labels) - set(model.volume.labels) == {"spores"}
    assert len(model.nearest(model.judge(mixed[0].source).embedding, "3d", 99)) == 9


@pytest.mark.parametrize(
    ("reference", "options", "cause"),
    [
        (lambda all: all[:3], PAPER, "at least two classes"),
        (lambda all: all[:-1], PAPER, "spores has 2"),
        (lambda all: [changed(all[0], modality="widefield"), *all[1:]], PAPER, "mixes confocal and widefield"),
        (lambda all: [changed(all[0], voxel_size_um=(None, 1, 1)), *all[1:]], PAPER, "day0-0 has no voxel size"),
        (list, TrainOptions(modality="widefield"), "are confocal, not widefield"),
        (list, TrainOptions(not_pollen=["soot"]), "no class 'soot'"),
        (list, TrainOptions(groups={"a": ["alnus"], "b": ["alnus"]}), "alnus is in two groups"),
        (list, TrainOptions(psf=Stack(np.ones((3, 3, 3)))), "for widefield stacks"),
    ],
)
def test_a_reference_that_cannot_work_is_refused_with_the_cause(reference, options, cause):
    with pytest.raises(InputError, match=cause):
        train(reference(examples(3)), options)


def test_a_widefield_model_keeps_its_measured_psf(tmp_path):
    imaging, taxa = Imaging("widefield", (1.0, 0.6, 0.6)), ["urtica", "ambrosia"]

    def grain(taxon, seed):
        return replace(
            render_particle(taxon, seed, imaging, Variety(damaged_share=0)).stack, modality=None, optics=None
        )

    z, y, x = np.ogrid[-8:9, -15:16, -15:16]
    bead = Stack(np.exp(-(y**2 + x**2) / (1 + z**2)) / (1 + z**2), (1.0, 0.6, 0.6))
    reference = [Example(taxon, grain(taxon, seed)) for taxon in taxa for seed in range(4)]
    save_model(tmp_path / "model", train(reference, TrainOptions(modality="widefield", psf=bead)))
    model = load_model(tmp_path / "model")
    assert model.modality == "widefield"
    assert np.array_equal(model.volume.recipe.psf.voxels, bead.voxels)
    assert [model.judge(grain(taxon, 9)).best_guess for taxon in taxa] == taxa
