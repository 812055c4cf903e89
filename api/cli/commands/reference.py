"""`pollenmon reference add`."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.output import print_json, progress_bars
from pollenmon.errors import InputError

if TYPE_CHECKING:
    from pollenmon.monitor.analysis.field import Field

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Build a reference of labelled grains.")
app.add_typer(group, name="reference", rich_help_panel="Recognition")


@group.command()
def add(
    taxon: Annotated[str, typer.Option(help="What the slide holds, under any of its names.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="The slide's field stacks, or their folder. Without any, the station scans the slide."),
    ] = None,
    reference: Annotated[Path, typer.Option("--reference", "-o", help="The folder to add to.")] = Path("reference"),
    slide: Annotated[
        str | None, typer.Option(help="The slide's name. By default the stacks' folder, or the time of the scan.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=2000, help="Stop at this many grains.")] = 100,
    any_shape: Annotated[
        bool, typer.Option("--any-shape", help="For debris: keep objects of every size and outline.")
    ] = False,
    lobes: Annotated[
        bool, typer.Option("--lobes", help="For grains with air sacs, and tetrads: take a few touching objects as one.")
    ] = False,
    sheet: Annotated[
        Path | None, typer.Option(help="Where to save the contact sheet. By default beside the reference.")
    ] = None,
    show: Annotated[bool, typer.Option("--open", help="Open the contact sheet in a viewer.")] = False,
    modality: Annotated[
        Literal["confocal", "widefield"] | None, typer.Option(help="Where the files do not say.")
    ] = None,
    config: Config = DEFAULT_CONFIG,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """Cut the whole, single grains out of a slide of one taxon, file them, and draw a contact sheet."""
    from pollenmon.monitor.training.contact_sheet import write_contact_sheet
    from pollenmon.monitor.training.harvest import Harvest, class_folder, file_grains, file_stem, slide_fields

    folder, harvest = class_folder(reference, taxon), Harvest(count, any_shape, lobes)
    slide = slide or _default_slide(files)
    sheet = sheet or Path(f"{reference.resolve()}-sheets", f"{folder.name}-{file_stem(slide)}.png")
    with progress_bars() as progress:

        def keep(field: "Field") -> bool:
            more = harvest.add(field)
            progress("Cutting out grains", len(harvest.grains), count)
            return more

        if files:
            all(keep(field) for field in slide_fields(files, read_options(voxel_size, channel, scene, time), modality))
        else:
            from pollenmon.monitor.station.configuration.root import load_configuration
            from pollenmon.monitor.station.scanning.slide import scan_slide

            scan_slide(load_configuration(config), keep)

    grains, flaws = harvest.grains, Counter(harvest.flaws)
    left_out = ", ".join(f"{number} {flaw}" for flaw, number in flaws.items()) or "nothing"
    if not grains:
        raise InputError(f"no whole, single grain was found on the slide (left out: {left_out})")
    added = file_grains(grains, folder, slide)
    simulated = any(grain.crop.simulated for grain in grains)
    write_contact_sheet(sheet, f"{folder.name}, slide {slide}" + " (simulated)" * simulated, grains, harvest.rejects)
    if as_json:
        facts = {"taxon": folder.name, "slide": slide, "simulated": simulated, "sheet": sheet}
        print_json(facts | {"added": added, "already_there": len(grains) - len(added), "left_out": dict(flaws)})
    else:
        typer.echo(f"Added {len(added)}{' simulated' * simulated} grains of slide {slide} to {folder}.")
        typer.echo(f"Already there: {len(grains) - len(added)}. Left out: {left_out}.")
        if len(grains) == count:
            typer.echo(f"It stopped at {count} grains: raise --count for more.")
        typer.echo(f"Look through {sheet}, and delete the file of any grain that is wrong.")
    if show:
        typer.launch(str(sheet))


def _default_slide(files: list[Path] | None) -> str:
    if not files:
        return f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
    first = files[0].resolve()
    return (first if first.is_dir() else first.parent).name or "slide"
