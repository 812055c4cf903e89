"""The test picture."""

from collections.abc import Mapping
from pathlib import Path

from pollenmon.files import atomic_path
from pollenmon.monitor.recognition.frames import extent_of
from pollenmon.stack import Stack


def save_test_picture(planes: Mapping[str, Stack], path: Path) -> None:
    """Side by side as a PNG, in stage coordinates and with their gray values."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.5 * len(planes), 5.5), layout="constrained")
    for place, (title, plane) in enumerate(planes.items(), start=1):
        axes, extent = figure.add_subplot(1, len(planes), place), extent_of(plane)
        edges = (extent.left_um, extent.right_um, extent.bottom_um, extent.top_um)
        figure.colorbar(axes.imshow(plane.voxels[0], cmap="gray", extent=edges), label="gray value")
        axes.set(title=f"{title} (simulated)" if plane.simulated else title, xlabel="x in µm", ylabel="y in µm")
    with atomic_path(path) as partial:
        figure.savefig(partial, format="png", dpi=120)
