"""`pollenmon season`."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.selection import Taxa
from pollenmon.api.cli.options.series import SeriesName, StationName, open_series
from pollenmon.api.cli.output import print_json, print_table

if TYPE_CHECKING:
    from pollenmon.monitor.aerobiology.past_years import DayInContext
    from pollenmon.monitor.aerobiology.seasons import Season

app = typer.Typer()
_PAST = "One day against past years"


def _print_seasons(seasons: Sequence["Season"], title: str) -> None:
    rows = [
        (s.taxon, s.year, s.start, s.peak, "running" if s.running else s.end, f"{s.peak_concentration:.0f}",
         f"{s.integral:.0f}", f"{s.coverage:.0%}", "yes" if s.complete else "no")
        for s in seasons
    ]  # fmt: skip
    print_table(["Taxon", "Year", "Start", "Peak", "End", "Peak /m³", "Integral", "Coverage", "Complete"], rows, title)


def _print_day(days: Sequence["DayInContext"], title: str) -> None:
    rows = []
    for d in days:
        numbers = (d.concentration, d.past_median, d.past_minimum, d.past_maximum, d.integral, d.past_median_integral)
        rows.append([d.taxon, d.day, *(None if n is None else f"{n:.0f}" for n in numbers), len(d.past)])
    columns = ["Taxon", "Day", "Grains/m³", "Past median", "Least", "Most", "Sum so far", "Its past median", "Years"]
    print_table(columns, rows, title)


@app.command(rich_help_panel="Data")
def season(
    method: Literal["percentage", "clinical"] = "percentage",
    taxon: Taxa = None,
    first_month: Annotated[int, typer.Option(min=1, max=12, help="The month in which a season's year begins.")] = 1,
    percent: Annotated[float, typer.Option(help="The share of the year's sum that the season holds.")] = 95.0,
    thresholds: Annotated[
        str | None, typer.Option(metavar="DAY,WEEK,HIGH", help="The clinical method's, in place of the EAACI's.")
    ] = None,
    today: Annotated[bool, typer.Option("--today", help="The latest day with a mean.", rich_help_panel=_PAST)] = False,
    day: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="This day.", rich_help_panel=_PAST)] = None,
    history: Annotated[str | None, typer.Option(help="The series with the past years.", rich_help_panel=_PAST)] = None,
    series: SeriesName = None,
    station: StationName = None,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Give each season's start, peak, end and integral, or set one day beside the same day in past years."""
    from pollenmon.monitor.exchange.season_reports import SeasonRequest, day_against_past_years, seasons_of
    from pollenmon.monitor.store.values.series import find_series

    request, one_day = SeasonRequest(method, taxon, first_month, percent, thresholds), today or day or history
    with open_series(config, station, series) as (local, db, found):
        past, now = find_series(db, found.station, history or found.name), local.now_for(found)
        days = day_against_past_years(db, found, past, request, day.date() if day else None, now) if one_day else []
        seasons = [] if one_day else seasons_of(db, found, request, now)
    simulated = found.simulated or past.simulated
    title = f"{found.name}{' (simulated)' * simulated}, days from {found.day.start_hour:02d}:00 {found.day.zone}"
    if json:
        print_json([asdict(item) | {"simulated": simulated} for item in days or seasons])
    elif one_day:
        _print_day(days, title)
    else:
        _print_seasons(seasons, title)
