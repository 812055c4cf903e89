import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from pollenmon.monitor.recognition.classifiers import discriminant_fit, svm_fit
from pollenmon.monitor.recognition.classifiers.common import Labelled
from pollenmon.monitor.recognition.classifiers.discriminant import compressed


def labelled(features, classes):
    return Labelled(features.astype(np.float32), classes, np.arange(len(classes)))


def clouds(each, apart, seed, classes=4, length=20):
    """Unit Gaussians, each `apart` along an axis of its own."""
    numbers = np.repeat(np.arange(classes), each)
    noise = np.random.default_rng(seed).standard_normal((len(numbers), length))
    return labelled(noise + apart * np.eye(length)[numbers], numbers)


def fitted(data):
    return discriminant_fit.tune(data).fit(data)


def test_probabilities_approach_the_true_posterior():
    fresh = clouds(500, 2, 1)
    probabilities = special.softmax(fitted(clouds(300, 2, 0)).assess(fresh.features).logits, axis=1)
    assert np.abs(probabilities - special.softmax(2 * fresh.features[:, :4], axis=1)).mean() < 0.04


def test_fifteen_examples_with_many_features_are_not_overconfident():
    fresh = clouds(300, 3.5, 1, length=200)
    probabilities = special.softmax(fitted(clouds(15, 3.5, 0, length=200)).assess(fresh.features).logits, axis=1)
    accuracy = np.mean(probabilities.argmax(axis=1) == fresh.classes)
    assert accuracy > 0.75
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.1)


def test_the_kernel_is_chosen_only_where_no_plane_parts_the_classes():
    points = np.random.default_rng(0).standard_normal((900, 3))
    crossed = labelled(points, (points[:, 0] * points[:, 1] > 0).astype(int))
    known, fresh = crossed.where(crossed.examples < 600), crossed.where(crossed.examples >= 600)
    assert np.mean(fitted(known).assess(fresh.features).logits.argmax(axis=1) == fresh.classes) > 0.9
    assert not discriminant_fit.tune(clouds(50, 8, 0)).summary()["kernel"]


@pytest.mark.parametrize("fit", [discriminant_fit, svm_fit])
def test_a_foreign_class_is_novel_and_known_ones_are_not(fit):
    data, fresh = clouds(40, 12, 0), clouds(200, 12, 1, classes=5)
    novelty = (
        fit.tune(data).fit(data).assess(fresh.features + 30 * np.eye(20)[5] * (fresh.classes == 4)[:, None]).novelty
    )
    assert np.mean(novelty.min(axis=1)[fresh.classes < 4] <= 1) >= 0.94
    assert np.mean(novelty.min(axis=1)[fresh.classes == 4] > 1) >= 0.98


def test_constant_features_and_identical_examples_do_no_harm():
    data = labelled(np.repeat([[1, 0, 5], [1, 2, 5]], 3, axis=0), np.repeat([0, 1], 3))
    assessment = fitted(data).assess(data.features)
    assert assessment.logits.argmax(axis=1).tolist() == data.classes.tolist()
    assert np.isfinite(assessment.novelty).all()


def test_the_machines_as_arrays_agree_with_scikit_learn():
    data, fresh = clouds(15, 3, 0), clouds(10, 3, 1)
    machines = svm_fit.SvmSettings(4.0, np.ones(1), np.ones(1)).fit(data)
    centre, scale = data.features.mean(axis=0), data.features.std(axis=0)
    theirs = OneVsRestClassifier(SVC(C=1000, gamma=1 / 32)).fit((data.features - centre) / scale, data.classes)
    expected = theirs.decision_function((fresh.features - centre) / scale)
    assert machines.assess(fresh.features).logits == pytest.approx(expected, abs=5e-3)


@given(st.lists(st.integers(2, 30), min_size=2, max_size=5), st.integers(1, 3))
def test_folds_hold_each_example_out_once_with_its_variants(sizes, variants):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    examples = np.repeat(np.arange(len(classes)), variants)
    data = Labelled(np.zeros((len(examples), 1)), classes[examples], examples)
    assert (sum(data.folds()) == 1).all()
    for held in data.folds():
        assert not set(examples[held]) & set(examples[~held])
        assert set(data.classes[~held]) == set(classes)


def test_thinning_keeps_a_rare_class_whole():
    classes = np.repeat([0, 1], [5000, 15])
    assert np.bincount(labelled(np.zeros((5015, 1)), classes).thinned(200).classes).tolist() == [100, 15]


@given(st.floats(-1e9, 1e9, width=32))
def test_features_are_compressed_by_the_inverse_hyperbolic_sine(value):
    feature, median, width = np.float32([value]), np.float32([2]), np.float32([0.5])
    assert compressed(feature, median, width) == pytest.approx(np.arcsinh((value - 2) / 0.5), abs=1e-5)
