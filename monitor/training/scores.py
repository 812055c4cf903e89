"""How a set of verdicts compares with the true classes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenmon.monitor.recognition.verdict import ClassInfo
from pollenmon.taxa import PAPER_ALLERGENIC, known_id

IRRELEVANT = "allergologically irrelevant"


@dataclass(frozen=True)
class Outcome:
    """One example, judged by a classifier that had not seen it."""

    name: str
    label: str
    best_guess: str
    confidence: float
    unknown: bool


@dataclass(frozen=True)
class ClassScore:
    label: str
    examples: int
    correct: int
    unknown: int
    mistaken_for: dict[str, int]


@dataclass(frozen=True)
class Evaluation:
    """The rates are of the best guess, whether or not it became `unknown`."""

    scheme: str
    method: str
    simulated: bool
    examples: int
    accuracy: float
    balanced_accuracy: float
    pooled_accuracy: float | None
    """Where a mistake within a group is none. None where there are no groups."""
    unknown_share: float
    calibration_error: float
    """The mean gap between confidence and accuracy, in ten bins of confidence."""
    classes: list[ClassScore]
    labels: list[str]
    confusion: list[list[int]]
    """A row for each true class and a column for each guess, in the order of `labels`."""
    mistakes: list[Outcome]
    skipped: list[str]


def _pools(classes: Sequence[ClassInfo]) -> dict[str, str]:
    """The user's groups, or else the paper's: all pollen outside its allergenic taxa as one."""
    if pools := {info.label: info.group for info in classes if info.group}:
        return pools
    pollen = [info.label for info in classes if info.pollen]
    irrelevant = [label for label in pollen if known_id(label) not in PAPER_ALLERGENIC]
    return dict.fromkeys(irrelevant, IRRELEVANT) if 1 < len(irrelevant) < len(pollen) else {}


def _calibration_error(outcomes: Sequence[Outcome]) -> float:
    confidence = np.array([one.confidence for one in outcomes])
    gaps = confidence - [one.best_guess == one.label for one in outcomes]
    return float(np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), gaps)).sum() / len(outcomes))


def score(
    outcomes: Sequence[Outcome],
    classes: Sequence[ClassInfo],
    scheme: str,
    method: str,
    simulated: bool,
    skipped: Sequence[str] = (),
) -> Evaluation:
    labels = list(dict.fromkeys([*(info.label for info in classes), *(one.label for one in outcomes)]))
    pairs = Counter((one.label, one.best_guess) for one in outcomes)
    unknown = Counter(one.label for one in outcomes if one.unknown)
    confusion = [[pairs[label, guess] for guess in labels] for label in labels]
    scores = [
        ClassScore(
            label,
            sum(row),
            pairs[label, label],
            unknown[label],
            {guess: count for guess, count in zip(labels, row, strict=True) if count and guess != label},
        )
        for label, row in zip(labels, confusion, strict=True)
        if any(row)
    ]
    pools = _pools(classes)
    pooled = sum(count for (label, guess), count in pairs.items() if pools.get(label, label) == pools.get(guess, guess))
    return Evaluation(
        scheme=scheme,
        method=method,
        simulated=simulated,
        examples=len(outcomes),
        accuracy=sum(one.correct for one in scores) / len(outcomes),
        balanced_accuracy=float(np.mean([one.correct / one.examples for one in scores])),
        pooled_accuracy=pooled / len(outcomes) if pools else None,
        unknown_share=unknown.total() / len(outcomes),
        calibration_error=_calibration_error(outcomes),
        classes=scores,
        labels=labels,
        confusion=confusion,
        mistakes=[one for one in outcomes if one.best_guess != one.label],
        skipped=list(skipped),
    )
