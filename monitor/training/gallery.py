"""Small pictures of a few examples of each class, which a model keeps."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from pollenmon.monitor.recognition.model import Gallery
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.training.census import Entry
from pollenmon.monitor.training.loading import map_examples, stack_of
from pollenmon.monitor.training.reference import Example
from pollenmon.work import Workers

SIDE = 48
PER_CLASS = 20


def chosen_for_gallery(entries: Sequence[Entry]) -> list[int]:
    by_class = defaultdict(list)
    for index, entry in enumerate(entries):
        by_class[entry.example.label].append(index)
    return [index for own in by_class.values() for index in own[:: -(-len(own) // PER_CLASS)]]


def _thumbnail(reading: ReadOptions, example: Example) -> NDArray[np.uint8]:
    projection = Image.fromarray(stack_of(example, reading).voxels.max(axis=0).astype(np.float32))
    scale = SIDE / max(projection.size)
    small = np.asarray(projection.resize((round(projection.width * scale) or 1, round(projection.height * scale) or 1)))
    # 32 gray levels are enough at this size, and halve the file.
    levels = np.round((small - small.min()) / (np.ptp(small) or 1) * 31).astype(np.uint8) * 8
    return np.asarray(ImageOps.pad(Image.fromarray(levels), (SIDE, SIDE), color=int(levels[0, 0])))


def build_gallery(examples: Sequence[Example], reading: ReadOptions, workers: Workers) -> Gallery:
    thumbnails = map_examples(workers, "Drawing the gallery", partial(_thumbnail, reading), examples, reading)
    return Gallery(tuple(one.label for one in examples), tuple(one.title for one in examples), np.stack([*thumbnails]))
