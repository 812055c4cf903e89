"""A series as pages of published items, which the API and the command line share."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import Connection
from typing_extensions import TypedDict

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.intervals import Day, Resolution, parse_instant
from pollenmon.monitor.store.values.items import Item, to_items
from pollenmon.monitor.store.values.reading import Selection, read_page, selected_taxa
from pollenmon.monitor.store.values.series import Series

DEFAULT_ITEMS, MAX_ITEMS = 10_000, 50_000


class SeriesPage(TypedDict):
    station: str
    series: str
    simulated: bool
    unit: Literal["grains/m3"]
    resolution: Resolution
    zone: Annotated[str | None, Field(description="The zone of its days, at the resolution 1d.")]
    day_start_hour: int | None
    level_scheme: str
    items: Annotated[list[Item], Field(description="Oldest first.")]
    next: Annotated[str | None, Field(description="The path of the next page.")]


def parse_period(start: str | None, end: str | None, day: Day) -> tuple[datetime | None, datetime | None]:
    first, last = (parse_instant(text, day) if text else None for text in (start, end))
    if first and last and first > last:
        raise InputError(f"the start {start} is after the end {end}")
    return first, last


def parse_selection(
    series: Series,
    resolution: Resolution,
    taxa: list[str] | None,
    start: str | None,
    end: str | None,
    zone: str | None = None,
    day_start_hour: int | None = None,
) -> Selection:
    """From what a user typed. A zone's day begins at midnight unless an hour is given, or it is the series' own."""
    own = series.day
    usual_hour = own.start_hour if zone in (None, own.zone) else 0
    day = Day(zone or own.zone, usual_hour if day_start_hour is None else day_start_hour)
    names = [name for listed in taxa or () for name in listed.split(",") if name.strip()]
    return Selection(resolution, selected_taxa(series, names), *parse_period(start, end, day), day)


def series_page(
    db: Connection, series: Series, selection: Selection, limit: int = DEFAULT_ITEMS
) -> tuple[SeriesPage, datetime | None]:
    """About `limit` items, in whole intervals, and the start of the rest."""
    grid, scheme = series.grid(selection.resolution, selection.day), series.measurement.scheme
    width = len(selected_taxa(series, selection.taxa))
    values, rest = read_page(db, series, selection, max(limit // max(width, 1), 1))
    page: SeriesPage = {
        "station": series.station,
        "series": series.name,
        "simulated": series.simulated,
        "unit": "grains/m3",
        "resolution": selection.resolution,
        "zone": grid.day.zone if grid.day else None,
        "day_start_hour": grid.day.start_hour if grid.day else None,
        "level_scheme": scheme.name,
        "items": to_items(values, grid, scheme),
        "next": None,
    }
    return page, rest if width else None
