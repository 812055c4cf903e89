"""Options of the commands that read a stored series."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from pollenmon.monitor.station.context import Station
    from pollenmon.monitor.store.series import Series

Resolution = Literal["sample", "1h", "3h", "1d"]
SeriesName = Annotated[str | None, typer.Option("--series", help="By default, the instrument's.")]
StationCode = Annotated[str | None, typer.Option("--station", help="Another station in the same database.")]
Taxa = Annotated[list[str] | None, typer.Option("--taxon", help="Repeated or with commas. By default, every taxon.")]
Start = Annotated[str | None, typer.Option(help="Included: a time with its offset, or a date for that day's start.")]
End = Annotated[str | None, typer.Option(help="Excluded.")]
Zone = Annotated[str | None, typer.Option(help="The zone of days, such as UTC. By default, the series' own.")]


@contextmanager
def opened_series(config: Path, station: str | None, name: str | None) -> Iterator[tuple["Station", "Series"]]:
    from pollenmon.monitor.station.context import open_station
    from pollenmon.monitor.store.series import find_series

    with open_station(config) as local:
        with local.store.read() as db:
            series = find_series(db, station or local.code, name)
        yield local, series
