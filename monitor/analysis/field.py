"""What the analysis of one field takes and gives. All of it can cross to another process."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.frames import Rectangle
from pollenmon.monitor.recognition.verdict import UNKNOWN, Verdict
from pollenmon.stack import Stack, Vector

__all__ = ["UNCLASSIFIED", "UNKNOWN", "Field", "FieldResult", "Particle"]

UNCLASSIFIED = "unclassified"


@dataclass(frozen=True, eq=False)
class Field:
    """One stage position: a survey with the stacks of its planned regions, or one stack of the whole field."""

    survey: Stack | None = None
    stacks: tuple[Stack, ...] = ()

    def __post_init__(self) -> None:
        if self.survey is None and len(self.stacks) != 1:
            raise InputError(f"a field without a survey is one stack, not {len(self.stacks)}")

    @property
    def overview(self) -> Stack:
        """The image that shows the whole field."""
        return self.survey or self.stacks[0]


@dataclass(frozen=True, eq=False)
class Particle:
    """Anything found with its centre in the counting frame."""

    centre_um: Vector
    """On the stage, or from the first voxel where the field has no stage position."""
    diameter_um: float
    bounds: Rectangle
    label: str
    """A taxon's id, another class's label, `unknown`, or `unclassified` where there is no model."""
    pollen_like: bool
    """Counted as a taxon, or with the size and build of a grain."""
    crop: Stack
    """Its gray values, without its neighbours. One plane where the survey settled it."""
    verdict: Verdict | None = None
    embedding: NDArray[np.float32] | None = None
    """For grouping by likeness: the model's, or model-free features where there is no model."""


@dataclass(frozen=True, eq=False)
class FieldResult:
    extent: Rectangle
    frame: Rectangle
    positioned: bool
    """Whether its coordinates are the stage's, so that it can overlap another field."""
    coverage: float
    """The share of the field's area that particles cover."""
    particles: tuple[Particle, ...]
    preview: NDArray[np.uint8]
    """The whole of `extent` from above, at most 512 pixels a side."""
    simulated: bool
    model_id: str | None
