"""The part of a model that judges one view of an object: its picture, or its volume."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.classifiers.discriminant import Discriminant
from pollenmon.monitor.recognition.classifiers.svm import SupportVectorMachines
from pollenmon.monitor.recognition.features.describe import Recipe
from pollenmon.stack import Stack, Vector

Classifier = Discriminant | SupportVectorMachines
COARSEST = (4.0, 2.0, 2.0)
"""How many times the reference's voxel size, along z, y and x, a stack's may be."""
FINEST = 1 / 8


@dataclass(frozen=True, eq=False)
class Part:
    recipe: Recipe
    labels: tuple[str, ...]
    """The classifier's classes: those of the model that had examples in this view."""
    classifier: Classifier
    voxel_size_um: Vector | None
    """The coarsest in the reference. None for pictures without a scale."""
    sure_above: float
    """The confidence above which verdicts on held-out examples were almost never wrong."""
    gallery_embeddings: NDArray[np.float32]
    """Of the examples in the model's gallery; not a number where one has no such view."""

    def check(self, stack: Stack) -> None:
        if self.recipe.view == "3d" and stack.modality not in (None, self.recipe.modality):
            raise InputError(f"the stack is {stack.modality}, but the model knows {self.recipe.modality} stacks only")
        if self.recipe.colour and stack.colour is None:
            raise InputError("the picture is gray, but the model was trained on colour pictures")
        if self.voxel_size_um is None:
            return
        axes = slice(0 if stack.is_volume else 1, 3)
        given, known = np.array(stack.spacing_um)[axes], np.array(self.voxel_size_um)[axes]
        if (given > 1.001 * known * COARSEST[axes]).any() or given[-1] < FINEST * known[-1]:
            sizes = [" × ".join(f"{step:.3g}" for step in size) for size in (given, known)]
            raise InputError(f"the voxel size of {sizes[0]} µm is too far from the model's scale of {sizes[1]} µm")
