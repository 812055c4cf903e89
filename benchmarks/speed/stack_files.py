"""Reading a stack, with its checks and metadata, against tifffile reading only its voxels."""

import tempfile
from pathlib import Path

import numpy as np
import tifffile

from benchmarks.timing import Row, cpu_seconds, print_rows
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.stack import Stack


def _row(path: Path, what: str, shape: tuple[int, int, int], compress: bool) -> Row:
    voxels = np.random.default_rng(0).integers(100, 130, shape, dtype=np.uint16)
    write_stack(path, Stack(voxels, (0.4, 0.4, 0.4), (0, 0, 0)), compress=compress)
    ours, plain = cpu_seconds(lambda: read_stack(path), 7), cpu_seconds(lambda: tifffile.imread(path, maxworkers=1), 7)
    return Row(f"Reading {what}", f"{ours * 1000:.1f} ms, {ours / plain:.1f}× `tifffile.imread`", "")


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stack.ome.tif")
        return [
            _row(path, "a compressed grain of 80³ voxels", (80, 80, 80), compress=True),
            _row(path, "a field of 1024×1024×64 voxels", (64, 1024, 1024), compress=False),
        ]


if __name__ == "__main__":
    print_rows(measure())
