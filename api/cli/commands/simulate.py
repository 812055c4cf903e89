"""`pollenmon simulate`: the mock's stacks as files."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.output import print_json, print_table, progress_bars, remark
from pollenmon.errors import InputError

if TYPE_CHECKING:
    from pollenmon.stack import Stack

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Write simulated stacks, to try everything with no microscope.")
app.add_typer(group, name="simulate", rich_help_panel="Simulation")


def _within(low: float, high: float, text: str) -> object:
    def check(value: float) -> float:
        if not low <= value <= high:  # Unlike min= and max=, this also refuses nan.
            raise typer.BadParameter(f"{value:g} is not between {low:g} and {high:g}")
        return value

    return typer.Option(callback=check, help=text)


Folder = Annotated[Path, typer.Argument(help="Where to write.", file_okay=False)]
Seed = Annotated[int, typer.Option(help="The same seed gives the same files.")]
Modality = Annotated[Literal["confocal", "widefield"], typer.Option(help="The kind of microscope.")]
VoxelSize = Annotated[str, typer.Option(metavar="Z,Y,X", help="In µm.")]
Variation = Annotated[float, _within(0, 3, "Multiplies the differences between grains of a taxon.")]
Brightness = Annotated[float, _within(0.001, 2, "Multiplies the light. At 0.15 stacks are dim and noisy.")]
Damaged = Annotated[float, _within(0, 1, "The share of grains that are folded or broken.")]


@group.command()
def reference(
    folder: Folder,
    taxa: Annotated[str, typer.Option(help="Names with commas between, or 'paper' (26) or 'all' (29).")] = "paper",
    per_taxon: Annotated[int, typer.Option(min=1, max=100_000, help="Grains of each taxon.")] = 15,
    debris: Annotated[int, typer.Option(min=0, max=100_000, help="Examples in a class that is not pollen.")] = 0,
    pores: Annotated[bool, typer.Option("--pores", help="Write each grain's pores beside it, as POINTS.")] = False,
    modality: Modality = "confocal",
    voxel_size: VoxelSize = "0.4,0.4,0.4",
    variation: Variation = 1.0,
    brightness: Brightness = 1.0,
    damaged: Damaged = 0.08,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write a reference: a folder for each taxon, with one grain in each file."""
    from pollenmon.api.cli.options.stacks import parse_voxel_size
    from pollenmon.api.cli.simulated_reference import DEBRIS_CLASS, SimulatedReference
    from pollenmon.drivers.mock.specimen.chance import Variety
    from pollenmon.drivers.mock.specimen.morphology import PAPER_TAXA, TAXA, simulated_taxon
    from pollenmon.drivers.mock.specimen.render import Imaging

    chosen = {"paper": PAPER_TAXA, "all": TAXA}.get(taxa.lower()) or map(simulated_taxon, taxa.strip(", ").split(","))
    counts = dict.fromkeys(chosen, per_taxon) | ({DEBRIS_CLASS: debris} if debris else {})
    imaging = Imaging(modality, parse_voxel_size(voxel_size), brightness)
    with progress_bars() as progress:
        SimulatedReference(folder, seed, imaging, Variety(variation, damaged), pores).write(counts, progress)
    if json:
        print_json({"folder": folder, "simulated": True, "classes": counts})
    else:
        print_table(["Class", "Stacks"], counts.items(), f"Simulated reference in {folder}")


def _concentrations(pairs: list[str]) -> dict[str, float]:
    from pollenmon.drivers.mock.specimen.morphology import simulated_taxon

    grains_m3 = {}
    for pair in ",".join(pairs).split(","):
        name, _, number = (part.strip() for part in pair.partition("="))
        if not re.fullmatch(r"\d{1,6}(\.\d*)?", number):
            raise InputError(f"--taxon takes a name and grains/m³ under a million, such as betula=500, not {pair!r}")
        grains_m3[simulated_taxon(name)] = float(number)
    return grains_m3


