"""Scoring landmark filters on labelled stacks, as in the paper: precision and recall at two tolerances."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pollenmon.files import atomic_path
from pollenmon.monitor.recognition.landmarks.filter import BesselFilter, Points
from pollenmon.monitor.recognition.landmarks.scoring import Curve, Score, precision_recall
from pollenmon.stack import Stack

TOLERANCES_VOXELS = (4, 8)
_WEAKEST = 0.02
"""The curves go down to maxima of this share of a typical landmark's score."""


@dataclass(frozen=True)
class Trial:
    """One filter at one tolerance."""

    name: str
    tolerance_voxels: int
    threshold: float
    curve: Curve
    simulated: bool

    @property
    def score(self) -> Score:
        return self.curve.at(self.threshold)

    @property
    def best_f1(self) -> float:
        return float(self.curve.f1.max(initial=0))


def evaluate_filters(detectors: Mapping[str, BesselFilter], labelled: Iterable[tuple[Stack, Points]]) -> list[Trial]:
    """Distances are physical, in units of each stack's finest voxel side."""
    results: dict[str, list[tuple[Points, Points]]] = {name: [] for name in detectors}
    simulated = False
    for stack, labels in labelled:
        simulated |= stack.simulated
        stretch = np.array(stack.spacing_um) / min(stack.spacing_um)
        for name, detector in detectors.items():
            found = detector.find(stack.voxels, stack.spacing_um, min(_WEAKEST, detector.threshold))
            results[name].append((found * np.append(stretch, 1), labels * stretch))
    return [
        Trial(name, tolerance, detector.threshold, precision_recall(results[name], tolerance), simulated)
        for name, detector in detectors.items()
        for tolerance in TOLERANCES_VOXELS
    ]


def save_curves(path: Path, panels: Mapping[str, list[Trial]]) -> None:
    """One panel for each title. A dot marks each filter's own threshold."""
    from matplotlib.figure import Figure

    from pollenmon.monitor.training.confusion_picture import check_picture_name

    check_picture_name(path)
    figure = Figure(figsize=(4.2 * len(panels), 4.2), layout="constrained")
    for axes, (title, trials) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for number, trial in enumerate(trials):
            pair, wide = divmod(number, len(TOLERANCES_VOXELS))
            label = f"{trial.name[-32:]}, {trial.tolerance_voxels} voxels".replace("$", r"\$").lstrip("_")
            recall, precision = np.append(0, trial.curve.recall), np.append(1, trial.curve.precision)
            axes.plot(recall, precision, "--" if wide else "-", color=f"C{pair}", label=label)
            axes.plot(trial.score.recall, trial.score.precision, "osD^"[pair % 4], color=f"C{pair}")
        axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left", fontsize="small")
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=110)
