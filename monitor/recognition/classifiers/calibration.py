"""Confidence and the limit of `unknown`, both fitted to examples that the classifier had not seen."""

import numpy as np
from scipy import optimize, special

from pollenmon.monitor.recognition.classifiers.common import Floats, Indices

_LEAST_LIMIT = 2.0
"""Times a class's median misfit. A tidy reference so loses fewer than its share."""
SURE_ERROR = 0.003
_PRIOR_EXAMPLES = 5
"""A class's own spread counts as much as that of all classes once it has this many examples."""


def blend(opinions: Floats, classes: Indices) -> tuple[Floats, float]:
    """Weights for (opinions, objects, classes) scores whose sum gives the best probabilities, and their log loss.

    As in Platt (1999), the targets stop just short of certainty, so that faultless scores give finite weights.
    """
    rows = np.arange(len(classes))
    spreads = opinions.std(axis=2).mean(axis=1) + 1e-12
    scores = (opinions / spreads[:, None, None]).astype(float)
    rivals = scores.sum(axis=0)
    rivals[rows, classes] = -np.inf
    targets = np.zeros(rivals.shape)
    doubt = 1 / (len(classes) + 2)
    targets[rows, classes], targets[rows, rivals.argmax(axis=1)] = 1 - doubt, doubt
    counts = np.bincount(classes)
    shares = 1 / (counts[classes] * np.count_nonzero(counts))[:, None]

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = special.log_softmax(np.tensordot(weights, scores, 1), axis=1)
        return -float((shares * targets * logs).sum()), np.tensordot(scores, shares * (np.exp(logs) - targets), 2)

    best = optimize.minimize(loss, np.ones(len(scores)), jac=True, bounds=[(1e-3, 1e3)] * len(scores))
    return best.x / spreads, float(best.fun)


def limits(misfits: Floats, classes: Indices, examples: Indices, lost_share: float) -> Floats:
    """For each class, the misfit past which `lost_share` of held-out objects lie. `examples` counts each class's.

    The classes share one tail, each scaled by its median misfit, which is drawn towards that of all classes where
    examples are few. Few examples also show little of the tail, so they widen the limit.
    """
    logs, rows = np.log(misfits + 1e-6), np.bincount(classes, minlength=len(examples))
    own = np.array([np.median(logs[classes == index]) if count else 0 for index, count in enumerate(rows)])
    trust = (rows > 0) * examples / (examples + _PRIOR_EXAMPLES)
    typical = trust * own + (1 - trust) * np.median(own[rows > 0])
    tail = np.quantile(logs - typical[classes], 1 - lost_share, weights=1 / rows[classes], method="inverted_cdf")
    return np.asarray(np.exp(typical) * max(np.exp(tail), _LEAST_LIMIT) * (1 + 8 / examples.sum()))


def sure_above(logits: Floats, classes: Indices) -> float:
    """The least confidence above which held-out objects were wrong no more often than `SURE_ERROR`."""
    confidence = special.softmax(logits, axis=1).max(axis=1)
    order = np.argsort(-confidence)
    errors = np.cumsum(logits.argmax(axis=1)[order] != classes[order]) / np.arange(1, len(order) + 1)
    good = confidence[order][errors <= SURE_ERROR]
    return max(float(good.min()), 1 - 10 * SURE_ERROR) if len(good) else 1.0
