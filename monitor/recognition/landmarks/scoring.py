"""Found landmarks against labelled ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from pollenmon.errors import InputError

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float
    mean_error: float | None
    """Of the true finds, in the unit of the tolerance."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Every find, strongest first, with its distance to the label that it took; NaN where it took none."""

    scores: Values
    errors: Values
    labels: int

    @property
    def _hits(self) -> Values:
        return np.cumsum(np.isfinite(self.errors), dtype=np.float64)

    @property
    def precision(self) -> Values:
        return self._hits / np.arange(1.0, len(self.errors) + 1)

    @property
    def recall(self) -> Values:
        return self._hits / max(self.labels, 1)

    @property
    def f1(self) -> Values:
        return 2 * self._hits / (np.arange(1.0, len(self.errors) + 1) + self.labels)

    def at(self, threshold: float) -> Score:
        kept = self.errors[self.scores > threshold]
        if not np.isfinite(kept).any():
            return Score(0.0, 0.0, 0.0, None)
        last = len(kept) - 1
        return Score(
            float(self.precision[last]), float(self.recall[last]), float(self.f1[last]), float(np.nanmean(kept))
        )


def stack_points(landmarks: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Distinct rows of z, y, x, checked to lie in a stack of this shape."""
    points = np.asarray(landmarks, np.float64)
    if points.size and points.shape[-1:] != (3,):
        raise InputError(f"landmarks are rows of z, y, x, but these have the shape {points.shape}")
    points = points.reshape(-1, 3)
    outside = ~np.all((points >= -0.5) & (points <= np.array(shape) - 0.5), axis=1)
    if outside.any():
        raise InputError(f"the point z, y, x = {points[outside][0].tolist()} lies outside the stack of {shape} voxels")
    return np.unique(points, axis=0)


def _errors(found: Values, labels: Values, tolerance: float) -> Values:
    """Each label is taken once, by the strongest find near it, so a second find there is a false one."""
    errors, taken = np.full(len(found), np.nan), set[int]()
    near = KDTree(labels).query_ball_point(found[:, :3], tolerance)
    for number in np.argsort(-found[:, 3], kind="stable"):
        free = [(float(np.linalg.norm(labels[k] - found[number, :3])), k) for k in near[number] if k not in taken]
        if free:
            errors[number], label = min(free)
            taken.add(label)
    return errors


def precision_recall(stacks: Iterable[tuple[Values, Values]], tolerance: float) -> Curve:
    """Each stack gives its finds (z, y, x, score) and its labels (z, y, x), in the unit of the tolerance."""
    pairs = list(stacks)
    scores = np.concatenate([found[:, 3] for found, _ in pairs])
    errors = np.concatenate([_errors(found, labels, tolerance) for found, labels in pairs])
    order = np.argsort(-scores, kind="stable")
    return Curve(scores[order], errors[order], sum(len(labels) for _, labels in pairs))
