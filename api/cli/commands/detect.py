"""`pollenmon detect`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.output import print_json, print_table, remark

app = typer.Typer()


@app.command("detect", rich_help_panel="Recognition")
def detect_command(
    file: Annotated[Path, typer.Argument(help="A stack or a picture of a field of view, bright on dark.")],
    picture: Annotated[Path | None, typer.Option(help="Save the field with its outlines as this PNG.")] = None,
    modality: Annotated[
        Literal["confocal", "widefield"] | None, typer.Option(help="Where the file does not say.")
    ] = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """List the objects in a field of view, with positions from its first voxel. Needs no model."""
    from pollenmon.monitor.recognition.segmentation.detect import detect
    from pollenmon.monitor.stacks.reading import read_stack

    stack = read_stack(file, read_options(voxel_size, channel, scene, time))
    if not (scaled := None not in stack.voxel_size_um[1:]):
        remark(f"{file} has no pixel size, so lengths are in pixels: give --voxel-size for µm")
        stack = replace(stack, voxel_size_um=(1.0, 1.0, 1.0))
    segmentation = detect(replace(stack, origin_um=None, modality=modality or stack.modality))
    if picture:
        from pollenmon.monitor.analysis.pictures import write_outlines

        write_outlines(picture, segmentation)
    unit = "µm" if scaled else "pixels"
    if as_json:
        shown = ("centre_um", "diameter_um", "length_um", "width_um", "touches_border", "touches_another")
        about = {"unit": unit, "simulated": stack.simulated}
        print_json([{name: getattr(found, name) for name in shown} | about for found in segmentation.objects])
        return
    rows = (
        [number, *(f"{size:.1f}" for size in (*one.centre_um, one.diameter_um)), "yes" if one.touches_border else "no"]
        for number, one in enumerate(segmentation.objects, start=1)
    )
    title = f"Objects in {file.name}: {len(segmentation.objects)}, in {unit}" + " (simulated)" * stack.simulated
    print_table(["", "z", "y", "x", "Diameter", "At the border"], rows, title)
