"""Other recordings that the same object could have given, so that a model learns what does not matter."""

from collections.abc import Iterator
from dataclasses import replace

from pollenmon.monitor.recognition.features.describe import Recipe
from pollenmon.stack import Stack


def variants(stack: Stack, recipe: Recipe, varied: bool) -> Iterator[Stack]:
    """The object as recorded comes first."""
    if recipe.view == "2d" and stack.is_volume:
        yield replace(stack, voxels=stack.voxels.mean(axis=0, keepdims=True))
    else:
        yield stack
