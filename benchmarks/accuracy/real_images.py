"""Balanced accuracy on real 2D pollen, for the default method beside the paper's."""

from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import groupby

import numpy as np

from benchmarks.data import DATA_FOLDER
from pollenmon.monitor.training.evaluate import cross_validate, score_model
from pollenmon.monitor.training.folds import Split
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Example, Reference, read_reference
from pollenmon.monitor.training.scores import Evaluation
from pollenmon.monitor.training.train import train
from pollenmon.pool import process_pool

METHODS = ("default", "paper")


def by_class(reference: Reference) -> list[list[Example]]:
    classes = groupby(reference.examples, lambda example: example.label)
    return [sorted(examples, key=lambda example: example.title) for _, examples in classes]


def on_unseen_half(evaluation: Evaluation, reference: Reference) -> float:
    """The features were chosen on every other image of each class. This is the accuracy on the rest."""
    wrong = {(mistake.label, mistake.name) for mistake in evaluation.mistakes}
    return float(
        np.mean([np.mean([(e.label, e.title) not in wrong for e in own[1::2]]) for own in by_class(reference)])
    )


def row(test: str, evaluations: Sequence[Evaluation], scored: Reference) -> None:
    default, paper = evaluations
    figures = (default.balanced_accuracy, on_unseen_half(default, scored), paper.balanced_accuracy)
    print(f"| {test} | {' | '.join(f'{100 * figure:.1f} %' for figure in figures)} |", flush=True)


def crossed(name: str, test: str, split: Split, pool: Executor) -> None:
    reference = read_reference(DATA_FOLDER / "images" / name)
    row(f"{name}, {test}", [cross_validate(reference, TrainOptions(m), split, pool) for m in METHODS], reference)


def later_scans(pool: Executor) -> None:
    """The file names give the time of the scan."""
    classes = by_class(read_reference(DATA_FOLDER / "images" / "classifynder"))
    earlier = [example for own in classes for example in own[: len(own) // 4 * 2]]
    later = Reference(tuple(example for own in classes for example in own[len(own) // 4 * 2 :]))
    scores = [score_model(train(earlier, TrainOptions(method), pool), later, executor=pool) for method in METHODS]
    row("classifynder, trained on earlier scans and tested on later", scores, later)


if __name__ == "__main__":
    print("| Test | Default | Default, on the half that chose no feature | Paper |\n|---|---|---|---|")
    with process_pool() as workers:
        for images in ("classifynder", "polen23e", "pollen13k"):
            crossed(images, "5-fold in file order", Split(), workers)
        later_scans(workers)
        crossed("pollen13k", "fields kept apart", Split(by_name=r"^\d+"), workers)
