"""An evaluation's confusion table as a picture."""

from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from pollenmon.errors import InputError
from pollenmon.files import atomic_path
from pollenmon.monitor.training.scores import Evaluation


def check_picture_name(path: Path) -> None:
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: a picture's name ends in .png, .svg or .pdf")


def draw_confusion(evaluation: Evaluation, path: Path) -> None:
    counts, labels = np.array(evaluation.confusion), evaluation.labels
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = min(max(2.5 + 0.24 * len(labels), 5.5), 40)
    figure = Figure((side, side), layout="constrained")
    axes = figure.subplots()
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.4 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(len(labels)), labels, rotation=90, parse_math=False)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    origin = "Simulated: " if evaluation.simulated else ""
    title = f"{origin}{100 * evaluation.accuracy:.1f} % correct\n{evaluation.method} method, {evaluation.scheme}"
    axes.set(xlabel="Best guess", ylabel="True class", title=title)
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=110)
