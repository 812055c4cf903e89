"""Options that name a series and a period."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.output import remark

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from pollenmon.monitor.station.context import Station
    from pollenmon.monitor.store.values.series import Series

StationName = Annotated[str | None, typer.Option("--station", help="Another station in the same database.")]
SeriesName = Annotated[str | None, typer.Option("--series", help="A series' name. The default is the instrument's.")]
Start = Annotated[str | None, typer.Option("--start", help="Included: a date, or a time with its offset.")]
End = Annotated[str | None, typer.Option("--end", help="Excluded: a date, or a time with its offset.")]


@contextmanager
def open_series(
    config: Path, station: str | None, series: str | None, *, write: bool = False, own: bool = False
) -> Iterator[tuple["Station", "Connection", "Series"]]:
    """The local station, a transaction, and the series that the options name. For `own`, no import stands in."""
    from pollenmon.monitor.station.context import open_station
    from pollenmon.monitor.store.values.series import find_series, list_series, series_to_show

    with open_station(config) as local, local.store.write() if write else local.store.read() as db:
        found = (find_series if write or own else series_to_show)(db, station or local.code, series)
        if not found.stamp and (others := [each.name for each in list_series(db, found.station) if each.has_values]):
            remark(f"The series {found.name} has no values yet. Those that have: {', '.join(others)}.")
        yield local, db, found


def title_of(series: "Series") -> str:
    mark = " (simulated)" if series.simulated and series.name != "simulated" else ""
    return f"{series.station}, series {series.name}{mark}"
