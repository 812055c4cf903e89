"""The picture by which a person checks what went into a reference."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from pollenmon.monitor.analysis.pictures import AMBER, WHITE, save_png, stretched
from pollenmon.monitor.training.harvest import Specimen
from pollenmon.stack import Stack

_TILE, _CAPTION, _HEADING, _COLUMNS = 96, 22, 36, 5
_CELL = 2 * _TILE + 12


def write_contact_sheet(path: Path, title: str, grains: Sequence[Specimen], rejects: Sequence[Specimen]) -> None:
    """Each object from above and from the side, all to one scale, over the end of its file's name or its flaw."""
    span_um = max(max(np.multiply(one.crop.voxels.shape, one.crop.spacing_um)) for one in grains or rejects)
    blocks = [(f"{title}. Each picture is {span_um:.0f} micrometres wide.", grains, WHITE)]
    blocks += [("Left out", rejects, AMBER)] if rejects else []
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
    save_png(sheet, path)


def _view(crop: Stack, axis: int, pixels_per_um: float) -> Image.Image:
    height, width = np.delete(np.multiply(crop.voxels.shape, crop.spacing_um), axis) * pixels_per_um
    view = Image.fromarray(stretched(crop.voxels.max(axis=axis))).resize((round(width) or 1, round(height) or 1))
    tile = Image.new("L", (_TILE, _TILE))
    tile.paste(view, ((_TILE - view.width) // 2, (_TILE - view.height) // 2))
    return ImageOps.flip(tile) if axis else tile
