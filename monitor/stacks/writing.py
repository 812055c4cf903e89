"""A `Stack` as an OME-TIFF that Fiji and napari open, and that `read_stack` gives back whole."""

import html
import io
import json
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import tifffile

from pollenmon.files import atomic_path
from pollenmon.monitor.stacks.readers.ome import ANNOTATION_KEY
from pollenmon.stack import Stack

STACK_SUFFIX = ".ome.tif"
_FORMAT_VERSION = 1
_ACQUISITION_MODES = {"confocal": "LaserScanningConfocalMicroscopy", "widefield": "WideField"}


def _plane_positions(stack: Stack) -> dict[str, list[Any]]:
    if stack.origin_um is None:
        return {}
    (z, y, x), count = map(float, stack.origin_um), len(stack.voxels)
    depths = [z + plane * float(stack.voxel_size_um[0] or 0.0) for plane in range(count)]
    units = {f"Position{axis}Unit": ["µm"] * count for axis in "ZYX"}
    return {"PositionZ": depths, "PositionY": [y] * count, "PositionX": [x] * count, **units}


def _metadata(stack: Stack) -> dict[str, Any]:
    own = {
        "format_version": _FORMAT_VERSION,
        "simulated": bool(stack.simulated),
        "optics": asdict(stack.optics) if stack.optics else None,
        "saturation": stack.saturation,
        "notes": dict(stack.notes),
    }
    sizes = zip("ZYX", stack.voxel_size_um, strict=True)
    return {
        "axes": "ZYX" if stack.colour is None else "YXS",
        **{f"PhysicalSize{axis}": float(step) for axis, step in sizes if step is not None},
        **({"Description": "Simulated by pollenmon"} if stack.simulated else {}),
        "Channel": {"AcquisitionMode": _ACQUISITION_MODES[stack.modality]} if stack.modality else {},
        "Plane": _plane_positions(stack),
        "MapAnnotation": {ANNOTATION_KEY: json.dumps(own, default=float)},
    }


def encode_stack(file: Path | IO[bytes], stack: Stack, *, compress: bool = False) -> None:
    """Write straight into a file. Of a colour photograph only the colours are kept: they give its gray values."""
    tifffile.imwrite(
        file,
        stack.voxels if stack.colour is None else stack.colour,
        ome=True,
        photometric="minisblack" if stack.colour is None else "rgb",
        metadata=_metadata(stack),
        compression="zlib" if compress else None,
        compressionargs={"level": 1} if compress else None,
        maxworkers=1,
    )


def with_notes(content: bytes, notes: Mapping[str, str]) -> bytes:
    """A file that `encode_stack` wrote, with further notes. Its voxels are not decoded.

    A damaged one is given back as it is, for its reader to refuse.
    """

    def noted(annotation: re.Match[str]) -> str:
        own = json.loads(html.unescape(annotation[0]))
        return html.escape(json.dumps(own | {"notes": {**own["notes"], **notes}}), quote=False)

    damage = (tifffile.TiffFileError, struct.error, LookupError)
    with suppress(*damage), io.BytesIO(content) as file, tifffile.TiffFile(file) as tiff:
        description = tiff.pages.first.tags["ImageDescription"]
        description.overwrite(re.sub(f'(?<=<M K="{ANNOTATION_KEY}">)[^<]*', noted, description.value).encode())
        return file.getvalue()
    return content


def write_stack(path: Path, stack: Stack, *, compress: bool = False) -> None:
    """The file appears whole and synced, or not at all. Its folder is made if need be."""
    with atomic_path(path) as partial:
        encode_stack(partial, stack, compress=compress)
