"""Marked landmarks: a table of z, y and x, as typed or as napari and Fiji save it, or a stack of marks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.exchange.tables import Table, column_key, read_table
from pollenmon.monitor.recognition.landmarks.scoring import stack_points
from pollenmon.monitor.stacks.kinds import is_stack_file
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.stack import Stack

Points = NDArray[np.float64]
Unit = Literal["voxel", "um"]

MAX_POINTS = 1_000_000
_SLICE = ("z_pos", "slice")


def _is_bare_row(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return len(filled) == 3 and all(re.fullmatch(r"[-+]?\d+([.,]\d*)?(e[-+]?\d+)?", cell, re.I) for cell in filled)


def _is_header(cells: Sequence[str]) -> bool:
    keys = set(map(column_key, cells))
    return bool({"x", "y"} <= keys and keys & {"z", *_SLICE}) or "axis_2" in keys or _is_bare_row(cells)


def _numbers(table: Table, places: Sequence[int | None]) -> Points:
    columns = [place for place in places if place is not None]
    # No coordinate is written with a thousands mark.
    has_comma = any("," in cell for place in columns for cell in table.columns[place])
    numbers = table.numbers(columns, "," if has_comma else ".")
    for row, column in np.argwhere(np.isnan(numbers))[:1]:
        raise InputError(f"line {table.lines[row]} has no value for {table.header[columns[column]]}")
    return numbers


def _bare(table: Table) -> Points:
    """What was taken for the header is the first point."""
    places = [place for place, cell in enumerate(table.header) if cell]
    columns = [[table.header[place], *table.columns[place]] for place in places]
    named = replace(table, header=["z", "y", "x"], columns=columns, lines=[len(table.above) + 1, *table.lines])
    return _numbers(named, range(3))


def _napari(table: Table) -> Points:
    points = _numbers(table, [table.find(f"axis_{axis}") for axis in range(6)])
    if len(np.unique(points[:, :-3], axis=0)) > 1:
        raise InputError("the points lie in several time points or channels: save those of one stack")
    return points[:, -3:]


def _is_whole(values: Points) -> bool:
    return bool(np.allclose(values, np.round(values), atol=0.01))


def _fiji_unit(lateral: Points, stack: Stack) -> Unit:
    """Fiji measures in µm where it knows the pixel size and in pixels where not, and its table does not say which."""
    pixels = lateral / stack.spacing_um[1:]
    if np.any(pixels > stack.voxels.shape[1:]) or np.allclose(pixels, lateral, atol=0.5):
        return "voxel"
    if np.any(lateral > stack.voxels.shape[1:]):
        return "um"
    if _is_whole(2 * lateral) == _is_whole(2 * pixels):
        raise InputError("X and Y may be in pixels or in µm: say which with --points-unit voxel or um")
    return "voxel" if _is_whole(2 * lateral) else "um"


def _fiji(table: Table, stack: Stack, unit: Unit | None) -> Points:
    """Slices count from 1, and positions between pixels are measured from the pixel's corner."""
    points = _numbers(table, [table.find(*_SLICE), table.find("y"), table.find("x")])
    lateral = points[:, 1:]
    if (unit or _fiji_unit(lateral, stack)) == "um":
        lateral = lateral / stack.spacing_um[1:]
    return np.column_stack([points[:, 0] - 1, lateral if _is_whole(lateral) else lateral - 0.5])


def _from_table(table: Table, stack: Stack, unit: Unit | None) -> Points:
    if table.find(*_SLICE) is not None and table.find("z_pos", "z") == table.find("z_pos"):
        return _fiji(table, stack, unit)
    if table.find("axis_2") is not None:
        points = _napari(table)
    elif (depth := table.find("z")) is not None:
        points = _numbers(table, [depth, table.find("y"), table.find("x")])
        unit = unit or ("um" if re.search(r"[(\[]\s*(.m|microns?)\b", table.header[depth], re.I) else "voxel")
    else:
        points = _bare(table)
    return points / stack.spacing_um if unit == "um" else points


def _from_marks(marks: Stack, stack: Stack) -> Points:
    from skimage import measure

    if marks.voxels.shape != stack.voxels.shape:
        raise InputError(f"its shape is {marks.voxels.shape}, but the stack's is {stack.voxels.shape}")
    marked = marks.voxels > 0
    if marked.mean() > 0.5:
        raise InputError("most of its voxels are above zero, so it is not a stack of marks")
    return np.array([mark.centroid for mark in measure.regionprops(measure.label(marked))]).reshape(-1, 3)


def read_points(path: Path, stack: Stack, unit: Unit | None = None) -> Points:
    """Rows of z, y, x in the stack's voxels. `unit` is the table's, where the table does not show it."""
    source = (
        read_stack(path, need_voxel_size=False)
        if is_stack_file(path)
        else read_table(path, _is_header, wanted="the columns z, y and x", allow_empty=True)
    )
    try:
        points = _from_marks(source, stack) if isinstance(source, Stack) else _from_table(source, stack, unit)
        if len(points) > MAX_POINTS:
            raise InputError(f"there are more than {MAX_POINTS:,} points")
        return stack_points(points, stack.voxels.shape)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
