"""Options of every command that reads stack files."""

import math
import re
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.errors import InputError

if TYPE_CHECKING:
    from pollenmon.monitor.stacks.reading import ReadOptions

_PANEL = "Reading stacks"

VoxelSize = Annotated[
    str | None,
    typer.Option("--voxel-size", metavar="Z,Y,X", help="In µm, in place of the file's.", rich_help_panel=_PANEL),
]
Channel = Annotated[
    str | None, typer.Option("--channel", help="By name, or number from 0 (the default).", rich_help_panel=_PANEL)
]
Scene = Annotated[
    str | None, typer.Option("--scene", help="By name, or number from 0 (the default).", rich_help_panel=_PANEL)
]
Time = Annotated[
    int | None, typer.Option("--time", help="The time point, from 0 (the default).", rich_help_panel=_PANEL)
]


def parse_voxel_size(text: str) -> tuple[float, float, float]:
    """Three lengths, or one for cubic voxels."""
    try:
        steps = [float(part) for part in re.split(r"[,;x×\s]+", text.strip())]
    except ValueError:
        steps = []
    if len(steps) not in (1, 3) or not all(0 < step < math.inf for step in steps):
        raise InputError(f"--voxel-size takes Z,Y,X in µm, each above zero, such as 1.5,0.5,0.5, and not {text!r}")
    z, y, x = steps * (3 // len(steps))
    return (z, y, x)


def read_options(voxel_size: str | None, channel: str | None, scene: str | None, time: int | None) -> "ReadOptions":
    from pollenmon.monitor.stacks.reading import ReadOptions

    return ReadOptions(None if voxel_size is None else parse_voxel_size(voxel_size), channel, scene, time)
