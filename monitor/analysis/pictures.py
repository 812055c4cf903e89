"""Pictures by which a person checks what was found: a contact sheet, and a field with its outlines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

from pollenmon.files import atomic_path
from pollenmon.monitor.analysis.harvest import Specimen
from pollenmon.monitor.recognition.segmentation.detect import Segmentation
from pollenmon.stack import Stack

_TILE, _CAPTION, _HEADING, _COLUMNS = 96, 22, 36, 5
_CELL = 2 * _TILE + 12
_WHITE, _AMBER, _BLUE = (235, 235, 235), (255, 176, 0), (86, 180, 233)


def write_contact_sheet(path: Path, title: str, grains: Sequence[Specimen], rejects: Sequence[Specimen]) -> None:
    """Each object from above and from the side, all to one scale, over the end of its file's name or its flaw."""
    span_um = max(max(np.multiply(one.crop.voxels.shape, one.crop.spacing_um)) for one in grains or rejects)
    blocks = [(f"{title}. Each picture is {span_um:.0f} micrometres wide.", grains, _WHITE)]
    blocks += [("Left out", rejects, _AMBER)] if rejects else []
    heights = [_HEADING + -(-len(block) // _COLUMNS) * (_TILE + _CAPTION) for _, block, _ in blocks]
    sheet = Image.new("RGB", (_COLUMNS * _CELL + 12, sum(heights) + 6), (28, 28, 28))
    draw = ImageDraw.Draw(sheet)
    for start, (heading, block, colour) in zip(np.cumsum([0, *heights]).tolist(), blocks, strict=False):
        draw.text((12, start + 9), heading, colour, ImageFont.load_default(16))
        for index, one in enumerate(block):
            left, top = 12 + index % _COLUMNS * _CELL, start + _HEADING + index // _COLUMNS * (_TILE + _CAPTION)
            for axis in (0, 1):
                sheet.paste(_view(one.crop, axis, _TILE / span_um), (left + axis * _TILE, top))
            draw.text((left, top + _TILE + 2), one.flaw or one.name, colour, ImageFont.load_default(13))
    _save(sheet, path)


def write_outlines(path: Path, segmentation: Segmentation) -> None:
    """The field from above with each object outlined and numbered, in amber where the border cuts it."""
    scale = max(768 // max(segmentation.view.shape), 1)
    pixels = np.repeat(_gray(segmentation.view).repeat(scale, 0).repeat(scale, 1)[..., None], 3, axis=2)
    places = []
    for found in segmentation.objects:
        mask = found.silhouette.repeat(scale, 0).repeat(scale, 1)
        top, left = found.box[1].start * scale, found.box[2].start * scale
        box = pixels[top : top + mask.shape[0], left : left + mask.shape[1]]
        box[mask & ~ndimage.binary_erosion(mask, iterations=2)] = _AMBER if found.touches_border else _BLUE
        places.append((left + mask.shape[1] / 2, top + mask.shape[0] / 2))
    picture = Image.fromarray(pixels)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    for number, place in enumerate(places, start=1):
        draw.text(place, str(number), _WHITE, font, anchor="mm", stroke_width=2, stroke_fill=0)
    _save(picture, path)


def _view(crop: Stack, axis: int, pixels_per_um: float) -> Image.Image:
    height, width = np.delete(np.multiply(crop.voxels.shape, crop.spacing_um), axis) * pixels_per_um
    view = Image.fromarray(_gray(crop.voxels.max(axis=axis))).resize((round(width) or 1, round(height) or 1))
    tile = Image.new("L", (_TILE, _TILE))
    tile.paste(view, ((_TILE - view.width) // 2, (_TILE - view.height) // 2))
    return ImageOps.flip(tile) if axis else tile


def _gray(image: NDArray[Any]) -> NDArray[np.uint8]:
    black, white = np.percentile(image, [2, 99.9])
    return np.asarray(255 * np.clip((image - black) / ((white - black) or 1), 0, 1) ** 0.75, np.uint8)


def _save(picture: Image.Image, path: Path) -> None:
    with atomic_path(path) as partial:
        picture.save(partial, "PNG")
