"""The default classifier: a shrinkage discriminant, blended with a Gaussian kernel machine where that helps."""

from dataclasses import dataclass

import numpy as np

from pollenmon.monitor.recognition.classifiers.common import Assessment, Floats, squared_distances

KERNEL_SHRINKAGE = 0.85
KEEN_SHRINKAGE = 0.15
EMBEDDING_LENGTH = 32
_EASING = 0.33


def compressed(features: Floats, median: Floats, width: Floats) -> Floats:
    """The inverse hyperbolic sine, written out: NumPy's own is vectorised on few processors."""
    ratios = (features - median) / width
    return np.asarray(np.copysign(np.log(np.abs(ratios) + np.sqrt(ratios * ratios + 1)), ratios))


def flattened(standard: Floats, axes: Floats, variances: Floats, shrinkage: float) -> Floats:
    """Whiten along the main axes of variation within classes, and leave the other directions as they are."""
    damping = 1 - np.sqrt(shrinkage / (shrinkage + (1 - shrinkage) * variances))
    return np.asarray(standard - (standard @ axes * damping) @ axes.T)


@dataclass(frozen=True, eq=False)
class Discriminant:
    median: Floats
    width: Floats
    """Beyond this distance from its median a feature is compressed, so that one odd value cannot decide."""
    centre: Floats
    scale: Floats
    means: Floats
    """Of the classes, in standardised features."""
    projection: Floats
    """Onto the directions that part the classes, in which each class has about unit variance."""
    keen_projection: Floats
    """The same with little shrinkage, which decides less well but shows sooner that an object fits no class."""
    axes: Floats
    variances: Floats
    """The main axes of the variation within classes, and the variance along each."""
    landmarks: Floats
    """The kernel machine's centres; none where it is not used."""
    kernel_gamma: Floats
    kernel_weights: Floats
    blend: Floats
    """The weights of the opinions."""
    limits: Floats
    """(2, classes): the two misfits at which an object becomes unknown."""

    def standardised(self, features: Floats) -> Floats:
        return np.asarray((compressed(features, self.median, self.width) - self.centre) / self.scale, np.float32)

    def kernel(self, standard: Floats) -> Floats:
        points = flattened(standard, self.axes, self.variances, KERNEL_SHRINKAGE)
        return np.asarray(np.exp(-np.minimum(self.kernel_gamma * squared_distances(points, self.landmarks), 30)))

    def _distances(self, standard: Floats, projection: Floats) -> Floats:
        return squared_distances(standard @ projection, self.means @ projection)

    def opinions(self, standard: Floats) -> Floats:
        """(3, objects, classes): the discriminant with Gaussian tails, the same with heavy tails, and the kernel."""
        distances = self._distances(standard, self.projection)
        votes = self.kernel(standard) @ self.kernel_weights if len(self.landmarks) else np.zeros_like(distances)
        return np.stack([-distances, -np.log(distances + self.projection.shape[1]), votes])

    def misfits(self, standard: Floats) -> Floats:
        """(2, objects, classes): along the directions that part the classes, and in all directions.

        Damage moves an object in every direction, and away from all classes alike. An object of a missing class differs
        just where classes do, and lies among them. So the first is eased by the second, and by the next two classes'.
        """
        flat = flattened(np.vstack([standard, self.means]), self.axes, self.variances, KEEN_SHRINKAGE)
        overall = squared_distances(flat[: len(standard)], flat[len(standard) :]) + 1e-3
        parting = self._distances(standard, self.keen_projection)
        rivals = np.sort(parting)[:, 1:3].mean(axis=1, keepdims=True) + 1e-3
        return np.stack([parting / (overall * rivals) ** _EASING, overall])

    def assess(self, features: Floats) -> Assessment:
        standard = self.standardised(features)
        novelty = np.sqrt((self.misfits(standard) / self.limits[:, None]).max(axis=0))
        logits = np.tensordot(self.blend, self.opinions(standard), 1)
        return Assessment(logits, novelty, standard @ self.projection[:, :EMBEDDING_LENGTH])
