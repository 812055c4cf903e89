"""Reading a reference's examples, in whichever process works on them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.padding import without_padding
from pollenmon.monitor.stacks.reading import ReadOptions, read_stack
from pollenmon.monitor.training.reference import Example
from pollenmon.stack import Stack
from pollenmon.work import Result, Workers


def stack_of(example: Example, reading: ReadOptions) -> Stack:
    source = example.source
    return without_padding(read_stack(source, reading) if isinstance(source, Path) else source)


def _loaded(example: Example, reading: ReadOptions) -> Example:
    """One that cannot be read goes as it is and fails in the job, which may do without it."""
    try:
        return replace(example, source=stack_of(example, reading), name=example.title)
    except InputError:
        return example


def map_examples(
    workers: Workers,
    stage: str,
    function: Callable[[Example], Result],
    examples: Sequence[Example],
    reading: ReadOptions,
) -> Iterator[Result]:
    """Workers that cannot open the files are sent the stacks."""
    size = min(len(examples) // 32 + 1, 16)
    if workers.share_files:
        return workers.map(stage, function, examples, size)
    batches = (
        [_loaded(one, reading) for one in examples[start : start + size]] for start in range(0, len(examples), size)
    )
    return workers.map_batches(stage, function, batches, len(examples))
