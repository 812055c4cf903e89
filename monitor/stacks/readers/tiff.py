"""OME-TIFF, ImageJ TIFF, Zeiss LSM and plain TIFF."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.stacks.readers.ome import UNITS_UM, with_ome_metadata
from pollenmon.monitor.stacks.recording import (
    KEPT_AXES,
    Recording,
    Selection,
    VoxelSize,
    choose,
    cut_short,
    indices,
    step_um,
)

_MOST_CHANNELS = 7  # the most that ImageJ shows as a composite
_COARSEST_PIXEL_UM = 10.0  # a coarser resolution tag is meant for a screen or a printer
_RESOLUTION_UNITS_UM = {2: 25400.0, 3: 1e4, 4: 1e3, 5: 1.0}
_LOST_PART = re.compile(r"invalid \w* ?offset|corrupted tag|failed to read")
_complaints: ContextVar[list[str] | None] = ContextVar("complaints", default=None)


def _collect(record: logging.LogRecord) -> bool:
    """tifffile only logs the parts of a file that it cannot find, and returns the rest as if it were whole."""
    complaints = _complaints.get()
    if complaints is not None:
        complaints.append(record.getMessage())
    return complaints is None


logging.getLogger("tifffile").addFilter(_collect)


def _check_whole(tiff: Any, series: Any) -> None:
    if series.dataoffset is not None:
        whole = series.dataoffset + series.nbytes <= series.parent.filehandle.size
    else:
        whole = all(
            page is not None
            and max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) <= page.parent.filehandle.size
            for page in series
        )
    promised = (tiff.imagej_metadata or {}).get("images", 1) if series.kind != "ome" else 1
    held = series.size // (series.keyframe.imagelength * series.keyframe.imagewidth)
    len(tiff.pages)  # walks the chain of pages to its end
    if not whole or held < promised or any(map(_LOST_PART.search, _complaints.get() or ())):
        raise cut_short()


def _scenes(tiff: Any) -> list[Any]:
    scenes = list(tiff.series[:1] if tiff.is_lsm else tiff.series)  # an LSM's second series is its thumbnail
    if not scenes:
        raise cut_short()
    first = scenes[0]
    if len(scenes) > 1 and first.kind == "shaped" and all(s.axes == "YX" and s.shape == first.shape for s in scenes):
        # Planes that were appended one at a time are one stack.
        return [tifffile.TiffPageSeries([s.keyframe for s in scenes], (len(scenes), *first.shape), first.dtype, "ZYX")]
    return scenes


def _positions(series: Any) -> list[Selection]:
    """An LSM keeps its stage positions and the tiles of a mosaic as axes of one series."""
    lengths = {axis: length for axis, length in zip(series.axes, series.shape, strict=True) if axis in "PM"}
    return [dict(zip(lengths, index, strict=True)) for index in np.ndindex(*lengths.values())]


def _axes(series: Any) -> str:
    """Give a meaning to the axes that the file leaves unnamed."""
    axes, shape = re.sub("[IQ]", "?", series.axes), series.shape
    if "S" in axes and series.keyframe.photometric not in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR):
        axes = axes.replace("S", "?" if "C" in axes else "C")
    short = [position for position, length in enumerate(shape) if length <= 4]
    if axes == "??YX" and len(short) == 1:
        return "ZYX"[: short[0]] + "C" + "ZYX"[short[0] :]
    if axes.count("?") == 1:
        axes = axes.replace("?", next((axis for axis in "ZCT" if axis not in axes), "?"))
    if "?" in axes:
        raise InputError(f"the file does not name the axes of its {shape} array: save it as OME-TIFF or from ImageJ")
    return axes


def _load(series: Any, axes: str, place: Selection, selection: Selection) -> NDArray[Any]:
    """Reads only the pages that hold the selection."""
    index, shape = indices(axes, {**place, **selection}), series.shape
    if all(axis in KEPT_AXES for axis in axes) and series.kind:
        return np.asarray(series.asarray(maxworkers=1))
    if series.dataoffset is not None:
        dtype = series.dtype.newbyteorder(series.parent.byteorder)
        return np.array(np.memmap(series.parent.filehandle.path, dtype, "r", series.dataoffset, shape)[index])
    split = next(count for count in range(len(shape)) if math.prod(shape[:count]) == len(series))
    numbers = np.asarray(np.arange(len(series)).reshape(shape[:split])[index[:split]])
    planes = np.stack([series[int(n)].asarray().reshape(shape[split:])[index[split:]] for n in numbers.flat])
    return planes.reshape(numbers.shape + planes.shape[1:])


def _pixel_size_um(page: Any, unit_um: float | None) -> tuple[float | None, float | None]:
    x, y = (step_um(1 / per_unit, unit_um) if per_unit else None for per_unit in page.resolution)
    from_dpi = (unit_um or 0) > 1e3 and (x or 0) > _COARSEST_PIXEL_UM
    return (None, None) if from_dpi or "XResolution" not in page.tags else (y, x)


def _imagej_voxel_size_um(page: Any, header: dict[str, Any]) -> VoxelSize:
    # Some programs write a calibration in µm but no unit.
    unit = header.get("unit", "µm" if "spacing" in header and page.resolution[0] != 1 else "")
    z, y, x = (UNITS_UM.get(str(header.get(key, unit)).lower()) for key in ("zunit", "yunit", "unit"))
    return (step_um(header.get("spacing"), z), _pixel_size_um(page, y)[0], _pixel_size_um(page, x)[1])


def _with_lsm_metadata(recording: Recording, header: dict[str, Any]) -> Recording:
    z, y, x = (step_um(header[f"VoxelSize{axis}"], 1e6) for axis in "ZYX")
    names = header.get("ChannelColors", {}).get("ColorNames", ())
    return replace(recording, format="LSM", voxel_size_um=(z, y, x), channels=names, modality="confocal")


def _with_metadata(recording: Recording, tiff: Any, page: Any, scene: int) -> Recording:
    if tiff.is_lsm:
        return _with_lsm_metadata(recording, tiff.lsm_metadata)
    if tiff.is_ome:
        return with_ome_metadata(recording, ElementTree.fromstring(tiff.ome_metadata), scene)
    if tiff.is_imagej:
        return replace(recording, format="ImageJ TIFF", voxel_size_um=_imagej_voxel_size_um(page, tiff.imagej_metadata))
    return replace(
        recording, voxel_size_um=(None, *_pixel_size_um(page, _RESOLUTION_UNITS_UM.get(page.resolutionunit)))
    )


def _recording(tiff: Any, scene: int | str | None) -> Recording:
    scenes = _scenes(tiff)
    # Each file of a set, such as Micro-Manager's positions, describes the others' images too.
    own = [number for number, series in enumerate(scenes) if series.keyframe.parent is tiff] or range(len(scenes))
    places = [(number, place) for number in own for place in _positions(scenes[number])]
    names = [scenes[number].name or "" for number, _ in places]
    number, place = places[choose("scene", scene, len(places), names)]
    series = scenes[number]
    _check_whole(tiff, series)

    def with_axes(axes: str) -> Recording:
        sizes = dict(zip(axes, series.shape, strict=True))
        plain = Recording("TIFF", sizes, series.dtype, partial(_load, series, axes, place), scenes=names)
        return _with_metadata(plain, tiff, series.keyframe, number)

    axes = _axes(series)
    recording = with_axes(axes)
    # Writers that are not told the axes call a volume's planes channels, and give them no names.
    if axes == "CYX" and series.shape[0] > _MOST_CHANNELS and not any(recording.channels):
        return replace(with_axes("ZYX"), channels=())
    return recording


@contextmanager
def open_recording(path: Path, scene: int | str | None) -> Iterator[Recording]:
    token = _complaints.set([])
    try:
        with tifffile.TiffFile(path) as tiff:
            yield _recording(tiff, scene)
    finally:
        _complaints.reset(token)
