"""`train` and leave-one-out on 26 × 15 simulated stacks, as commands, on every core."""

import tempfile
from pathlib import Path

from benchmarks.simulated import simulated_reference
from benchmarks.speed.recognition import wall_seconds
from benchmarks.timing import Row, print_rows
from pollenmon.pool import usable_cores


def measure() -> list[Row]:
    reference = simulated_reference("confocal").folder
    with tempfile.TemporaryDirectory() as folder:
        train = wall_seconds("-m", "pollenmon", "train", reference, "-o", Path(folder, "model"), repeats=1)
    evaluate = wall_seconds("-m", "pollenmon", "evaluate", reference, "--leave-one-out", repeats=1)
    work = f"26 × 15 simulated stacks, {usable_cores()} cores"
    return [
        Row(f"`train` on {work}", f"{train:.0f} s", "< 30 s", train < 30),
        Row(f"`evaluate --leave-one-out` on {work}", f"{evaluate:.0f} s", "< 60 s", evaluate < 60),
    ]


if __name__ == "__main__":
    print_rows(measure())
