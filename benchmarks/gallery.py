"""Draw the picture in docs/simulator.md."""

from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from pollenmon.drivers.mock.specimen.chance import Variety
from pollenmon.drivers.mock.specimen.detector import OFFSET
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "simulated-particles.png"
_GRAINS = ("betula", "alnus", "corylus", "poaceae", "artemisia", "olea", "chenopodium", "ambrosia")
_DEBRIS = ("club_spore", "round_spore", "spore_chain", "aggregate", "husk", "clod")
_SHOWN = [
    *((kind, kind, Imaging(), Variety(damaged_share=0)) for kind in _GRAINS),
    ("betula, folded", "betula", Imaging(), Variety(damaged_share=1)),
    ("betula, widefield", "betula", Imaging("widefield"), Variety(damaged_share=0)),
    *((kind, kind, Imaging(), Variety()) for kind in _DEBRIS),
]


def draw() -> None:
    figure = Figure((10.4, 5.9), facecolor="black", layout="constrained")
    figure.suptitle(
        "Simulated: the near half in projection, and the middle plane. A panel is 44 µm wide.", color="white"
    )
    for (title, kind, imaging, variety), pair in zip(_SHOWN, figure.subplots(4, 8).reshape(-1, 2), strict=True):
        voxels = render_particle(kind, 1, imaging, variety).stack.voxels
        planes, rows, columns = voxels.shape
        for axes, plane in zip(pair, (voxels[: planes // 2].max(0), voxels[planes // 2]), strict=True):
            axes.imshow(plane, "gray", vmin=OFFSET, vmax=voxels.max())
            axes.set(xlim=(columns / 2 - 55, columns / 2 + 55), ylim=(rows / 2 + 55, rows / 2 - 55))
            axes.set_axis_off()
        pair[0].set_title(title, color="white", fontsize=9, loc="left")
    PICTURE.parent.mkdir(exist_ok=True)
    figure.savefig(PICTURE)
    Image.open(PICTURE).convert("L").save(PICTURE, optimize=True)


if __name__ == "__main__":
    draw()
