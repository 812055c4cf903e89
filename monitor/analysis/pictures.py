"""The picture by which a person checks what was found in a field."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from pollenmon.files import atomic_path
from pollenmon.monitor.recognition.segmentation.detect import Segmentation

WHITE, AMBER, BLUE = (235, 235, 235), (255, 176, 0), (86, 180, 233)


def write_outlines(path: Path, segmentation: Segmentation) -> None:
    """The field from above with each object outlined and numbered, in amber where the border cuts it."""
    scale = max(768 // max(segmentation.view.shape), 1)
    pixels = np.repeat(stretched(segmentation.view).repeat(scale, 0).repeat(scale, 1)[..., None], 3, axis=2)
    places = []
    for found in segmentation.objects:
        mask = found.silhouette.repeat(scale, 0).repeat(scale, 1)
        top, left = found.box[1].start * scale, found.box[2].start * scale
        box = pixels[top : top + mask.shape[0], left : left + mask.shape[1]]
        box[mask & ~ndimage.binary_erosion(mask, iterations=2)] = AMBER if found.touches_border else BLUE
        places.append((left + mask.shape[1] / 2, top + mask.shape[0] / 2))
    picture = Image.fromarray(pixels)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    for number, place in enumerate(places, start=1):
        draw.text(place, str(number), WHITE, font, anchor="mm", stroke_width=2, stroke_fill=0)
    save_png(picture, path)


def stretched(image: NDArray[Any]) -> NDArray[np.uint8]:
    black, white = np.percentile(image, [2, 99.9])
    return np.asarray(255 * np.clip((image - black) / ((white - black) or 1), 0, 1) ** 0.75, np.uint8)


def save_png(picture: Image.Image, path: Path) -> None:
    with atomic_path(path) as partial:
        picture.save(partial, "PNG")
