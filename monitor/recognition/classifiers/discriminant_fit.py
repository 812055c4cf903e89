"""Fitting the default classifier, and choosing its settings by cross-validation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from pollenmon.monitor.recognition.classifiers import calibration
from pollenmon.monitor.recognition.classifiers.common import Floats, Labelled, chunks, squared_distances
from pollenmon.monitor.recognition.classifiers.discriminant import KERNEL_SHRINKAGE, Discriminant, flattened

SHRINKAGES = (0.03, 0.1, 0.3, 0.6)
_AXES = 96
_LANDMARKS = 2000
_KERNEL_RIDGE = 0.03
_KERNEL_GAIN = 0.97
"""The kernel machine makes a model larger and slower, so it must bring the log loss down to this share."""


@dataclass(frozen=True, eq=False)
class _Scatter:
    """The classes' means, and the eigenvectors of the variation within classes, in standardised features."""

    centre: Floats
    scale: Floats
    means: Floats
    axes: Floats
    variances: Floats


def _class_means(data: Labelled, weights: Floats) -> Floats:
    sums = np.zeros((data.class_count, data.features.shape[1]))
    for rows in chunks(len(weights)):
        sums += (np.eye(data.class_count)[data.classes[rows]].T * weights[rows]) @ data.features[rows]
    return np.asarray(sums / np.bincount(data.classes, weights)[:, None], np.float32)


def _spread(data: Labelled, means: Floats, weights: Floats) -> Floats:
    variance = sum(weights[r] @ np.square(data.features[r] - means[data.classes[r]]) for r in chunks(len(weights)))
    return np.asarray(np.sqrt(variance / weights.sum() + 1e-3 * means.var(axis=0) + 1e-8), np.float32)


def _robust_weights(data: Labelled) -> Floats:
    """Odd examples and motley classes, such as debris, count less towards the variation that all classes share."""
    weights = 1 / np.sqrt(np.bincount(data.classes))[data.classes]
    means = _class_means(data, weights)
    precision = _spread(data, means, weights) ** -2
    distances = np.concatenate(
        [np.square(data.features[rows] - means[data.classes[rows]]) @ precision for rows in chunks(len(weights))]
    )
    usual = np.median([np.median(distances[data.classes == k]) for k in range(data.class_count)]) + 1e-9
    return np.asarray(weights / np.maximum(distances / (1.5 * usual), 1) ** 2)


def _scatter(data: Labelled) -> _Scatter:
    weights = _robust_weights(data)
    means = _class_means(data, weights)
    centre, scale = means.mean(axis=0), _spread(data, means, weights)
    roots = np.sqrt(weights / weights.sum()).astype(np.float32)[:, None]
    residuals = ((data.features[r] - means[data.classes[r]]) / scale * roots[r] for r in chunks(len(weights)))
    if len(weights) < len(scale):
        few = np.vstack(list(residuals))
        variances, vectors = linalg.eigh(few @ few.T, driver="evd")
        axes = few.T @ vectors / np.sqrt(np.maximum(variances, 1e-4))
    else:
        variances, axes = linalg.eigh(sum(part.T @ part for part in residuals), driver="evd")
    return _Scatter(centre, scale, (means - centre) / scale, axes[:, ::-1].copy(), np.maximum(variances[::-1], 0))


def _linear(scatter: _Scatter, shrinkage: float) -> Discriminant:
    white_means = flattened(scatter.means, scatter.axes, scatter.variances, shrinkage)
    directions = linalg.svd(white_means, full_matrices=False)[2][: len(white_means) - 1]
    projection = flattened(directions, scatter.axes, scatter.variances, shrinkage).T / shrinkage**0.5
    nothing = np.zeros(0, np.float32)
    return Discriminant(
        centre=scatter.centre,
        scale=scatter.scale,
        means=scatter.means,
        projection=np.ascontiguousarray(projection),
        axes=scatter.axes[:, :_AXES].copy(),
        variances=scatter.variances[:_AXES],
        shrinkage=np.array(shrinkage),
        landmarks=nothing,
        kernel_gamma=nothing,
        kernel_weights=nothing,
        blend=nothing,
        radii=nothing,
    )


def _with_kernel(linear: Discriminant, data: Labelled) -> Discriminant:
    """Kernel ridge regression on a bounded number of landmarks, so that time grows linearly with the examples."""
    few = data.thinned(_LANDMARKS)
    chosen = linear.standardised(few.features[few.recorded])
    landmarks = flattened(chosen, linear.axes, linear.variances, KERNEL_SHRINKAGE)
    gamma = 1 / (np.median(squared_distances(landmarks[::4], landmarks)) + 1e-6)
    machine = replace(linear, landmarks=landmarks, kernel_gamma=np.array(gamma, np.float32))
    count = data.class_count
    roots = np.sqrt(data.recorded.sum() / count / np.bincount(data.classes))[data.classes, None]
    normal = _KERNEL_RIDGE * machine.kernel(chosen).astype(float) + 1e-4 * np.eye(len(chosen))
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
    radii: Floats
    sure_above: float

    def fit(self, data: Labelled) -> Discriminant:
        linear = replace(_linear(_scatter(data), self.shrinkage), blend=self.blend, radii=self.radii)
        return _with_kernel(linear, data) if self.blend[-1] else linear

    def summary(self) -> dict[str, object]:
        return {"classifier": "discriminant", "shrinkage": self.shrinkage, "kernel": bool(self.blend[-1])}


def _cross_validated(data: Labelled) -> tuple[Floats, Floats, Labelled]:
    """Opinions and distances at each shrinkage, and the rows that they are of."""
    opinions = np.zeros((len(SHRINKAGES), 3, len(data.classes), data.class_count), np.float32)
    distances = np.zeros((len(SHRINKAGES), 2, len(data.classes)), np.float32)
    seen = np.zeros(len(data.classes), bool)
    for held in data.folds():
        rest, features, own = data.where(~held), data.features[held], data.classes[held]
        scatter = _scatter(rest)
        for index, shrinkage in enumerate(SHRINKAGES):
            linear = _linear(scatter, shrinkage)
            scores, squares, _ = (linear if index else _with_kernel(linear, rest)).measure(features)
            opinions[index][:, held], distances[index][:, held] = scores, squares[:, np.arange(len(own)), own]
        seen |= held
    opinions[:, -1] = opinions[0, -1]
    return opinions[:, :, seen], distances[:, :, seen], data.where(seen)


def tune(data: Labelled) -> DiscriminantSettings:
    data = data.thinned()
    examples = np.bincount(data.classes[data.recorded]).astype(float)
    opinions, distances, held = _cross_validated(data)
    trials = [calibration.blend(scores[:-1], held.classes) for scores in opinions]
    best = int(np.argmin([loss for _, loss in trials]))
    blend, loss = calibration.blend(opinions[best], held.classes)
    if loss > _KERNEL_GAIN * trials[best][1] - 0.005:
        blend = np.append(trials[best][0], 0)
    radii = np.stack([calibration.typical_distances(part, held.classes, examples) for part in distances[best]])
    radii *= calibration.limit((distances[best] / radii[:, held.classes]).sum(axis=0), int(examples.sum()))
    sure_above = calibration.sure_above(np.tensordot(blend, opinions[best], 1), held.classes)
    return DiscriminantSettings(SHRINKAGES[best], blend, radii, sure_above)
