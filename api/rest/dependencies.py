"""What routes ask for: the local station, and the station or series that a request names."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request

from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.schema import MAX_ID
from pollenmon.monitor.store.values.series import Series, find_series, series_to_show
from pollenmon.monitor.store.values.stations import station_id_of

PRINTABLE = r"^[^\x00-\x1f]*$"

RowId = Annotated[int, Path(ge=1, le=MAX_ID)]
StationName = Annotated[
    str | None, Query(max_length=64, pattern=PRINTABLE, description="A station's id. The default is this server's own.")
]
SeriesName = Annotated[
    str | None, Query(max_length=64, pattern=PRINTABLE, description="A series' name. The default is the instrument's.")
]
Start = Annotated[
    str | None,
    Query(description="Included: a time with its offset, or a date for that day's start.", examples=["2024-04-08"]),
]
End = Annotated[str | None, Query(description="Excluded.", examples=["2024-04-09T12:00:00Z"])]


async def local_station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


Local = Annotated[Station, Depends(local_station)]


async def _station_code(local: Local, station: StationName = None) -> str:
    return station or local.config.station.id


StationCode = Annotated[str, Depends(_station_code)]


def _station_id(local: Local, code: StationCode) -> int:
    with local.store.connect() as db:
        return station_id_of(db, code)


def _series(local: Local, code: StationCode, series: SeriesName = None) -> Series:
    with local.store.connect() as db:
        return series_to_show(db, code, series)


def _own_series(local: Local, code: StationCode, series: SeriesName = None) -> Series:
    with local.store.connect() as db:
        return find_series(db, code, series)


StationId = Annotated[int, Depends(_station_id)]
SelectedSeries = Annotated[Series, Depends(_series)]
OwnSeries = Annotated[Series, Depends(_own_series)]
"""To be changed: no import stands in for an instrument that has yet to measure."""
