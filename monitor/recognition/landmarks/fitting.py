"""The least-squares fit of a filter's weights to labelled landmarks."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.landmarks.convolution import Axes, Floats
from pollenmon.monitor.recognition.landmarks.gray import Gray
from pollenmon.monitor.recognition.landmarks.tensors import product_ranks
from pollenmon.monitor.recognition.landmarks.tiles import Design, boxes, tiles
from pollenmon.progress import Progress

Matrix = NDArray[np.float64]

_STRIDE = 2
"""The response is so smooth that every other voxel gives its sum of squares."""
_COLUMN_BYTES = 220e6
_CHANNELS = 4
_STENCIL = np.concatenate([np.zeros((1, 3)), np.eye(3) / 2, -np.eye(3) / 2])
"""Where the response is read around a landmark, for its height and its slope."""


def _selections(design: Design) -> Iterator[tuple[int, NDArray[np.int64], Matrix]]:
    """Weights that each pass a few products on their own, those of like rank together."""
    ranks = np.array(product_ranks(design.order))[:, 2]
    for frequency in range(len(design.features)):
        for products in np.array_split(np.argsort(ranks, kind="stable"), -(-len(ranks) // _CHANNELS)):
            weights = np.zeros((len(design.features), len(ranks), len(products)))
            weights[frequency, products, np.arange(len(products))] = 1
            yield frequency, products, weights


def _shape(design: Design) -> tuple[int, int, int]:
    return len(design.features), len(product_ranks(design.order)), len(design.voting)


def _columns(design: Design, gray: Gray, target: Axes, landmarks: Matrix) -> tuple[Floats, Matrix]:
    """The response that each weight alone gives on the target grid, and on the stencil around each landmark."""
    columns = np.zeros((*_shape(design), *map(len, target)), np.float32)
    points = (_STENCIL[:, None] + landmarks).reshape(-1, 3)
    samples = np.zeros((*_shape(design), len(points)))
    for tile in tiles(design, gray, target):
        sample = tile.voting.sampler(points)
        for frequency, products, weights in _selections(design):
            for product, votes in zip(products, tile.spectra(weights), strict=True):
                for number, k in enumerate(design.voting):
                    spectrum = votes * tile.voting.kernel(k)
                    columns[frequency, product, number][tile.reached] += tile.voting.synthesise(spectrum)
                    samples[frequency, product, number] += sample(spectrum)
    size = int(np.prod(_shape(design)))
    return columns.reshape(size, -1), samples.reshape(size, len(_STENCIL), len(landmarks))


def normal_equations(
    design: Design, examples: Sequence[tuple[Gray, Matrix]], centring: float, progress: Progress
) -> tuple[Matrix, Matrix]:
    """For a label image that is one at each landmark, given in working voxels, and zero elsewhere.

    That alone rewards a high response at a landmark, though its top may lie a voxel away, towards whatever casts the
    most votes. So the squared slope at each landmark is a cost too, with the weight `centring`.
    """
    size = int(np.prod(_shape(design)))
    side = max(int(np.cbrt(_COLUMN_BYTES / 4 / size)), 32)
    gram, sums = np.zeros((size, size)), np.zeros(size)
    parts = [
        (gray, landmarks, _STRIDE * low, _STRIDE * high)
        for gray, landmarks in examples
        for low, high in boxes(np.zeros(3, np.int64), -(-gray.extent // _STRIDE), side)
    ]
    for done, (gray, landmarks, low, high) in enumerate(parts):
        progress("fitting", done, len(parts))
        owners = np.clip(landmarks, 0, gray.extent - 1)
        own = landmarks[np.all((low <= owners) & (owners < high), axis=1)]
        columns, around = _columns(design, gray, [np.arange(a, b, _STRIDE) for a, b in np.c_[low, high]], own)
        sums += around[:, 0].sum(axis=1)
        slopes = (around[:, 1:4] - around[:, 4:]).reshape(size, -1)
        gram += centring * (slopes @ slopes.T)
        for start in range(0, columns.shape[1], 4096):
            chunk = columns[:, start : start + 4096].astype(np.float64)
            gram += _STRIDE**3 * (chunk @ chunk.T)
        del columns
    progress("fitting", len(parts), len(parts))
    return gram, sums


def solve(design: Design, gram: Matrix, sums: Matrix, ridge: float) -> Matrix:
    """The columns differ by many orders of magnitude, so each is scaled to unit length before the ridge."""
    norms = np.sqrt(np.diag(gram))
    if not norms.all():
        raise InputError("the stack is blank, so there is nothing to learn from")
    scaled = gram / np.outer(norms, norms) + ridge * np.eye(len(gram))
    return np.asarray(linalg.solve(scaled, sums / norms, assume_a="pos") / norms).reshape(_shape(design))
