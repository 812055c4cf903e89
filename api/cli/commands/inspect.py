"""`pollenmon inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.output import print_json, print_table

app = typer.Typer()


def _for_people(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_for_people(entry)}" for key, entry in value.items())
    if isinstance(value, tuple | list):
        return ", ".join(map(_for_people, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "unknown" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


@app.command(rich_help_panel="Recognition")
def inspect(
    file: Annotated[Path, typer.Argument(help="A stack file, or a folder of planes.")],
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    json: Json = False,
) -> None:
    """Show what is in a stack file. Sizes and positions are in the order z, y, x."""
    from pollenmon.monitor.stacks.description import describe_stack

    description = describe_stack(file, read_options(voxel_size, channel, scene, time))
    if json:
        print_json(description)
    else:
        rows = [(name, _for_people(value) or None) for name, value in description.items()]
        print_table(["Property", "Value"], rows)
