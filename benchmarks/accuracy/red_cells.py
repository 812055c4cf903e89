"""Real 3D shapes of red blood cells, cross-validated: the recogniser on something that is not pollen."""

from benchmarks.data import DATA_FOLDER
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.training.evaluate import cross_validate
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import read_reference

if __name__ == "__main__":
    reference = read_reference(DATA_FOLDER / "images" / "red-cells")
    print("| Method | Accuracy | Balanced accuracy |\n|---|---|---|")
    for method in ("default", "paper"):
        result = cross_validate(reference, TrainOptions(method, reading=ReadOptions((0.2, 0.2, 0.2))))
        print(f"| {method} | {100 * result.accuracy:.1f} % | {100 * result.balanced_accuracy:.1f} % |")
