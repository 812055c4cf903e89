"""What the classifiers take and give."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
FOLDS = 5
TUNING_EXAMPLES = 4000
_CHUNK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows of features. An example has one row as it was recorded, followed by any rows of its variants."""

    features: Floats
    classes: Indices
    """Numbered from zero, with none left out."""
    examples: Indices
    """The example that each row belongs to, in rising order."""

    @property
    def class_count(self) -> int:
        return int(self.classes.max()) + 1

    @property
    def recorded(self) -> NDArray[np.bool_]:
        return np.diff(self.examples, prepend=-1).astype(bool)

    def where(self, rows: NDArray[np.bool_]) -> "Labelled":
        return self if rows.all() else Labelled(self.features[rows], self.classes[rows], self.examples[rows])

    def _places(self) -> tuple[Indices, Indices]:
        """For each row, its example's place within the class, and the class's number of examples."""
        places, sizes = np.zeros_like(self.classes), np.zeros_like(self.classes)
        for index in range(self.class_count):
            rows = self.classes == index
            found, places[rows] = np.unique(self.examples[rows], return_inverse=True)
            sizes[rows] = len(found)
        return places, sizes

    def thinned(self, examples: int = TUNING_EXAMPLES) -> "Labelled":
        """At most about this many examples, shared evenly among the classes and spread over each."""
        places, sizes = self._places()
        each = max(examples // self.class_count, FOLDS)
        return self.where(places * each // sizes != (places - 1) * each // sizes)

    def folds(self, count: int = FOLDS) -> Iterator[NDArray[np.bool_]]:
        """Held-out rows. Runs of examples stay together, as they were recorded, and every class stays in the rest."""
        places, sizes = self._places()
        fold = np.where(sizes > 1, places * count // sizes, -1)
        return (fold == index for index in range(count) if (fold == index).any())


@dataclass(frozen=True, eq=False)
class Assessment:
    logits: Floats
    """(objects, classes); their softmax is the calibrated probability."""
    novelty: Floats
    """(objects, classes); above one, the object does not resemble the class."""
    embedding: Floats


def chunks(rows: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK_ROWS) for start in range(0, rows, _CHUNK_ROWS))


def squared_distances(points: Floats, centres: Floats) -> Floats:
    norms = np.einsum("ij,ij->i", points, points)[:, None] + np.einsum("ij,ij->i", centres, centres)
    return np.asarray(np.maximum(norms - 2 * points @ centres.T, 0))
