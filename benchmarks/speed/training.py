"""`train`, leave-one-out and `classify` as commands on every core: on 26 × 15 simulated stacks, and on a tenth."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.simulated import simulated_reference
from benchmarks.timing import Row, Run, command, growth, print_rows
from pollenmon.monitor.training.reference import Example
from pollenmon.pool import usable_cores


def a_tenth(examples: Sequence[Example]) -> list[Example]:
    """Of 26 × 15, the first three of every other class."""
    return [example for place, example in enumerate(examples) if place % 30 < 3]


def _runs(reference: Path, model: Path) -> tuple[Run, Run, Run]:
    return (
        command("train", reference, "-o", model),
        command("evaluate", reference, "--leave-one-out"),
        command("classify", *reference.glob("*/*.tif"), "--model", model),
    )


def measure() -> list[Row]:
    reference = simulated_reference("confocal")
    with tempfile.TemporaryDirectory() as name:
        for example in a_tenth(reference.examples):
            (folder := Path(name, "tenth", example.label)).mkdir(parents=True, exist_ok=True)
            shutil.copy(example.source, folder)
        small, large = (_runs(folder, Path(name, "model")) for folder in (Path(name, "tenth"), reference.folder))
    work, (train, evaluate, _) = f"26 × 15 simulated stacks, {usable_cores()} cores", large
    return [
        Row(f"`train` on {work}", f"{train.seconds:.0f} s", "< 30 s", train.seconds < 30),
        Row(f"`evaluate --leave-one-out` on {work}", f"{evaluate.seconds:.0f} s", "< 60 s", evaluate.seconds < 60),
        growth("`train` on those stacks", small[0], large[0], streams=False),
        growth("`evaluate --leave-one-out` on them", small[1], large[1], streams=False),
        growth("`classify` of them", small[2], large[2]),
    ]


if __name__ == "__main__":
    print_rows(measure())
