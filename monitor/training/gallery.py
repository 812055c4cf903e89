"""Small pictures of a few examples of each class, which a model keeps."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from pollenmon.monitor.training.census import Entry
from pollenmon.stack import Stack

SIDE = 48
PER_CLASS = 20


def chosen_for_gallery(entries: Sequence[Entry]) -> list[int]:
    by_class = defaultdict(list)
    for index, entry in enumerate(entries):
        by_class[entry.example.label].append(index)
    return [index for own in by_class.values() for index in own[:: -(-len(own) // PER_CLASS)]]


def thumbnail(stack: Stack) -> NDArray[np.uint8]:
    projection = Image.fromarray(stack.voxels.max(axis=0).astype(np.float32))
    scale = SIDE / max(projection.size)
    small = np.asarray(projection.resize((round(projection.width * scale) or 1, round(projection.height * scale) or 1)))
    # 32 gray levels are enough at this size, and halve the file.
    levels = np.round((small - small.min()) / (np.ptp(small) or 1) * 31).astype(np.uint8) * 8
    return np.asarray(ImageOps.pad(Image.fromarray(levels), (SIDE, SIDE), color=int(levels[0, 0])))
