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


def _lower_bound(hits: NDArray[np.bool_], weights: NDArray[np.float64], heaviest_miss: float) -> float:
    """The beta distribution with the share's mean and variance, had one more miss been drawn."""
    if not hits.any():
        return 0.0
    hits, parts = np.append(hits, False), np.append(weights, heaviest_miss) / (weights.sum() + heaviest_miss)
    share = parts[hits].sum()
    size = share * (1 - share) / np.square(parts * (hits - share)).sum()
    return float(betaincinv(share * size, (1 - share) * size, 0.025))


def weighted_share(hits: NDArray[np.bool_], weights: NDArray[np.float64], heaviest_miss: float = 0) -> Share | None:
    """With equal weights the interval is Clopper and Pearson's.

    As in Fay and Feuer's for a weighted count, each bound allows for one more observation of the greatest weight.
    """
    if not len(hits):
        return None
    lower = _lower_bound(hits, weights, max(heaviest_miss, weights.max()))
    upper = 1 - _lower_bound(~hits, weights, weights.max())
    return Share(float(weights[hits].sum() / weights.sum()), lower, upper, len(hits))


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

    def score(label: str) -> Score:
        said, true = predicted == label, truth == label
        # A grain that the model missed may hide under any other label, also in thinly audited debris.
        recall = weighted_share(hits[true], weights[true], weights[~said].max(initial=0))
        return Score(label, weighted_share(hits[said], weights[said]), recall)

    return [score(str(label)) for label in np.union1d(predicted, truth)]
