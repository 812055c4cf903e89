"""A folder with one file for each plane, numbered as in `z007.tif` or `Series1_t2_z07_ch01.tif`."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.stacks.kinds import natural_order, open_file, stack_files
from pollenmon.monitor.stacks.recording import KEPT_AXES, Recording, Selection, choose

_LABELS = {"c": "C", "ch": "C", "channel": "C", "w": "C", "t": "T", "time": "T", "frame": "T"}


def _numbers_by_axis(files: list[Path]) -> dict[str, list[int]]:
    """For each axis, every file's number along it. The numbers that differ between the names are the axes."""
    names = [natural_order(path) for path in files]
    if odd := [path.name for path, name in zip(files, names, strict=True) if name[::2] != names[0][::2]]:
        raise InputError(f"the planes' names must differ only in their numbers, unlike {files[0].name} and {odd[0]}")
    columns = list(zip(*names, strict=True))
    varying = [place for place in range(1, len(columns), 2) if len(set(columns[place])) > 1]
    labels = [re.split("[^a-z]", str(columns[place - 1][0]).rstrip("_- ="))[-1] for place in varying]
    axes = [_LABELS.get(label, "Z") for label in labels]
    if axes == ["T"]:
        axes = ["Z"]
    if len(set(axes)) < len(axes):
        raise InputError("several numbers vary in the planes' names: mark them with z, c and t, as in z07_c1.tif")
    return {"Z": [0] * len(files)} | {a: list(map(int, columns[p])) for a, p in zip(axes, varying, strict=True)}


def _file_grid(folder: Path) -> NDArray[Any]:
    """The files as an array with the axes T, C, Z."""
    files = stack_files(folder)
    if not files:
        raise InputError("the folder holds no planes")
    numbers = _numbers_by_axis(files)
    along = [numbers.get(axis, [0] * len(files)) for axis in "TCZ"]
    steps = [sorted(set(column)) for column in along]
    by_place = dict(zip(zip(*along, strict=True), files, strict=True))
    places = len(steps[0]) * len(steps[1]) * len(steps[2])
    if not len(files) == len(by_place) == places or len(set(np.diff(steps[2]))) > 1:
        raise InputError("a plane is missing or stands twice: the numbers in the names are not evenly spaced")
    return np.array([by_place[place] for place in itertools.product(*steps)]).reshape([len(step) for step in steps])


@contextmanager
def open_recording(folder: Path, scene: int | str | None) -> Iterator[Recording]:
    choose("scene", scene, 1)
    grid = _file_grid(folder)
    with open_file(grid.flat[0]) as first:
        if first.shape[0] > 1:
            raise InputError(f"a folder is read as one stack's planes, but {grid.flat[0].name} is a whole stack")

    def plane(path: Path, selection: Selection) -> NDArray[Any]:
        try:
            with open_file(path) as recording:
                if (recording.sizes, recording.dtype) != (first.sizes, first.dtype):
                    raise InputError(f"it differs in size or bit depth from {grid.flat[0].name}")
                return recording.load(selection).reshape([n for axis, n in inner.items() if axis in KEPT_AXES])
        except (ValueError, OSError) as error:
            raise InputError(f"{path.name}: {error}") from error

    def load(selection: Selection) -> NDArray[Any]:
        place = tuple(selection[axis] if axis in outer else 0 for axis in "TC")
        within = {axis: 0 if axis in outer else index for axis, index in selection.items()}
        return np.stack([plane(path, within) for path in grid[place]])

    outer = {axis: length for axis, length in zip("TCZ", grid.shape, strict=True) if length > 1 or axis == "Z"}
    inner = {axis: length for axis, length in first.sizes.items() if axis not in outer}
    yield replace(first, format=f"folder of {first.format} planes", sizes=outer | inner, load=load, scenes=("",))
