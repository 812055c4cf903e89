"""Verdicts on files that each hold one object."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.verdict import Verdict
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.training.loading import map_examples, stack_of
from pollenmon.monitor.training.reference import Example
from pollenmon.work import Workers


def _judge(model: Model, reading: ReadOptions, prior: Mapping[str, float] | None, example: Example) -> Verdict:
    stack = stack_of(example, reading)
    try:
        model.check_origin(stack.simulated)
        return model.judge(stack, prior)
    except InputError as error:
        raise InputError(f"{example.place}: {error}") from error


def classify(
    model: Model,
    examples: Sequence[Example],
    reading: ReadOptions,
    workers: Workers,
    prior: Mapping[str, float] | None = None,
) -> Iterator[Verdict]:
    return map_examples(workers, "Classifying", partial(_judge, model, reading, prior), examples, reading)
