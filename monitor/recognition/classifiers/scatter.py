"""Where the classes lie, and how they vary. Rows are taken in chunks, so time grows linearly with them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from pollenmon.monitor.recognition.classifiers.common import Floats, Labelled, chunks
from pollenmon.monitor.recognition.classifiers.discriminant import compressed

_AXES = 96


@dataclass(frozen=True, eq=False)
class Scatter:
    median: Floats
    width: Floats
    centre: Floats
    scale: Floats
    means: Floats
    within: Floats
    """The covariance within classes, of standardised features."""
    axes: Floats
    variances: Floats


def _class_means(data: Labelled, weights: Floats) -> Floats:
    members = np.eye(data.class_count, dtype=np.float32)
    sums = sum((members[data.classes[rows]].T * weights[rows]) @ data.features[rows] for rows in chunks(len(weights)))
    return np.asarray(sums / np.bincount(data.classes, weights)[:, None], np.float32)


def _variance(data: Labelled, means: Floats, weights: Floats) -> Floats:
    squares = sum(weights[r] @ np.square(data.features[r] - means[data.classes[r]]) for r in chunks(len(weights)))
    return np.asarray(squares / weights.sum() + 1e-3 * means.var(axis=0) + 1e-6, np.float32)


def _robust_weights(data: Labelled) -> Floats:
    """Odd examples and motley classes, such as debris, count less towards the variation that all classes share."""
    weights = (1 / np.sqrt(np.bincount(data.classes))).astype(np.float32)[data.classes]
    means = _class_means(data, weights)
    precision = 1 / _variance(data, means, weights)
    distances = np.concatenate(
        [np.square(data.features[rows] - means[data.classes[rows]]) @ precision for rows in chunks(len(weights))]
    )
    usual = np.median([np.median(distances[data.classes == k]) for k in range(data.class_count)]) + 1e-3
    return np.asarray(weights / np.maximum(distances / (1.5 * usual), 1) ** 2, np.float32)


def _main_axes(within: Floats) -> tuple[Floats, Floats]:
    """The largest eigenvectors, by subspace iteration: a tenth of the time of the whole decomposition."""
    basis = np.random.default_rng(0).standard_normal((len(within), min(_AXES, len(within))), np.float32)
    for _ in range(2):
        basis = linalg.qr(within @ basis, mode="economic", check_finite=False)[0]
    variances, turn = linalg.eigh(basis.T @ within @ basis)
    return basis @ turn, np.maximum(variances, 0)


def scatter_of(data: Labelled) -> Scatter:
    sample = np.sort(data.thinned(1000).features, axis=0)
    low, median, high = (sample[int(share * len(sample))] for share in (0.16, 0.5, 0.84))
    width = (high - low) / 2 + 0.1 * sample.std(axis=0) + 1e-3
    data = replace(data, features=compressed(data.features, median, width))
    weights = _robust_weights(data)
    means = _class_means(data, weights)
    variance, between = _variance(data, means, weights), means.var(axis=0)
    # Shrinkage weighs more on a feature that hardly parts the classes by itself.
    relevance = np.sqrt(between / (between + variance)) + 0.01
    centre, scale = means.mean(axis=0), np.sqrt(variance * relevance.mean() / relevance)
    roots = np.sqrt(weights / weights.sum())[:, None]
    residuals = ((data.features[r] - means[data.classes[r]]) / scale * roots[r] for r in chunks(len(weights)))
    within = np.asarray(sum(part.T @ part for part in residuals))
    return Scatter(median, width, centre, scale, (means - centre) / scale, within, *_main_axes(within))
