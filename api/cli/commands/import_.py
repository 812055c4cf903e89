"""`import` and `withdraw`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.series import End, Start, StationName
from pollenmon.api.cli.output import print_json, print_table, remark
from pollenmon.api.cli.user import user_name

app = typer.Typer()
_TIMES, _FILE = "Times", "The file"


@app.command("import", rich_help_panel="Data")
def import_(
    file: Annotated[Path, typer.Argument(help="CSV, xlsx or ATAB, in grains/m³.")],
    series: Annotated[
        str | None, typer.Option(help="The series to make or add to. The default is named imported.")
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option("--timezone", "--zone", help="Such as UTC, Europe/Zurich or +01:00.", rich_help_panel=_TIMES),
    ] = None,
    stamp: Annotated[
        Literal["start", "end"] | None,
        typer.Option(help="Which end of its interval a row's time is.", rich_help_panel=_TIMES),
    ] = None,
    interval_minutes: Annotated[
        int | None, typer.Option(min=1, max=44640, help="By default, the step between rows.", rich_help_panel=_TIMES)
    ] = None,
    day_start_hour: Annotated[
        int | None, typer.Option(min=0, max=23, help="When a row with only a date begins.", rich_help_panel=_TIMES)
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How to read 01/02/2024.", rich_help_panel=_TIMES)
    ] = None,
    daily: Annotated[
        Literal["d0", "d1"] | None,
        typer.Option(help="MeteoSwiss's days: from 06 UTC (d0, the default) or 00 UTC (d1).", rich_help_panel=_TIMES),
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, typer.Option(help="How to read 1.234 or 1,234.", rich_help_panel=_FILE)
    ] = None,
    missing: Annotated[float | None, typer.Option(help="A number that means no value.", rich_help_panel=_FILE)] = None,
    site: Annotated[str | None, typer.Option(help="Take only this of its stations.", rich_help_panel=_FILE)] = None,
    take: Annotated[
        list[str] | None, typer.Option(help="A column that is a taxon of an unlisted name.", rich_help_panel=_FILE)
    ] = None,
    skip: Annotated[list[str] | None, typer.Option(help="A column to leave out.", rich_help_panel=_FILE)] = None,
    sheet: Annotated[str | None, typer.Option(help="Of a workbook with several tables.", rich_help_panel=_FILE)] = None,
    encoding: Annotated[str, typer.Option(help="Such as cp1252 or utf-16.", rich_help_panel=_FILE)] = "utf-8-sig",
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Import history or a reference trap's counts as a series of their own. All of the file is taken, or none."""
    given = dict(locals())
    from pollenmon.monitor.exchange.imports.importing import import_file
    from pollenmon.monitor.exchange.imports.options import ImportOptions
    from pollenmon.monitor.station.context import open_station

    options = ImportOptions(**{name: given[name] for name in ImportOptions.model_fields if given[name] is not None})
    with open_station(config) as station:
        report = import_file(station.store, station.code, file, series, options)
    if json:
        print_json(report)
        return
    rows = [
        (
            done.series,
            done.start.isoformat(),
            done.end.isoformat(),
            done.added,
            done.changed,
            done.unchanged,
            ", ".join(done.taxa),
        )
        for done in report.imported
    ]
    print_table(["Series", "From", "To", "Added", "Changed", "Unchanged", "Taxa"], rows, "Simulated" * report.simulated)
    for note in report.notes:
        remark(f"{note[0].upper()}{note[1:]}.")
    if report.skipped_columns:
        remark(f"Skipped the columns {', '.join(report.skipped_columns)}. If one is a taxon, give it with --take.")


@app.command(rich_help_panel="Data")
def withdraw(
    series: Annotated[str, typer.Option(help="The imported series.")],
    start: Start = None,
    end: End = None,
    station: StationName = None,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Take back a mistaken import, or a period of it. Its values are null until a file brings them again."""
    from pollenmon.monitor.exchange.imports.importing import withdraw_import
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as local:
        done = withdraw_import(
            local.store, station or local.code, series, start, end, by=user_name(), now=local.clock.now()
        )
    if json:
        print_json(done)
    else:
        typer.echo(f"{done.withdrawn} values of the series {done.series} were withdrawn.")
