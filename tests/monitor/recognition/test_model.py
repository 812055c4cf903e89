from dataclasses import replace

import numpy as np
import pytest

from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.errors import InputError
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model
from tests.monitor.recognition.shapes import example_of, recorded, rod, shell
from tests.monitor.training.shape_models import LABELS, examples, shape_model


@pytest.mark.parametrize(("label", "kind"), LABELS.items())
def test_fresh_objects_are_recognised(label, kind):
    verdict = shape_model().judge(example_of(kind, 100))
    assert (verdict.label, verdict.view, verdict.settled) == (label, "3d", True)
    assert verdict.pollen == (label != "spores")
    assert verdict.group == ("Betulaceae" if label in ("betula", "alnus") else None)
    assert sum(verdict.probabilities.values()) == pytest.approx(1)


def test_a_reference_of_whole_single_objects_also_serves_for_touching_and_torn_ones():
    z, y, x = np.ix_(*[np.arange(-11, 11, 0.6)] * 3)
    cut_from_its_neighbour = (shell() + shell(shift=(0, 0, 14))) * (x < 7)
    torn = shell(3, knobs=3) * (np.abs(y) > 0.15 * (z + x))
    assert shape_model().judge(recorded(cut_from_its_neighbour)).label == "populus"
    assert shape_model().judge(recorded(torn)).label == "betula"


def test_other_voxels_give_the_same_verdict():
    step = (1.0, 0.5, 0.5)
    assert shape_model().judge(recorded(shell(7, knobs=3, step=step), step=step)).label == "betula"


@pytest.mark.parametrize("stack", [rod(), recorded(np.zeros((30, 30, 30))), recorded(shell(radius=14))])
def test_what_resembles_no_class_is_unknown_but_has_a_best_guess(stack):
    verdict = shape_model().judge(stack)
    assert (verdict.label, verdict.pollen, verdict.group) == ("unknown", False, None)
    assert verdict.best_guess in LABELS


def test_a_prior_follows_bayes_rule_and_lets_a_clear_object_through():
    stack = example_of("three", 100)
    plain, weighted = shape_model().judge(stack), shape_model().judge(stack, {"betula": 0.1})
    own = plain.probabilities["betula"]
    assert weighted.label == "betula"
    assert weighted.confidence == pytest.approx(0.1 * own / (0.1 * own + 1 - own))
    assert weighted.probabilities == plain.probabilities


def test_a_prior_never_forces_an_object_into_a_class_that_it_does_not_resemble():
    verdict = shape_model().judge(example_of("filled", 100), {"spores": 0, "betula": 1e30})
    assert (verdict.best_guess, verdict.label, verdict.unweighted_label) == ("betula", "unknown", "spores")


def test_a_survey_must_be_surer_of_a_counted_class_than_of_another():
    def settled(shape, doubt_times):
        stack = example_of(shape, 100)
        picture = replace(stack, voxels=stack.voxels.mean(axis=0, keepdims=True))
        model = shape_model()
        sure_above = 1 - doubt_times * (1 - model.judge(picture).confidence)
        return replace(model, image=replace(model.image, sure_above=sure_above)).judge(picture).settled

    assert [settled("filled", times) for times in (0.5, 2)] == [False, True]
    assert [settled("smooth", times) for times in (2, 200)] == [False, True]


def test_a_survey_settles_a_clear_object_and_not_a_strange_one():
    def survey(stack):
        return shape_model().judge(replace(stack, voxels=stack.voxels.mean(axis=0, keepdims=True)))

    clear = survey(example_of("filled", 100))
    assert (clear.label, clear.view) == ("spores", "2d")
    assert not survey(rod()).settled


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"modality": "widefield"}, "is widefield, but the model knows confocal"),
        ({"voxel_size_um": (0.6, 1.5, 1.5)}, "too far from the model's scale"),
        ({"voxel_size_um": (5, 0.6, 0.6)}, "too far from the model's scale"),
        ({"voxel_size_um": (0.01, 0.01, 0.01)}, "too far from the model's scale"),
        ({"voxel_size_um": (None, 0.6, 0.6)}, "no voxel size"),
    ],
)
def test_data_that_the_model_cannot_judge_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        shape_model().judge(replace(rod(), **changes))


def test_a_simulated_model_refuses_real_data():
    with pytest.raises(InputError, match="simulated"):
        load_model(DEMO_MODEL).check(rod())


def test_an_example_is_its_own_nearest_reference():
    example = examples()[3]
    first, second = shape_model().nearest(shape_model().judge(example.source).embedding, "3d", 2)
    assert (first.label, first.name, second.label) == (example.label, example.name, example.label)
    assert first.distance == pytest.approx(0, abs=0.01)
    assert first.thumbnail.shape == (48, 48)


def test_the_shipped_model_fits_the_simulator_and_the_features():
    model, imaging = load_model(DEMO_MODEL), Imaging(voxel_size_um=(0.8, 0.4, 0.4))
    taxa = ["betula", "fraxinus", "poaceae", "urtica", "artemisia", "corylus"]
    verdicts = [model.judge(render_particle(taxon, 1, imaging, Variety(damaged_share=0)).stack) for taxon in taxa]
    assert [verdict.label for verdict in verdicts] == taxa
    assert not model.judge(render_particle("fibre", 1, imaging).stack).pollen
