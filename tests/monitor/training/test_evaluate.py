from dataclasses import replace

import numpy as np
import pytest

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.verdict import ClassInfo
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.training.evaluate import cross_validate, score_model
from pollenmon.monitor.training.folds import Split
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Example, Reference, read_reference
from pollenmon.monitor.training.scores import Outcome, score
from tests.monitor.recognition.shapes import example_of, recorded, rod, shell
from tests.monitor.training.shape_models import examples, shape_model


def test_rates_follow_from_the_confusion_table():
    pairs = [("betula", "betula")] * 3 + [("betula", "acer"), ("acer", "tilia"), ("tilia", "tilia")]
    outcomes = [Outcome("", label, guess, 0.95, label == "acer") for label, guess in pairs]
    result = score(outcomes, [ClassInfo(label) for label in ("acer", "betula", "tilia")], "", "default", False)
    assert result.confusion == [[0, 0, 1], [1, 3, 0], [0, 0, 1]]
    assert result.accuracy == pytest.approx(4 / 6)
    assert result.balanced_accuracy == pytest.approx((0 + 3 / 4 + 1) / 3)
    assert result.pooled_accuracy == pytest.approx(5 / 6)  # Maple for lime is no error to an allergologist.
    assert result.unknown_share == pytest.approx(1 / 6)
    assert result.calibration_error == pytest.approx(0.95 - 4 / 6)


def test_leave_one_out_cannot_learn_labels_that_mean_nothing():
    meaningless = [Example("ab"[n % 2], example_of("smooth", n)) for n in range(14)]
    result = cross_validate(Reference(tuple(meaningless)), split=Split(leave_one_out=True))
    assert (result.examples, result.scheme) == (14, "leave-one-out")
    assert result.accuracy < 0.8


def test_keeping_slides_apart_unmasks_a_class_that_is_known_by_its_slides():
    """Sizes alternate between the classes from slide to slide, so only a slide's own examples can tell its class."""
    reference = Reference(
        tuple(
            Example("ab"[slide % 2], recorded(shell(n, 4 + slide), n), f"{n}-s{slide}", slide=str(slide))
            for n in range(5)
            for slide in range(4)
        )
    )
    options = TrainOptions("paper")
    assert cross_validate(reference, options).accuracy > 0.9
    for split in (Split(by_slide=True), Split(by_name=r"-(s\d)")):
        assert cross_validate(reference, options, split).accuracy <= 0.5


@pytest.mark.parametrize(
    ("split", "cause"),
    [({"by_name": "day"}, "needs two or more"), ({"by_name": "x"}, "does not match"), ({"by_name": "("}, "regular")],
)
def test_a_pattern_that_cannot_part_the_files_is_refused(split, cause):
    with pytest.raises(InputError, match=cause):
        cross_validate(Reference(examples(3)), TrainOptions("paper"), Split(**split))


def test_examples_without_a_slide_cannot_be_kept_apart_by_it():
    bare = tuple(replace(one, source=replace(one.source, notes={})) for one in examples(3))
    with pytest.raises(InputError, match="notes no slide"):
        cross_validate(Reference(bare), TrainOptions("paper"), Split(by_slide=True))


def test_a_model_is_scored_on_other_spellings_and_on_classes_that_it_lacks():
    result = score_model(shape_model(), Reference((Example("Birke", example_of("three", 100)), Example("rod", rod()))))
    assert [(one.label, one.correct, one.unknown) for one in result.classes] == [("betula", 1, 0), ("rod", 0, 1)]


def test_real_red_cells_are_told_apart(real_data):
    listed = read_reference(real_data / "images" / "red-cells").examples
    labels = np.array([example.label for example in listed])
    few = tuple(listed[index] for label in np.unique(labels) for index in np.flatnonzero(labels == label)[:8])
    assert cross_validate(Reference(few), TrainOptions(reading=ReadOptions((0.2,) * 3)), Split(4)).accuracy > 0.75
