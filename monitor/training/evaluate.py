"""Cross-validating a reference, and scoring a trained model on one."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from pollenmon.monitor.recognition.classifiers.common import Indices, Labelled
from pollenmon.monitor.recognition.features.describe import Method
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.verdict import UNKNOWN
from pollenmon.monitor.stacks.reading import AS_RECORDED, ReadOptions
from pollenmon.monitor.training.census import take_census, usable_entries
from pollenmon.monitor.training.classify import classify
from pollenmon.monitor.training.extraction import extract_all, view_data
from pollenmon.monitor.training.fitting import tune
from pollenmon.monitor.training.folds import Split, plan_folds
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Reference, class_key
from pollenmon.monitor.training.scores import Evaluation, Outcome, score
from pollenmon.progress import Progress, no_progress
from pollenmon.work import Workers

Guess = tuple[int, int, float, bool]
"""The example, the class guessed, the confidence, and whether it is unknown."""


def _judge_block(method: Method, data: Labelled, block: Sequence[Indices]) -> list[Guess]:
    """Neither the settings nor the fit see the examples that they are scored on."""
    outside = ~np.isin(data.examples, np.concatenate(block))
    # Where whole recordings are held out, a class may be missing from the rest.
    present = np.unique(data.classes[outside])
    known, data = np.isin(data.classes, present), replace(data, classes=np.searchsorted(present, data.classes))
    settings = tune(method, data.where(outside))
    guesses: list[Guess] = []
    for examples in block:
        held = np.isin(data.examples, examples)
        rows = held & data.recorded
        assessment = settings.fit(data.where(known & ~held)).assess(data.features[rows])
        best = assessment.logits.argmax(axis=1)
        confidence = special.softmax(assessment.logits, axis=1).max(axis=1)
        unknown = assessment.novelty[np.arange(len(best)), best] > 1
        guesses += zip(data.examples[rows], present[best], confidence.tolist(), unknown.tolist(), strict=True)
    return guesses


def cross_validate(
    reference: Reference,
    options: TrainOptions | None = None,
    split: Split | None = None,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """The recognition rate in the reference's main view: 3D where it has volumes."""
    options, workers = options or TrainOptions(), Workers(executor, progress)
    census = take_census(reference, options, workers)
    view = next(iter(census.recipes))
    plan = plan_folds(census.entries_in(view), split or Split())
    found = view_data(view, census, extract_all(census, [view], options.reading, workers))
    judged = workers.map("Cross-validating", partial(_judge_block, options.method, found.data), plan.blocks)
    examples = [entry.example for entry in census.entries_in(view)]
    outcomes = [
        Outcome(examples[index].title, examples[index].label, found.labels[guess], confidence, unknown)
        for index, guess, confidence, unknown in sorted(guess for block in judged for guess in block)
    ]
    return score(outcomes, census.classes, plan.scheme, options.method, census.simulated, census.skipped)


def score_model(
    model: Model,
    reference: Reference,
    reading: ReadOptions = AS_RECORDED,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """A class that the model lacks is scored too: its best guesses are wrong, and should have become `unknown`."""
    workers = Workers(executor, progress)
    entries, skipped = usable_entries(reference, reading, workers)
    examples = [entry.example for entry in entries]
    spelling = {class_key(label): label for label in model.labels} | {label: label for label in model.labels}
    labels = {name: spelling.get(name) or spelling.get(class_key(name), name) for name in {e.label for e in examples}}
    outcomes = [
        Outcome(example.title, labels[example.label], verdict.best_guess, verdict.confidence, verdict.label == UNKNOWN)
        for example, verdict in zip(examples, classify(model, examples, reading, workers), strict=True)
    ]
    simulated = model.simulated or any(entry.simulated for entry in entries)
    return score(outcomes, model.classes, f"model {model.id}", model.method, simulated, skipped)
