"""Precision and recall from a weighted sample of particles whose true class a person has given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv


@dataclass(frozen=True)
class Answer:
    """An audited particle, which stands for `weight` of the station's particles."""

    predicted: str
    truth: str
    weight: float


@dataclass(frozen=True)
class Share:
    """An estimate with its 95 % interval, and the audited particles that it rests on."""

    value: float
    lower: float
    upper: float
    audited: int


@dataclass(frozen=True)
class Score:
    label: str
    precision: Share | None
    recall: Share | None


def weighted_share(hits: NDArray[np.bool_], weights: NDArray[np.float64]) -> Share | None:
    """Clopper and Pearson's interval at Kish's effective sample size, which unequal weights make smaller."""
    if not len(hits):
        return None
    value = float(weights[hits].sum() / weights.sum())
    size = weights.sum() ** 2 / np.square(weights).sum()
    right, wrong = value * size, (1 - value) * size
    lower = float(betaincinv(right, wrong + 1, 0.025)) if hits.any() else 0.0
    upper = 1.0 if hits.all() else float(betaincinv(right + 1, wrong, 0.975))
    return Share(value, lower, upper, len(hits))


def _columns(answers: Sequence[Answer]) -> tuple[NDArray[np.str_], NDArray[np.str_], NDArray[np.float64]]:
    return (
        np.array([answer.predicted for answer in answers], dtype=str),
        np.array([answer.truth for answer in answers], dtype=str),
        np.array([answer.weight for answer in answers], dtype=float),
    )


def accuracy(answers: Sequence[Answer]) -> Share | None:
    predicted, truth, weights = _columns(answers)
    return weighted_share(predicted == truth, weights)


def scores(answers: Sequence[Answer]) -> list[Score]:
    """One for each label that the model or a person gave."""
    predicted, truth, weights = _columns(answers)
    hits = predicted == truth

    def among(chosen: NDArray[np.bool_]) -> Share | None:
        return weighted_share(hits[chosen], weights[chosen])

    return [
        Score(str(label), among(predicted == label), among(truth == label)) for label in np.union1d(predicted, truth)
    ]
