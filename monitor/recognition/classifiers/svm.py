"""The paper's classifier: one support vector machine with a Gaussian kernel for each class against the rest."""

from dataclasses import dataclass

import numpy as np

from pollenmon.monitor.recognition.classifiers.common import Assessment, Floats, squared_distances


@dataclass(frozen=True, eq=False)
class SupportVectorMachines:
    centre: Floats
    scale: Floats
    vectors: Floats
    """The support vectors of all the machines, in standardised features."""
    weights: Floats
    """(vectors, classes)."""
    offsets: Floats
    gamma: Floats
    """The kernel is exp(-gamma · distance²)."""
    means: Floats
    sharpness: Floats
    """Turns decision values into logits."""
    limits: Floats
    """The squared distance from each class's mean at which an object becomes unknown."""

    def assess(self, features: Floats) -> Assessment:
        standard = (features - self.centre) / self.scale
        decisions = np.exp(-self.gamma * squared_distances(standard, self.vectors)) @ self.weights + self.offsets
        novelty = np.sqrt(squared_distances(standard, self.means) / self.limits)
        return Assessment(self.sharpness * decisions, novelty, standard)
