"""The paper's protocol on simulated grains: 26 taxa, 15 grains each, leave-one-out.

Name any of confocal, hard and widefield; the default is all three. `varied` and `dim` are the two halves of hard.
The confusion pictures go to build/benchmarks.
"""

import sys

from benchmarks.data import CACHE_FOLDER
from benchmarks.simulated import simulated_reference
from pollenmon.monitor.training.confusion_picture import draw_confusion
from pollenmon.monitor.training.evaluate import cross_validate
from pollenmon.monitor.training.folds import Split
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.pool import process_pool

if __name__ == "__main__":
    print("| Simulated | Method | Correct | Errors | Irrelevant taxa pooled | Unknown | Calibration error |")
    print("|---|---|---|---|---|---|---|")
    for condition in sys.argv[1:] or ("confocal", "hard", "widefield"):
        reference = simulated_reference(condition)
        for method in ("default", "paper"):
            with process_pool() as pool:
                result = cross_validate(reference, TrainOptions(method), Split(leave_one_out=True), pool)
            draw_confusion(result, CACHE_FOLDER / f"confusion-{condition}-{method}.png")
            shares = result.accuracy, result.pooled_accuracy, result.unknown_share, result.calibration_error
            correct, *others = (f"{100 * share:.1f} %" for share in shares)
            print(f"| {condition} | {method} | {correct} | {len(result.mistakes)} | {' | '.join(others)} |", flush=True)
