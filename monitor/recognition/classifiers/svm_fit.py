"""Fitting the paper's classifier, with the kernel's radius that gives the best recognition rate (section 2.3)."""

from dataclasses import dataclass

import numpy as np
import sklearn
from sklearn.svm import SVC

from pollenmon.monitor.recognition.classifiers import calibration
from pollenmon.monitor.recognition.classifiers.common import Floats, Labelled, squared_distances
from pollenmon.monitor.recognition.classifiers.svm import SupportVectorMachines

RADII = (1.0, 2.0, 4.0, 8.0, 16.0)
"""In standard deviations of the features."""
_PENALTY = 1000.0
"""High, for the paper's "thickest hyperplane which separates"."""
_LOST_SHARE = 0.045
_TUNING_EXAMPLES = 1000
_MOST_EXAMPLES = 5000
"""A support vector machine's time grows faster than its examples, so a larger reference is thinned."""


@dataclass(frozen=True, eq=False)
class SvmSettings:
    radius: float
    sharpness: Floats
    limits: Floats
    sure_above: float = 1.0

    def fit(self, data: Labelled) -> SupportVectorMachines:
        data = data.thinned(_MOST_EXAMPLES)
        centre, scale = data.features.mean(axis=0, dtype=float), data.features.std(axis=0, dtype=float) + 1e-6
        standard, gamma = (data.features - centre) / scale, np.array(0.5 / self.radius**2)
        kernel = np.exp(-gamma * squared_distances(standard, standard))
        weights, offsets = np.zeros((len(standard), data.class_count)), np.zeros(data.class_count)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            for index in range(data.class_count):
                machine = SVC(C=_PENALTY, kernel="precomputed").fit(kernel, data.classes == index)
                weights[machine.support_, index], offsets[index] = machine.dual_coef_[0], machine.intercept_[0]
        used = weights.any(axis=1)
        means = np.stack([standard[data.classes == index].mean(axis=0) for index in range(data.class_count)])
        return SupportVectorMachines(
            centre, scale, standard[used], weights[used], offsets, gamma, means, self.sharpness, self.limits
        )

    def summary(self) -> dict[str, object]:
        return {"classifier": "support vector machines", "kernel_radius": self.radius}


def _cross_validated(data: Labelled, radius: float) -> tuple[Floats, Floats]:
    """Decision values and squared distances, in the order of the folds."""
    plain = SvmSettings(radius, np.ones(1), np.ones(1))
    held = [plain.fit(data.where(~fold)).assess(data.features[fold]) for fold in data.folds()]
    return np.vstack([part.logits for part in held]), np.vstack([part.novelty for part in held]) ** 2


def tune(data: Labelled) -> SvmSettings:
    data = data.thinned(_TUNING_EXAMPLES)
    classes = np.concatenate([data.classes[fold] for fold in data.folds()])
    trials = {radius: _cross_validated(data, radius) for radius in RADII}
    best = max(RADII, key=lambda radius: (np.mean(trials[radius][0].argmax(axis=1) == classes), radius))
    decisions, distances = trials[best][0], trials[best][1][np.arange(len(classes)), classes]
    limits = calibration.limits(distances, classes, np.bincount(data.classes), _LOST_SHARE)
    return SvmSettings(best, calibration.blend(decisions[None], classes)[0], limits)