@group.command()
def sample(
    folder: Folder,
    taxon: Annotated[
        list[str] | None, typer.Option(metavar="NAME=N", help="Grains/m³; may be repeated. By default, the season's.")
    ] = None,
    debris: Annotated[float, _within(0, 1e6, "Fluorescent particles that are not pollen, in a m³.")] = 1000,
    start: Annotated[datetime, typer.Option(help="In UTC.")] = datetime(2026, 4, 15, 12),  # noqa: DTZ001
    minutes: Annotated[int, typer.Option(min=1, max=10_080, help="Of sampling at 10 L/min.")] = 60,
    deposit_area: Annotated[float, _within(0.01, 400, "In mm².")] = 4,
    fields: Annotated[int, typer.Option(min=1, help="Stacks to write.")] = 12,
    field_pixels: Annotated[int, typer.Option(min=64, max=4096, help="The side of each.")] = 512,
    modality: Modality = "confocal",
    voxel_size: VoxelSize = "0.8,0.4,0.4",
    variation: Variation = 1.0,
    brightness: Brightness = 1.0,
    damaged: Damaged = 0.08,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Write a sample folder, as `count` and the watched folder read it, and print what was in its air."""
    from pollenmon.api.cli.options.stacks import parse_voxel_size
    from pollenmon.drivers.limits import SlideLayout
    from pollenmon.drivers.mock.sample import SimulatedSample
    from pollenmon.drivers.mock.settings import AirSettings, MockMicroscopeSettings
    from pollenmon.drivers.mock.specimen.render import Imaging
    from pollenmon.drivers.trap import Deposit
    from pollenmon.monitor.stacks.sample_folder import SampleFacts, write_sample_folder

    z_step_um, pixel_size_um, _ = Imaging(modality, parse_voxel_size(voxel_size)).voxel_size_um
    settings = MockMicroscopeSettings(
        seed=seed,
        modality=modality,
        frame_pixels=field_pixels,
        pixel_size_um=pixel_size_um,
        z_step_um=z_step_um,
        brightness=brightness,
        variation=variation,
        damaged_share=damaged,
        air=AirSettings(grains_m3=_concentrations(taxon) if taxon else None, debris_m3=debris),
        layout=SlideLayout(deposit_size_um=(1000 * deposit_area**0.5,) * 2),
    )
    start = start.replace(tzinfo=UTC)
    end, air_volume_m3 = start + timedelta(minutes=minutes), minutes / 100
    simulated = SimulatedSample(settings, Deposit(start, end, air_volume_m3), fields)
    facts = SampleFacts(
        start=start, end=end, air_volume_m3=air_volume_m3, deposit_area_mm2=deposit_area, simulated=True
    )
    write_sample_folder(folder, facts, _with_progress(simulated.fields(), fields))
    air = {name: mean for name, mean in simulated.microscope.slide.grains_m3(start, end).items() if mean}
    if json:
        print_json({"folder": folder, "simulated": True, "fields": fields, "grains_m3": air})
    else:
        rows = [(name, f"{air[name]:.1f}") for name in sorted(air, key=air.__getitem__, reverse=True)]
        print_table(["Taxon", "True grains/m³"], rows, f"Simulated sample in {folder}")


def _with_progress(stacks: "Iterator[Stack]", total: int) -> "Iterator[Stack]":
    with progress_bars() as progress:
        for done, stack in enumerate(stacks):
            progress("Rendering", done, total)
            yield stack
        progress("Rendering", total, total)


@group.command()
def air(
    table: Annotated[Path, typer.Argument(help="Concentrations, laid out as for `import`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to name as microscope.air.replay.")],
    timezone: Annotated[str | None, typer.Option(help="Of times without an offset, such as Europe/Zurich.")] = None,
    stamp: Annotated[Literal["start", "end"] | None, typer.Option(help="Which end of its interval a time is.")] = None,
    dates: Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="How to read 01/02/2024.")] = None,
    decimal: Annotated[Literal["point", "comma"] | None, typer.Option(help="How to read 1.234 or 1,234.")] = None,
    encoding: Annotated[str, typer.Option(help="Such as cp1252 or utf-16.")] = "utf-8-sig",
    site: Annotated[str | None, typer.Option(help="Of a file with several stations, the one to take.")] = None,
    json: Json = False,
) -> None:
    """Turn a table of measured concentrations into air for the mock to replay."""
    from pollenmon.api.cli.simulated_air import read_replay
    from pollenmon.monitor.exchange.imports.options import ImportOptions

    if output.exists() and table.exists() and output.samefile(table):
        raise InputError(f"{output} is the table itself: name another file with -o")
    options = ImportOptions(timezone=timezone, stamp=stamp, dates=dates, decimal=decimal, encoding=encoding, site=site)
    replay, left_out = read_replay(table, options)
    replay.save(output)
    first, last = (datetime.fromtimestamp(int(s), UTC) for s in (replay.starts_s.min(), replay.ends_s.max()))
    if json:
        print_json({"file": output, "start": first, "end": last, "taxa": list(replay.values), "left_out": left_out})
    else:
        print_table(["From", "To", "Taxa"], [(first.isoformat(), last.isoformat(), ", ".join(replay.values))])
    if left_out:
        remark(f"Left out, as no taxon that the simulator can draw: {', '.join(left_out)}.")
