"""Nikon ND2."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.extras import needs_extra
from pollenmon.monitor.stacks.recording import (
    Recording,
    Selection,
    choose,
    cut_short,
    modality_from,
    optics_from,
    origin_from_centre,
    saturation_from,
    step_um,
)

with needs_extra("formats", "reading ND2"):
    import nd2

_MAGIC = b"\xda\xce\xbe\x0a"
_LAST_WORDS = b"ND2 CHUNK MAP SIGNATURE 0000001!"


def _check_whole(path: Path) -> None:
    """An ND2 ends with a signature and the place of its table of contents."""
    with path.open("rb") as file:
        if file.read(4) == _MAGIC:
            file.seek(max(path.stat().st_size - len(_LAST_WORDS) - 8, 0))
            if not file.read().startswith(_LAST_WORDS):
                raise cut_short()


def _recording(file: Any, scene: int | str | None) -> Recording:
    points = [point for loop in file.experiment if loop.type == "XYPosLoop" for point in loop.parameters.points]
    names = [point.name or "" for point in points] or [""]
    position = choose("scene", scene, len(names), names)
    frames = [(number, where) for number, where in enumerate(file.loop_indices) if where.get("P", 0) == position]
    sizes = {axis: file.sizes[axis] for axis in "TCZYXS" if axis in file.sizes}

    def load(selection: Selection) -> NDArray[Any]:
        planes = (file.read_frame(number) for number, where in frames if where.get("T", 0) == selection["T"])
        voxels = np.stack([plane[selection["C"]] if "C" in sizes else plane for plane in planes])
        voxels = voxels[..., ::-1] if "S" in sizes else voxels
        return voxels if "Z" in sizes else np.asarray(voxels[0])

    channels = file.metadata.channels
    volume, lens = channels[0].volume, channels[0].microscope
    x, y, z = (step_um(s) if ok else None for s, ok in zip(volume.axesCalibration, volume.axesCalibrated, strict=True))
    stage = file.frame_metadata(frames[0][0]).channels[0].position.stagePositionUm
    return Recording(
        "ND2",
        sizes,
        file.dtype,
        load,
        voxel_size_um=(z if "Z" in sizes else None, y, x),
        origin_um=origin_from_centre((stage.z, stage.y, stage.x), sizes, (z, y, x)) if stage.x or stage.y else None,
        scenes=names,
        channels=[channel.channel.name for channel in channels],
        modality=modality_from(" ".join(lens.modalityFlags)),
        optics=[
            optics_from(lens.objectiveNumericalAperture, lens.immersionRefractiveIndex, each.channel.emissionLambdaNm)
            for each in channels
        ],
        saturation=saturation_from(volume.bitsPerComponentSignificant, file.dtype),
    )


@contextmanager
def open_recording(path: Path, scene: int | str | None) -> Iterator[Recording]:
    _check_whole(path)
    with nd2.ND2File(path) as file:
        yield _recording(file, scene)
