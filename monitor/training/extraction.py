"""The features of every example of a reference, in each view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.classifiers.common import Labelled
from pollenmon.monitor.recognition.features.describe import Description, Recipe, describe
from pollenmon.monitor.recognition.variants import survey_views, volume_variants
from pollenmon.monitor.recognition.verdict import View
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.training.census import Census
from pollenmon.monitor.training.gallery import thumbnail
from pollenmon.monitor.training.loading import map_examples, stack_of
from pollenmon.monitor.training.reference import Example
from pollenmon.work import Workers

_VARIED_UP_TO = 2000
"""Examples in the reference. A larger one shows enough variation of its own."""


@dataclass(frozen=True, eq=False)
class Extract:
    rows: Mapping[View, NDArray[np.float32]]
    """The features as recorded, then those of the variants."""
    size_um: tuple[float, float] | None
    """The diameter by volume, and the length."""
    thumbnail: NDArray[np.uint8]
    """Drawn while the stack is at hand, since reading it again would take longer."""


@dataclass(frozen=True, eq=False)
class ViewData:
    labels: tuple[str, ...]
    data: Labelled


def _extract(recipes: Mapping[View, Recipe], varied: bool, reading: ReadOptions, example: Example) -> Extract:
    stack = stack_of(example, reading)
    described: dict[View, list[Description]] = {}
    body = None
    try:
        if stack.is_volume and (recipe := recipes.get("3d")):
            described["3d"] = [describe(stack, recipe)]
            if (body := described["3d"][0].body) and varied and recipe.method == "default":
                described["3d"] += [describe(variant, recipe) for variant in volume_variants(stack, body)]
        if recipe := recipes.get("2d"):
            pictures = list(survey_views(stack, recipe, body)) if stack.is_volume else [stack]
            described["2d"] = [describe(one, recipe) for one in (pictures if varied else pictures[:1])]
    except InputError as error:
        raise InputError(f"{example.place}: {error}") from error
    rows = {view: np.stack([one.features for one in own]) for view, own in described.items()}
    return Extract(rows, (body.diameter_um, float(body.axes_um[0])) if body else None, thumbnail(stack))


def extract_all(census: Census, views: Sequence[View], reading: ReadOptions, workers: Workers) -> list[Extract]:
    recipes = {view: census.recipes[view] for view in views}
    job = partial(_extract, recipes, len(census.entries) <= _VARIED_UP_TO, reading)
    return list(map_examples(workers, "Measuring objects", job, [entry.example for entry in census.entries], reading))


def view_data(view: View, census: Census, extracts: Sequence[Extract]) -> ViewData:
    """Examples are numbered as in `census.entries_in(view)`."""
    entries, extract_of = census.entries_in(view), dict(zip(census.entries, extracts, strict=True))
    rows = [extract_of[entry].rows[view] for entry in entries]
    labels, classes = np.unique([entry.example.label for entry in entries], return_inverse=True)
    examples = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
    return ViewData(tuple(labels.tolist()), Labelled(np.vstack(rows), classes[examples], examples))
