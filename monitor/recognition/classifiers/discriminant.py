"""The default classifier: a shrinkage discriminant, blended with a Gaussian kernel machine where that helps."""

from dataclasses import dataclass

import numpy as np

from pollenmon.monitor.recognition.classifiers.common import Assessment, Floats, squared_distances

KERNEL_SHRINKAGE = 0.85
EMBEDDING_LENGTH = 32


def flattened(standard: Floats, axes: Floats, variances: Floats, shrinkage: float) -> Floats:
    """Whiten along the main axes of variation within classes, and leave the other directions as they are."""
    damping = 1 - np.sqrt(shrinkage / (shrinkage + (1 - shrinkage) * variances))
    return np.asarray(standard - (standard @ axes * damping) @ axes.T)


@dataclass(frozen=True, eq=False)
class Discriminant:
    centre: Floats
    scale: Floats
    means: Floats
    """Of the classes, in standardised features."""
    projection: Floats
    """Onto the directions that part the classes, in which each class has about unit variance."""
    axes: Floats
    variances: Floats
    shrinkage: Floats
    landmarks: Floats
    """The kernel machine's centres; none where it is not used."""
    kernel_gamma: Floats
    kernel_weights: Floats
    blend: Floats
    """The weights of the opinions."""
    radii: Floats
    """(2, classes): what each of the two distances is divided by."""

    def standardised(self, features: Floats) -> Floats:
        return np.asarray((features - self.centre) / self.scale, np.float32)

    def kernel(self, standard: Floats) -> Floats:
        points = flattened(standard, self.axes, self.variances, KERNEL_SHRINKAGE)
        return np.asarray(np.exp(-np.minimum(self.kernel_gamma * squared_distances(points, self.landmarks), 30)))

    def measure(self, features: Floats) -> tuple[Floats, Floats, Floats]:
        """Uncalibrated: the opinions (3, n, classes), the squared distances (2, n, classes) and the embedding."""
        standard = self.standardised(features)
        embedding = standard @ self.projection
        between = squared_distances(embedding, self.means @ self.projection)
        flat = flattened(np.vstack([standard, self.means]), self.axes, self.variances, float(self.shrinkage))
        overall = squared_distances(flat[: len(standard)], flat[len(standard) :])
        votes = self.kernel(standard) @ self.kernel_weights if len(self.landmarks) else np.zeros_like(between)
        # The logarithm is the discriminant again, with the heavy tails of a Student distribution.
        opinions = np.stack([-between, -np.log(between + self.projection.shape[1]), votes])
        return opinions, np.stack([between, overall]), embedding[:, :EMBEDDING_LENGTH]

    def assess(self, features: Floats) -> Assessment:
        opinions, distances, embedding = self.measure(features)
        novelty = np.sqrt((distances / self.radii[:, None]).sum(axis=0))
        return Assessment(np.tensordot(self.blend, opinions, 1), novelty, embedding)
