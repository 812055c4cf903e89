"""What is said of one particle."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.analysis.field import UNCLASSIFIED
from pollenmon.monitor.analysis.labels import counted_label, weights_by_class
from pollenmon.monitor.recognition.features.describe import likeness_features
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.segmentation.detect import Found
from pollenmon.monitor.recognition.sizes import SizeRange
from pollenmon.monitor.recognition.verdict import UNKNOWN, Verdict
from pollenmon.stack import Stack

_NEARLY_KNOWN = 1.5


@dataclass(frozen=True, eq=False)
class Judgement:
    """The fields of a `Particle` that depend on the model."""

    label: str
    pollen_like: bool = False
    verdict: Verdict | None = None
    embedding: NDArray[np.float32] | None = None


def judge(crop: Stack, found: Found | None, model: Model | None, prior: Mapping[str, float] | None) -> Judgement:
    """`found` is the outline of the object in the crop."""
    sizes = SizeRange.of(model)
    typical = found is not None and sizes.is_typical(found)
    if model is None:
        return Judgement(UNCLASSIFIED, typical, embedding=likeness_features(crop))
    if (found and not sizes.could_hold(found)) or (not crop.is_volume and model.image is None):
        return Judgement(UNKNOWN, typical)
    verdict = model.judge(crop, weights_by_class(model, prior))
    # A droplet has a grain's size and outline, but neither its wall nor much likeness to any taxon.
    grain_like = (found is not None and found.walled) or verdict.novelty < _NEARLY_KNOWN
    doubted = verdict.label == UNKNOWN and typical and grain_like and model.by_label[verdict.best_guess].pollen
    return Judgement(counted_label(model, verdict.label), verdict.pollen or doubted, verdict, verdict.embedding)
