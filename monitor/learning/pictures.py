"""A particle's gray values as pictures for the eye."""

import base64
import io
import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pollenmon.stack import Stack

View = Literal["top", "planes", "xz", "yz"]


def sheet_columns(planes: int) -> int:
    return math.ceil(math.sqrt(planes))


def _sheet(voxels: NDArray[Any]) -> NDArray[Any]:
    """Every plane in one picture, row by row, so that a focus slider never waits for the network."""
    planes, height, width = voxels.shape
    columns = sheet_columns(planes)
    padded = np.pad(voxels, ((0, -planes % columns), (0, 0), (0, 0)), constant_values=voxels.min())
    return padded.reshape(-1, columns, height, width).swapaxes(1, 2).reshape(-1, columns * width)


def _cut(voxels: NDArray[Any], axis: int) -> NDArray[Any]:
    """Through the middle, three voxels thick against the noise."""
    middle = voxels.shape[axis] // 2
    return np.asarray(voxels.take([middle - 1, middle, middle + 1], axis, mode="clip").mean(axis))


def _stretched(values: NDArray[Any]) -> NDArray[np.uint8]:
    dark, bright = np.percentile(values[::2, ::2], [5, 99.9])
    return np.asarray(np.clip((values - dark) * (255 / (bright - dark or 1)), 0, 255).astype(np.uint8))


def jpeg(pixels: NDArray[np.uint8]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=92)
    return file.getvalue()


def data_url(content: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"


def picture(stack: Stack, view: View) -> bytes:
    """A JPEG with one pixel for each voxel. In the cuts from the side, the first row is the first plane."""
    if view in ("xz", "yz"):
        return jpeg(_stretched(_cut(stack.voxels, 1 if view == "xz" else 2)))
    return jpeg(_stretched(_sheet(stack.voxels) if view == "planes" else stack.voxels.max(axis=0)))
