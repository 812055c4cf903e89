"""A field of view to features, by the usual scikit-image recipe: the speed baseline for one stack."""

import numpy as np
from skimage import filters, measure

from benchmarks.baselines.invariants import invariants


def features_of_objects(stack: np.ndarray, smallest: int = 2000) -> list[np.ndarray]:
    stack = stack.astype(np.float32)
    stack = np.clip(stack - np.median(stack[::4, ::4, ::4]), 0, None)
    smooth = filters.gaussian(stack, 1.5)
    labels = measure.label(smooth > filters.threshold_otsu(smooth))
    return [invariants(stack[r.slice]) for r in measure.regionprops(labels) if r.area >= smallest]
