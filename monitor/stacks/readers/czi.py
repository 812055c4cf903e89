"""Zeiss CZI."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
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
from pollenmon.stack import Vector

with needs_extra("formats", "reading CZI (up to Python 3.13)"):
    from pylibCZIrw import czi

_SEGMENT = struct.Struct("<16sqq")  # name, allocated size, used size
_PIXEL_TYPES = {"Gray8": "u1", "Gray16": "u2", "Gray32Float": "f4", "Bgr24": "u1", "Bgr48": "u2", "Bgr96Float": "f4"}


def _check_whole(path: Path) -> None:
    """A CZI is a chain of segments, the last of which ends with the file."""
    size, position = path.stat().st_size, 0
    with path.open("rb") as file:
        if file.read(10) != b"ZISRAWFILE":
            raise InputError("it is not a CZI file")
        while position + _SEGMENT.size <= size:
            file.seek(position)
            position += _SEGMENT.size + max(_SEGMENT.unpack(file.read(_SEGMENT.size))[1], 0)
    if position != size:
        raise cut_short()


def _centre_um(scene: ElementTree.Element | None) -> Vector | None:
    if scene is not None and (centre := scene.findtext("CenterPosition")):
        x, y = centre.split(",")
        return (0.0, float(y), float(x))
    if scene is not None and (position := scene.find("Positions/Position")) is not None:
        return (float(position.get("Z", 0)), float(position.get("Y", 0)), float(position.get("X", 0)))
    return None


def _recording(document: Any, scene: int | str | None) -> Recording:
    root = ElementTree.fromstring(document.raw_metadata)
    image = "Metadata/Information/Image"
    described = {int(entry.get("Index", 0)): entry for entry in root.findall(f"{image}/Dimensions/S/Scenes/Scene")}
    rectangles = document.scenes_bounding_rectangle_no_pyramid or {None: document.total_bounding_rectangle_no_pyramid}
    names = [described[key].get("Name", "") if key in described else "" for key in rectangles]
    key = list(rectangles)[choose("scene", scene, len(names), names)]
    box, rectangle, pixel_type = document.total_bounding_box, rectangles[key], document.get_channel_pixel_type(0)
    sizes = {axis: box[axis][1] for axis in "HTCZ" if axis in box} | {"Y": rectangle.h, "X": rectangle.w}
    sizes |= {"S": 3} if pixel_type.startswith("Bgr") else {}
    dtype = np.dtype(_PIXEL_TYPES[pixel_type])

    def plane(where: Selection) -> NDArray[Any]:
        # An Airyscan's detector elements add up to the confocal image.
        elements = [document.read(tuple(rectangle), {**where, "H": h}, key) for h in range(sizes.get("H", 1))]
        pixels: Any = elements[0] if len(elements) == 1 else np.sum(elements, axis=0, dtype=np.float32)
        return np.asarray(pixels[..., ::-1] if "S" in sizes else pixels[..., 0])

    def load(selection: Selection) -> NDArray[Any]:
        return np.stack([plane({**selection, "Z": z}) for z in range(sizes["Z"])])

    z, y, x = (step_um(root.findtext(f"Metadata/Scaling/Items/Distance[@Id='{a}']/Value"), 1e6) for a in "ZYX")
    channels, centre = root.findall(f"{image}/Dimensions/Channels/Channel"), _centre_um(described.get(key or 0))
    aperture = root.findtext("Metadata/Information/Instrument/Objectives/Objective/LensNA")
    index = root.findtext(f"{image}/ObjectiveSettings/RefractiveIndex")
    summed = sizes.get("H", 1) > 1
    return Recording(
        "CZI",
        sizes,
        np.dtype(np.float32) if summed else dtype,
        load,
        voxel_size_um=(z, y, x),
        origin_um=origin_from_centre(centre, sizes, (z, y, x)) if centre else None,
        scenes=names,
        channels=[channel.get("Name", "") for channel in channels],
        modality=modality_from(channels[0].findtext("AcquisitionMode")) if channels else None,
        optics=[optics_from(aperture, index, channel.findtext("EmissionWavelength")) for channel in channels],
        saturation=None if summed else saturation_from(root.findtext(f"{image}/ComponentBitCount"), dtype),
    )


@contextmanager
def open_recording(path: Path, scene: int | str | None) -> Iterator[Recording]:
    _check_whole(path)
    with czi.open_czi(str(path)) as document:
        yield _recording(document, scene)
