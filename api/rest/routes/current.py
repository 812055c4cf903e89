"""The newest values."""

from functools import partial

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from typing_extensions import TypedDict

from pollenmon.api.rest.access import require_reader
from pollenmon.api.rest.dependencies import Local, SeriesName, StationName, local_station
from pollenmon.api.rest.responses import json_response
from pollenmon.monitor.store.values.current import Current
from pollenmon.monitor.store.values.stations import list_stations

router = APIRouter(tags=["Concentrations"], dependencies=[Depends(require_reader)])


class Network(TypedDict):
    items: list[Current]


@router.get("/current", response_model=Current)
async def current(request: Request, station: StationName = None, series: SeriesName = None) -> Response:
    """Every taxon's newest concentration, with its age and load level."""
    local = await local_station(request)
    read = partial(request.app.state.current.read, station or local.code, series or None)
    # No writer holds up a reader of SQLite, and its answer takes less time than handing over to a thread.
    answer = read() if local.store.is_sqlite else await run_in_threadpool(read)
    return json_response(request, answer, essence=answer | {"age_seconds": None})


@router.get("/network", response_model=Network)
def network(request: Request, local: Local) -> Response:
    """`/current` of every station in the database."""
    with local.store.connect() as db:
        codes = [facts.code for facts in list_stations(db).values()]
    return json_response(request, {"items": [request.app.state.current.read(code) for code in codes]})
