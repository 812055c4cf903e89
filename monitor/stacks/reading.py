"""Any stack file, or a folder of planes, as a `Stack`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError, MissingExtraError, NotFoundError
from pollenmon.monitor.stacks.kinds import open_file
from pollenmon.monitor.stacks.readers import planes
from pollenmon.monitor.stacks.recording import KEPT_AXES, Recording, choose
from pollenmon.stack import Stack, Vector

MAX_STACK_BYTES = 4 * 2**30
"""Of the voxels of one channel at one time. The file may be larger."""

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601
_COLOURS = ("red", "green", "blue")


@dataclass(frozen=True)
class ReadOptions:
    """Channels, scenes and time points go by name or by number from 0. The default is the first."""

    voxel_size_um: Vector | None = None
    """Replaces what the file says."""
    channel: int | str | None = None
    scene: int | str | None = None
    time: int | None = None


AS_RECORDED = ReadOptions()


@contextmanager
def open_stack(path: Path, options: ReadOptions = AS_RECORDED) -> Iterator[Recording]:
    """The header of a file that is whole and within the size limit. Whatever goes wrong names the file."""
    if not path.exists():
        raise NotFoundError(f"{path}: there is no such file")
    try:
        with (planes.open_recording if path.is_dir() else open_file)(path, options.scene) as recording:
            _check_size(recording)
            yield replace(recording, voxel_size_um=options.voxel_size_um or recording.voxel_size_um)
    except (MissingExtraError, MemoryError):
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except Exception as error:  # six libraries and their codecs each fail in their own way on a damaged file
        raise InputError(f"{path}: the file is damaged, truncated or not what its name says ({error})") from error


def _check_size(recording: Recording) -> None:
    size = math.prod(recording.shape) * recording.sizes.get("S", 1) * recording.dtype.itemsize
    if size > MAX_STACK_BYTES:
        raise InputError(f"the stack holds {size / 2**30:.1f} GiB, past the limit of {MAX_STACK_BYTES >> 30} GiB")
    if size == 0 or recording.dtype.kind not in "buif":
        raise InputError("the file holds no gray values")


def _in_order(voxels: NDArray[Any], recording: Recording) -> NDArray[Any]:
    """With the axes z, y, x and colour, whichever of them the file has and in whatever order."""
    axes = [axis for axis in recording.sizes if axis in KEPT_AXES]
    axes += [axis for axis in KEPT_AXES if axis not in axes]
    ordered = voxels.reshape(voxels.shape + (1,) * (len(axes) - voxels.ndim)).transpose(*map(axes.index, KEPT_AXES))
    return ordered.astype(np.uint8 if voxels.dtype == bool else voxels.dtype.newbyteorder("="), copy=False)


def luminance(rgb: NDArray[Any]) -> NDArray[Any]:
    gray = rgb[..., :3] @ _LUMA
    return np.asarray(gray if rgb.dtype.kind == "f" else gray.round(), rgb.dtype)


def _photograph(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    rgb = pixels[..., :3]
    return np.ascontiguousarray(rgb if rgb.dtype == np.uint8 else rgb * (255 / (rgb.max() or 1)), np.uint8)


def load_stack(recording: Recording, options: ReadOptions) -> Stack:
    in_colour = recording.sizes.get("S", 1) >= 3
    by_colour = in_colour and options.channel is not None and recording.sizes.get("C", 1) == 1
    channel = 0 if by_colour else choose("channel", options.channel, recording.sizes.get("C", 1), recording.channels)
    time = choose("time point", options.time, recording.sizes.get("T", 1))
    pixels = _in_order(recording.load({"C": channel, "T": time}), recording)
    if pixels.dtype.kind == "f" and not np.isfinite([pixels.min(), pixels.max()]).all():
        raise InputError("some voxels are not numbers (NaN or infinite)")
    if by_colour:
        voxels = pixels[..., choose("channel", options.channel, 3, _COLOURS)]
    else:
        voxels = luminance(pixels) if in_colour else pixels[..., 0]
    return Stack(
        np.ascontiguousarray(voxels),
        recording.voxel_size_um,
        recording.origin_um,
        recording.modality,
        recording.optics[channel] if channel < len(recording.optics) else None,
        recording.simulated,
        recording.saturation,
        _photograph(pixels[0]) if in_colour and not by_colour and len(pixels) == 1 else None,
        recording.notes,
    )


def _check_depth(recording: Recording, options: ReadOptions) -> None:
    if recording.shape[0] > 1:
        if None in recording.voxel_size_um:
            cure = "give it with --voxel-size Z,Y,X in µm, or for a sample as voxel_size_um in sample.toml"
            raise InputError(f"the stack has no voxel size: {cure}")
    # Planes are often saved as frames by mistake. The first alone would look like clean air.
    elif (frames := recording.sizes.get("T", 1)) > 1 and recording.voxel_size_um[0] and options.time is None:
        raise InputError(
            f"the file has a z step, but holds {frames} time points of one plane: "
            "if they are a stack's planes, save them as slices, and otherwise choose one with --time"
        )


def read_stack(path: Path, options: ReadOptions = AS_RECORDED, *, need_voxel_size: bool = True) -> Stack:
    """One channel of one scene at one time. A volume of unknown voxel size is refused, unless none is needed."""
    with open_stack(path, options) as recording:
        if need_voxel_size:
            _check_depth(recording, options)
        return load_stack(recording, options)
