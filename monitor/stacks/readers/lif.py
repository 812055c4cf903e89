"""Leica LIF."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.extras import needs_extra
from pollenmon.monitor.stacks.recording import (
    KEPT_AXES,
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
from pollenmon.stack import Vector

with needs_extra("formats", "reading LIF"):
    import liffile


def _step_um(image: Any, axis: str) -> float | None:
    metres = image.coords.get(axis, ())
    return step_um(metres[1] - metres[0], 1e6) if len(metres) > 1 else None


def _centre_um(image: Any, tile: int, settings: dict[str, Any]) -> Vector | None:
    tiles = image.xml_element.findall("Data/Image/Attachment[@Name='TileScanInfo']/Tile")
    y, x = (tiles[tile].get(f"Pos{axis}") if tiles else settings.get(f"StagePos{axis}") for axis in "YX")
    return (0.0, float(y) * 1e6, float(x) * 1e6) if y and x else None


def _recording(image: Any, tile: int, scenes: list[str]) -> Recording:
    sizes = {axis: length for axis, length in image.sizes.items() if axis != "M"}

    def load(selection: Selection) -> NDArray[Any]:
        # A frame is the two innermost axes, whichever they are: an xzy scan is a series of x, z frames.
        outer = image.dims[: -3 if "S" in sizes else -2]
        fixed = {axis: {**selection, "M": tile}.get(axis, 0) for axis in outer if axis not in KEPT_AXES}
        frames = np.stack(list(image.frames(**fixed)))
        inner = [selection.get(axis, 0) if axis not in KEPT_AXES else slice(None) for axis in image.dims[len(outer) :]]
        return np.reshape(frames[:, *inner], [length for axis, length in sizes.items() if axis in KEPT_AXES])

    hardware = image.attrs.get("HardwareSetting", {})
    settings = hardware.get("ATLConfocalSettingDefinition") or hardware.get("ATLCameraSettingDefinition") or {}
    voxel_size = (_step_um(image, "Z"), _step_um(image, "Y"), _step_um(image, "X"))
    centre = _centre_um(image, tile, settings)
    names = ("NumericalAperture", "RefractionIndex", "EmissionWavelengthForPinholeAiryCalculation")
    return Recording(
        "LIF",
        sizes,
        image.dtype,
        load,
        voxel_size_um=voxel_size,
        origin_um=origin_from_centre(centre, sizes, voxel_size) if centre else None,
        scenes=scenes,
        modality=modality_from(hardware.get("DataSourceTypeName")),
        optics=[optics_from(*map(settings.get, names))] * sizes.get("C", 1),
        saturation=saturation_from(settings.get("BitSize"), image.dtype),
    )


@contextmanager
def open_recording(path: Path, scene: int | str | None) -> Iterator[Recording]:
    with liffile.LifFile(path) as file:
        tiles = [(image, tile) for image in file.images for tile in range(image.sizes.get("M", 1))]
        if any(image.memory_block.offset + image.memory_block.size > path.stat().st_size for image in file.images):
            raise cut_short()
        names = [f"{image.path}/{tile}" if "M" in image.sizes else image.path for image, tile in tiles]
        yield _recording(*tiles[choose("scene", scene, len(names), names)], names)
