"""A trained model, and its verdict on one cut-out object."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.features.describe import Method, describe
from pollenmon.monitor.recognition.part import Part
from pollenmon.monitor.recognition.verdict import UNKNOWN, ClassInfo, Verdict, View
from pollenmon.stack import Modality, Stack, Vector

_LEAST_WEIGHT = 1e-6
_COUNTED_DOUBT = 0.01
"""Of the doubt that a part allows, the share that settles a counted class. Those are few, so stacks cost little."""


@dataclass(frozen=True, eq=False)
class Gallery:
    """A few examples of each class, to show beside an object."""

    labels: tuple[str, ...]
    names: tuple[str, ...]
    thumbnails: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Neighbour:
    label: str
    name: str
    distance: float
    thumbnail: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Model:
    id: str
    """Follows from the content: the same reference and options give the same id."""
    classes: tuple[ClassInfo, ...]
    method: Method
    modality: Modality
    simulated: bool
    smallest_diameter_um: float | None
    largest_diameter_um: float | None
    """The range of the pollen classes' examples. None where the reference has no volumes."""
    volume: Part | None
    image: Part | None
    pores: Mapping[str, NDArray[Any]] | None
    """The arrays of a landmark filter."""
    gallery: Gallery
    provenance: Mapping[str, Any]

    @cached_property
    def by_label(self) -> dict[str, ClassInfo]:
        return {info.label: info for info in self.classes}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.by_label)

    @property
    def pollen_labels(self) -> tuple[str, ...]:
        return tuple(info.label for info in self.classes if info.pollen)

    @property
    def voxel_size_um(self) -> Vector | None:
        part = self.volume or self.image
        return part.voxel_size_um if part else None

    def part_for(self, stack: Stack) -> Part:
        """The part that judges this stack. Data that none can judge is refused."""
        part = self.volume if stack.is_volume else self.image
        if part is None:
            given, known = ("a 3D stack", "2D pictures") if stack.is_volume else ("a 2D picture", "3D stacks")
            raise InputError(f"this is {given}, but the model knows {known} only")
        part.check(stack)
        return part

    def check_origin(self, simulated: bool) -> None:
        if self.simulated and not simulated:
            raise InputError("the model was trained on simulated grains and cannot judge real data: train on real ones")

    def check(self, stack: Stack) -> None:
        self.check_origin(stack.simulated)
        self.part_for(stack)

    def judge(self, stack: Stack, prior: Mapping[str, float] | None = None) -> Verdict:
        """The verdict on the object in the middle of a crop of raw gray values.

        `prior` multiplies the probabilities of the classes that it names, so it turns only doubtful verdicts.
        """
        part = self.part_for(stack)
        description = describe(stack, part.recipe)
        assessment = part.classifier.assess(description.features[None])
        logits, novelty = assessment.logits[0], assessment.novelty[0]
        weights = [max((prior or {}).get(label, 1.0), _LEAST_WEIGHT) for label in part.labels]
        plain, weighted = special.softmax([logits, logits + np.log(weights)], axis=1)
        best, plain_best = int(weighted.argmax()), int(plain.argmax())
        resembles = (novelty <= 1) & (description.body is None or description.body.found)
        info = self.by_label[part.labels[best]] if resembles[best] else ClassInfo(UNKNOWN, pollen=False)
        allowed_doubt = (1 - part.sure_above) * (_COUNTED_DOUBT if info.pollen else 1)
        sure = bool(resembles[best]) and 1 - min(plain[best], weighted[best]) < allowed_doubt
        return Verdict(
            label=info.label,
            best_guess=part.labels[best],
            confidence=float(weighted[best]),
            unweighted_label=part.labels[plain_best] if resembles[plain_best] else UNKNOWN,
            probabilities=dict(zip(part.labels, plain.tolist(), strict=True)),
            pollen=info.pollen,
            group=info.group,
            novelty=float(novelty[best]),
            view=part.recipe.view,
            settled=bool(stack.is_volume or self.volume is None or sure),
            embedding=assessment.embedding[0].astype(np.float32),
        )

    def nearest(self, embedding: NDArray[np.float32], view: View, count: int = 6) -> list[Neighbour]:
        """The gallery's examples that are most like the object with this verdict's embedding."""
        part = self.volume if view == "3d" else self.image
        if part is None or part.gallery_embeddings.shape[1:] != embedding.shape:
            raise InputError("the embedding was made by another model")
        distances = np.linalg.norm(part.gallery_embeddings - embedding, axis=1)
        gallery = self.gallery
        return [
            Neighbour(gallery.labels[index], gallery.names[index], float(distances[index]), gallery.thumbnails[index])
            for index in np.argsort(distances)[:count]
            if np.isfinite(distances[index])
        ]
