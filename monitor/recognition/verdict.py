"""What a model says about one object."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

UNKNOWN = "unknown"
View = Literal["2d", "3d"]


@dataclass(frozen=True)
class ClassInfo:
    """One class of a reference."""

    label: str
    pollen: bool = True
    """False for classes that are recognised only to be left out of the counts."""
    group: str | None = None
    examples: int = 0


@dataclass(frozen=True, eq=False)
class Verdict:
    label: str
    """The best guess, or `unknown` where the object does not resemble it."""
    best_guess: str
    confidence: float
    """The calibrated probability of the best guess, given that the object is of one of the model's classes."""
    unweighted_label: str
    """The label without prior weights."""
    probabilities: Mapping[str, float]
    """Of each class, without prior weights."""
    pollen: bool
    """Whether the label is a pollen class. False for `unknown`."""
    group: str | None
    novelty: float
    """The distance from the best guess, as a multiple of the distance at which an object becomes `unknown`."""
    view: View
    settled: bool
    """False where a 2D image leaves doubt that the model's 3D part could remove."""
    embedding: NDArray[np.float32]
    """Objects that look alike lie close together. Comparable within one model and view."""
