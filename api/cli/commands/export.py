"""`pollenmon export`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.selection import Resolution, Taxa, Zone
from pollenmon.api.cli.options.series import End, SeriesName, Start, StationName, open_series
from pollenmon.api.cli.output import print_json, remark
from pollenmon.errors import InputError

app = typer.Typer()
Format = Literal["csv", "netcdf", "ebas", "silam", "atab"]
_BY_SUFFIX: dict[str, Format] = {
    "": "csv",
    ".csv": "csv",
    ".zip": "csv",
    ".nc": "netcdf",
    ".nas": "ebas",
    ".atab": "atab",
}


def _format_for(output: Path) -> Format:
    if (suffix := "" if output.is_dir() else output.suffix.lower()) not in _BY_SUFFIX:
        raise InputError(f"{suffix} names no format: give --format, one of {', '.join(get_args(Format))}")
    return _BY_SUFFIX[suffix]


@app.command(rich_help_panel="Data")
def export(
    target: Annotated[str, typer.Option("--output", "-o", help="A file, a folder, a .zip, or - for standard output.")],
    file_format: Annotated[
        Format | None, typer.Option("--format", case_sensitive=False, help="By default what the suffix says.")
    ] = None,
    start: Start = None,
    end: End = None,
    taxon: Taxa = None,
    resolution: Annotated[
        Resolution | None, typer.Option(help="By default each sample for csv and netcdf, and hours for the others.")
    ] = None,
    zone: Zone = None,
    day_start_hour: Annotated[int | None, typer.Option(help="The hour at which a day begins.")] = None,
    allow_simulated: Annotated[
        bool, typer.Option("--allow-simulated", help="Write simulated values in a format that cannot mark them.")
    ] = False,
    series: SeriesName = None,
    station: StationName = None,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Write a series as CSV, CF-netCDF, EBAS NASA Ames, SILAM (a file for each species) or ATAB."""
    from pollenmon.monitor.exchange.exports import exporting

    output = Path(target)
    if target.endswith(("/", os.sep)):
        output.mkdir(parents=True, exist_ok=True)
    file_format = file_format or _format_for(output)
    request = exporting.ExportRequest(file_format, resolution, taxon, start, end, zone, day_start_hour, allow_simulated)
    with open_series(config, station, series) as (local, _, found):
        files = exporting.export(local.store, found, request, local.now_for(found), local.config.ebas, remark)
        name = exporting.file_stem(found)
        if target == "-":
            sys.stdout.buffer.writelines(exporting.as_one(files, name).chunks)
            return
        paths = exporting.write_to(output, name, files)
    if json:
        print_json({"files": paths, "series": found.name, "simulated": found.simulated})
    else:
        typer.echo("\n".join(f"Wrote {path}{' (simulated)' * found.simulated}" for path in paths))
