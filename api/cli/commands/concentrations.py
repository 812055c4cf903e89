"""`current`, `concentrations` and `changes`: the routes of the same names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.selection import Resolution, Taxa, Zone
from pollenmon.api.cli.options.series import End, SeriesName, Start, StationName, open_series, title_of
from pollenmon.api.cli.output import interval_text, print_json, print_table, remark

app = typer.Typer()

_MEASURED = ["taxon", "grains/m³", "95 % interval", "count"]
MAX_PRINTED = 200_000


def _number(value: float | None) -> str | None:
    return None if value is None else f"{value:.1f}"


def _measured(value: Mapping[str, Any]) -> list[object]:
    interval = interval_text(value["lower"], value["upper"])
    return [value["taxon"], _number(value["concentration"]), interval, value["count"]]


def _marks(value: Mapping[str, Any]) -> str:
    return " ".join([*(mark for mark in ("simulated", "stale", "provisional") if value.get(mark)), *value["flags"]])


@app.command(rich_help_panel="Data")
def current(
    config: Config = DEFAULT_CONFIG, station: StationName = None, series: SeriesName = None, json: Json = False
) -> None:
    """Show the newest concentration of each taxon."""
    from pollenmon.monitor.store.values.current import read_current

    with open_series(config, station, series) as (local, db, found):
        now = read_current(db, found, local.now_for(found), local.interval_for(found))
    if json:
        print_json(now)
    elif now["start"] is None:
        remark(f"{title_of(found)} has no values yet.")
    else:
        values = [*now["values"], *now["groups"], *([now["unknown"]] if now["unknown"] else [])]
        print_table(
            [*_MEASURED, "24 h mean", f"level ({now['level_scheme']})"],
            ([*_measured(value), _number(value["mean_24h"]), value["level"]] for value in values),
            f"{title_of(found)}: {now['start']} to {now['end']} {_marks({**now, 'simulated': False})}",
        )


@app.command(rich_help_panel="Data")
def concentrations(
    taxon: Taxa = None,
    start: Start = None,
    end: End = None,
    resolution: Annotated[Resolution, typer.Option(help="Each sample, or time-weighted means.")] = "sample",
    zone: Zone = None,
    day_start_hour: Annotated[int | None, typer.Option(help="The hour at which a day begins.")] = None,
    config: Config = DEFAULT_CONFIG,
    station: StationName = None,
    series: SeriesName = None,
    json: Json = False,
) -> None:
    """List a series' values, oldest first."""
    from pollenmon.errors import InputError
    from pollenmon.monitor.store.values.pages import parse_selection, series_page

    with open_series(config, station, series) as (_, db, found):
        selection = parse_selection(found, resolution, taxon, start, end, zone, day_start_hour)
        page, rest = series_page(db, found, selection)
        while rest:
            following, rest = series_page(db, found, replace(selection, start=rest))
            page["items"] += following["items"]
            if len(page["items"]) > MAX_PRINTED:
                raise InputError(f"these are over {MAX_PRINTED:,} values: narrow them, or use `pollenmon export`")
    if json:
        print_json(page)
        return
    days = f", days from {page['day_start_hour']:02}:00 {page['zone']}" if page["zone"] else ""
    print_table(
        ["start", *_MEASURED, "coverage", f"level ({page['level_scheme']})", "flags"],
        (
            [item["date"] or item["start"], *_measured(item), f"{item['coverage']:.0%}", item["level"], _marks(item)]
            for item in page["items"]
        ),
        f"{title_of(found)}, resolution {resolution}{days}",
    )


@app.command(rich_help_panel="Data")
def changes(
    since: Annotated[str | None, typer.Option(help="An earlier answer's cursor. Without it, everything.")] = None,
    resolution: Annotated[Resolution | None, typer.Option(help="The default is all four.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Intervals a page.")] = 200,
    config: Config = DEFAULT_CONFIG,
    station: Annotated[str | None, typer.Option(help="The default is every station.")] = None,
    series: Annotated[str | None, typer.Option(help="The default is every series.")] = None,
    json: Json = False,
) -> None:
    """List one page of the values that changed since a cursor."""
    from pollenmon.monitor.station.context import open_station
    from pollenmon.monitor.store.values.changes import followed_series, read_changes

    with open_station(config) as local, local.store.read() as db:
        followed = followed_series(db, station, series, local.code)
        page = read_changes(db, since, series=followed, resolutions=resolution and [resolution], intervals=limit)
    if json:
        print_json(page)
        return
    print_table(
        ["station", "series", "resolution", "start", *_MEASURED, "revision", "flags"],
        (
            [c["station"], c["series"], c["resolution"], c["start"], *_measured(c), c["revision"], _marks(c)]
            for c in page["items"]
        ),
    )
    remark(f"{'There is more' if page['more'] else 'That is all'}. Next: --since {page['cursor']}")
