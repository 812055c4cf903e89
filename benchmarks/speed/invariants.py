"""The 14 invariants against the SciPy baseline."""

from functools import partial

import numpy as np

from benchmarks.baselines.invariants import invariants
from benchmarks.timing import Row, cpu_seconds, print_rows
from pollenmon import gray_scale_invariants


def measure() -> list[Row]:
    rows = []
    for side, target in ((128, 20), (48, None), (256, None)):
        volume = np.random.default_rng(side).random((side,) * 3, np.float32)
        gray_scale_invariants(volume)
        ours = cpu_seconds(partial(gray_scale_invariants, volume), 5)
        ratio = cpu_seconds(partial(invariants, volume), 3 if target else 1) / ours
        measured = f"{ours * 1e3:.1f} ms, {ratio:.0f}× the baseline"
        wanted, met = (f"≥ {target}×", ratio >= target) if target else ("", None)
        rows.append(Row(f"The 14 invariants of {side}³ voxels", measured, wanted, met))
    return rows


if __name__ == "__main__":
    print_rows(measure())
