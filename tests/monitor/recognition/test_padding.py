from dataclasses import replace

import numpy as np
import pytest

from pollenmon.monitor.recognition.padding import without_padding
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.training.classify import classify
from pollenmon.monitor.training.reference import Example
from pollenmon.stack import Stack
from pollenmon.work import Workers
from tests.monitor.training.shape_models import example_of, shape_model


@pytest.mark.parametrize("widths", [6, (0, 9)])
def test_a_crop_with_an_offset_is_judged_alike_when_padded_with_zeros(widths):
    stack = example_of("three", 100)
    voxels = stack.voxels + 2 * stack.voxels.max()
    examples = [Example("", replace(stack, voxels=one)) for one in (voxels, np.pad(voxels, widths))]
    plain, padded = classify(shape_model(), examples, ReadOptions(), Workers())
    assert (padded.label, padded.novelty) == ("betula", plain.novelty)


@pytest.mark.parametrize("inner", [np.zeros((3, 3, 3)), np.ones((4, 4, 4)), np.arange(64.0).reshape(4, 4, 4)])
def test_a_background_of_zero_is_no_padding(inner):
    stack = Stack(np.pad(inner, 2), (1.0, 1.0, 1.0))
    assert without_padding(stack) is stack
