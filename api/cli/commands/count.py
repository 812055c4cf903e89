"""`pollenmon count`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.options.training import WorkerCount, pool_for, remark_skipped
from pollenmon.api.cli.output import interval_text, print_json, print_table, progress_bars, remark

if TYPE_CHECKING:
    from pollenmon.monitor.analysis.sample import SampleCount

app = typer.Typer()
_MEANINGS = {
    "low_volume": "Too little air was analysed, so no concentration is given.",
    "mostly_unknown": "Most pollen-like particles are unknown to the model, so no concentration is given.",
    "unreadable": "The deposit is too crowded to recognise any grain, so no concentration is given.",
    "overloaded": "The deposit is overloaded: the concentrations are lower bounds.",
}


@app.command("count", rich_help_panel="Recognition")
def count_command(
    sample: Annotated[Path, typer.Argument(help="A folder with a stack file for each field, and sample.toml.")],
    model: Annotated[Path, typer.Option(help="A file from `pollenmon train`.")],
    calendar: Annotated[
        str | None, typer.Option(help="Weigh doubtful grains by the season: luxembourg, or a calendar file.")
    ] = None,
    min_volume: Annotated[float, typer.Option(min=0, help="Give no concentration from fewer m³ than this.")] = 0.0,
    workers: WorkerCount = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """Count the grains of a sample folder and give their concentrations. Needs no database."""
    from pollenmon.monitor.analysis.sample import count_sample
    from pollenmon.monitor.analysis.tally import TallyRules
    from pollenmon.monitor.stacks.sample_folder import read_sample_folder
    from pollenmon.monitor.store.files.models import load_model
    from pollenmon.work import Workers

    reading, trained, folder = (
        read_options(voxel_size, channel, scene, time),
        load_model(model),
        read_sample_folder(sample),
    )
    prior = None
    if calendar:
        from pollenmon.monitor.exchange.calendars import load_calendar

        prior = load_calendar(calendar).weights(folder.facts.start.date())
    with pool_for(len(folder.field_paths), workers, worthwhile=16) as pool, progress_bars() as progress:
        counted = count_sample(folder, trained, reading, Workers(pool, progress), prior, TallyRules(min_volume))
    remark_skipped(f"{path}: it is not a field" for path in folder.skipped)
    for failure in counted.failed_fields:
        remark(f"Left out of the analysed area: {failure}")
    if as_json:
        print_json({"start": folder.facts.start, "end": folder.facts.end, "model": trained.id, **_summary(counted)})
    else:
        _print(counted, trained.id)


def _summary(counted: "SampleCount") -> dict[str, object]:
    tally = counted.tally
    return {
        "simulated": counted.simulated,
        "fields": counted.fields,
        "failed_fields": counted.failed_fields,
        "analysed_area_mm2": tally.analysed_area_mm2,
        "analysed_volume_m3": tally.analysed_volume_m3,
        "flags": sorted(tally.flags),
        "valid": tally.valid,
        "lower_bound": tally.lower_bound,
        "values": counted.values,
        "unknown": tally.unknown,
        "unknown_pollen_like": tally.unknown_pollen_like,
        "not_pollen": {label: count for label, count in tally.others.items() if label != "unknown"},
    }


def _print(counted: "SampleCount", model_id: str) -> None:
    tally = counted.tally
    rows = (
        [one.taxon, one.count, None, None]
        if one.concentration is None
        else [one.taxon, one.count, f"{one.concentration:.1f}", interval_text(one.lower, one.upper)]
        for one in sorted(counted.values, key=lambda one: (-one.count, one.taxon))
    )
    title = f"{tally.analysed_volume_m3:.3g} m³ analysed, model {model_id}" + " (simulated)" * counted.simulated
    print_table(["Taxon", "Count", "Grains/m³", "95 % interval"], rows, title)
    typer.echo(
        f"Fields: {counted.fields}. Not pollen: {sum(tally.others.values()) - tally.unknown}. "
        f"Unknown: {tally.unknown}, of which {tally.unknown_pollen_like} pollen-like."
    )
    for flag in sorted(tally.flags):
        typer.echo(_MEANINGS.get(flag, flag))
