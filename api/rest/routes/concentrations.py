"""Series."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from pollenmon.api.rest.access import require_reader
from pollenmon.api.rest.dependencies import PRINTABLE, End, Local, SeriesName, Start, StationCode
from pollenmon.api.rest.responses import json_response, path_with
from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.monitor.store.values.pages import DEFAULT_ITEMS, MAX_ITEMS, SeriesPage, parse_selection, series_page
from pollenmon.monitor.store.values.series import series_to_show

router = APIRouter(tags=["Concentrations"], dependencies=[Depends(require_reader)])

Taxa = Annotated[
    list[str] | None,
    Query(description="Taxa, groups, `total` or `unknown`, repeated or with commas. The default is every taxon."),
]
Zone = Annotated[
    str | None,
    Query(max_length=64, pattern=PRINTABLE, description="The zone of days, such as UTC. The default is the station's."),
]


@router.get("/concentrations", response_model=SeriesPage)
def concentrations(
    request: Request,
    local: Local,
    station: StationCode,
    taxon: Taxa = None,
    start: Start = None,
    end: End = None,
    resolution: Annotated[Resolution, Query(description="Each sample, or time-weighted means.")] = "sample",
    zone: Zone = None,
    day_start_hour: Annotated[int | None, Query(ge=0, le=23, description="The hour at which a day begins.")] = None,
    series: SeriesName = None,
    limit: Annotated[int, Query(ge=1, le=MAX_ITEMS, description="Items a page, in whole intervals.")] = DEFAULT_ITEMS,
) -> Response:
    """The intervals that begin from `start` and before `end`, oldest first."""
    with local.store.read() as db:
        found = series_to_show(db, station, series)
        selection = parse_selection(found, resolution, taxon, start, end, zone or None, day_start_hour)
        page, rest = series_page(db, found, selection, limit)
    if rest:
        page["next"] = path_with(request, start=rest.isoformat().replace("+00:00", "Z"))
    return json_response(request, page)
