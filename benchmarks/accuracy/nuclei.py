"""The Bessel filter on real stacks: learn the nuclei of one embryo, and find those of the other."""

from benchmarks.data import DATA_FOLDER
from pollenmon.monitor.exchange.points import read_points
from pollenmon.monitor.recognition.landmarks.presets import preset
from pollenmon.monitor.stacks.reading import ReadOptions, read_stack
from pollenmon.monitor.training.landmarks import evaluate_filters

ETA_PIXELS = 8
"""Half a nucleus's diameter. Only the voxels' proportions are known, so a pixel stands for a µm."""


def embryo(cells: int) -> tuple:
    folder = DATA_FOLDER / "images" / "embryo-nuclei"
    stack = read_stack(folder / f"{cells}-cells-stack.tif", ReadOptions((2.18, 1, 1)))
    return stack, read_points(folder / f"{cells}-cells-centres.tif", stack)


if __name__ == "__main__":
    print("| Trained on | Tested on | Within | Precision | Recall | Mean error |\n" + "|---" * 6 + "|")
    for known, new in ((8, 16), (16, 8)):
        stack, centres = embryo(known)
        detector = preset(eta_um=ETA_PIXELS).fit(stack.voxels, centres, stack.spacing_um)
        for trial in evaluate_filters({"Bessel": detector}, [embryo(new)]):
            score = trial.score
            figures = f"{score.precision:.2f} | {score.recall:.2f} | {score.mean_error or float('nan'):.1f}"
            print(f"| {known} cells | {new} cells | {trial.tolerance_voxels} pixels | {figures} |")
