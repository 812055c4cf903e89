"""Fitting the default classifier, and choosing its settings by cross-validation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from pollenmon.monitor.recognition.classifiers import calibration
from pollenmon.monitor.recognition.classifiers.common import Floats, Indices, Labelled, chunks, squared_distances
from pollenmon.monitor.recognition.classifiers.discriminant import (
    KEEN_SHRINKAGE,
    KERNEL_SHRINKAGE,
    Discriminant,
    flattened,
)
from pollenmon.monitor.recognition.classifiers.scatter import Scatter, scatter_of

SHRINKAGES = (0.03, 0.12, 0.35, 0.65)
_LOST_SHARES = (0.03, 0.01)
"""Of held-out objects, the share that each limit may call unknown. They overlap, and the final fit loses fewer."""
_LOST_VARIANTS = 0.1
_LANDMARKS = 2000
_KERNEL_RIDGE = 0.03
_KERNEL_GAIN = 0.97
"""The kernel machine makes a model larger and slower, so it must bring the log loss down to this share."""


def _projection(scatter: Scatter, shrinkage: float) -> Floats:
    """Fisher's directions, the most telling first, for a covariance that is shrunk towards the identity."""
    shrunk = (1 - shrinkage) * scatter.within + shrinkage * np.eye(len(scatter.within), dtype=np.float32)
    root = linalg.cholesky(shrunk, lower=True, check_finite=False)
    white_means = linalg.solve_triangular(root, scatter.means.T, lower=True, check_finite=False)
    directions = linalg.svd(white_means, full_matrices=False)[0][:, : len(scatter.means) - 1]
    return np.asarray(linalg.solve_triangular(root, directions, trans="T", lower=True, check_finite=False), order="C")


def _linear(scatter: Scatter, shrinkage: float) -> Discriminant:
    nothing = np.zeros(0, np.float32)
    return Discriminant(
        median=scatter.median,
        width=scatter.width,
        centre=scatter.centre,
        scale=scatter.scale,
        means=scatter.means,
        projection=_projection(scatter, shrinkage),
        keen_projection=_projection(scatter, KEEN_SHRINKAGE),
        axes=np.round(scatter.axes * 2048) / 2048,
        variances=scatter.variances,
        landmarks=nothing,
        kernel_gamma=nothing,
        kernel_weights=nothing,
        blend=nothing,
        limits=nothing,
    )


def _with_kernel(linear: Discriminant, data: Labelled) -> Discriminant:
    """Kernel ridge regression on a bounded number of landmarks, so that time grows linearly with the examples."""
    few = data.thinned(_LANDMARKS)
    chosen = linear.standardised(few.features[few.recorded])
    # Landmarks and axes are most of a model. Rounded more finely than objects vary, they compress well.
    landmarks = np.round(flattened(chosen, linear.axes, linear.variances, KERNEL_SHRINKAGE) * 2) / 2
    gamma = 1 / (np.median(squared_distances(landmarks[::4], landmarks)) + 1e-6)
    machine = replace(linear, landmarks=landmarks, kernel_gamma=np.array(gamma, np.float32))
    count = data.class_count
    roots = np.sqrt(data.recorded.sum() / count / np.bincount(data.classes))[data.classes, None]
    normal = _KERNEL_RIDGE * np.exp(-gamma * squared_distances(landmarks, landmarks).astype(float))
    normal += 1e-4 * np.eye(len(chosen))
    right = np.zeros((len(chosen), count))
    for rows in chunks(len(roots)):
        design = machine.kernel(linear.standardised(data.features[rows])) * roots[rows]
        normal += design.T @ design
        right += design.T @ ((np.eye(count)[data.classes[rows]] - 1 / count) * roots[rows])
    return replace(machine, kernel_weights=linalg.cho_solve(linalg.cho_factor(normal), right).astype(np.float32))


@dataclass(frozen=True, eq=False)
class DiscriminantSettings:
    shrinkage: float
    blend: Floats
    limits: Floats
    sure_above: float

    def fit(self, data: Labelled) -> Discriminant:
        linear = replace(_linear(scatter_of(data), self.shrinkage), blend=self.blend, limits=self.limits)
        return _with_kernel(linear, data) if self.blend[-1] else linear

    def summary(self) -> dict[str, object]:
        return {"classifier": "discriminant", "shrinkage": self.shrinkage, "kernel": bool(self.blend[-1])}


def _cross_validated(data: Labelled) -> tuple[Floats, Floats, Labelled]:
    """The opinions at each shrinkage, the misfits to each class, and the rows that both are of."""
    opinions = np.zeros((len(SHRINKAGES), 3, len(data.classes), data.class_count), np.float32)
    misfits = np.zeros((2, len(data.classes), data.class_count), np.float32)
    seen = np.zeros(len(data.classes), bool)
    # With few examples, a fifth fewer make a visibly worse classifier, and so limits that are too wide.
    for held in data.folds(10 if data.recorded.sum() < 30 * data.class_count else 5):
        rest = data.where(~held)
        scatter = scatter_of(rest)
        first = _with_kernel(_linear(scatter, SHRINKAGES[0]), rest)
        standard = first.standardised(data.features[held])
        opinions[:, :, held] = first.opinions(standard)
        for index, shrinkage in enumerate(SHRINKAGES[1:], 1):
            other = replace(first, projection=_projection(scatter, shrinkage), landmarks=first.landmarks[:0])
            opinions[index][:2, held] = other.opinions(standard)[:2]
        misfits[:, held] = first.misfits(standard)
        seen |= held
    return opinions[:, :, seen], misfits[:, seen], data.where(seen)


def _limits(misfits: Floats, guesses: Indices, held: Labelled, examples: Indices) -> Floats:
    """A reference of whole, single objects shows less overall misfit than a sample will, so most variants must pass."""
    own, recorded = misfits[:, np.arange(len(guesses)), guesses], held.recorded
    parting, overall = (
        calibration.limits(misfit[recorded], guesses[recorded], examples, share)
        for misfit, share in zip(own, _LOST_SHARES, strict=True)
    )
    return np.stack([parting, np.maximum(overall, calibration.limits(own[1], guesses, examples, _LOST_VARIANTS))])


def tune(data: Labelled) -> DiscriminantSettings:
    data = data.thinned()
    opinions, misfits, held = _cross_validated(data)
    trials = [calibration.blend(scores[:-1], held.classes) for scores in opinions]
    best = int(np.argmin([loss for _, loss in trials]))
    blend, loss = calibration.blend(opinions[best], held.classes)
    if loss > _KERNEL_GAIN * trials[best][1] - 0.005:
        blend = np.append(trials[best][0], 0)
    logits = np.tensordot(blend, opinions[best], 1)
    limits = _limits(misfits, logits.argmax(axis=1), held, np.bincount(data.classes[data.recorded]))
    return DiscriminantSettings(SHRINKAGES[best], blend, limits, calibration.sure_above(logits, held.classes))
