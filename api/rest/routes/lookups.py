"""Taxa and stations."""

from fastapi import APIRouter, Depends, Request, Response
from typing_extensions import TypedDict

from pollenmon.api.rest.access import require_reader
from pollenmon.api.rest.dependencies import Local, SelectedSeries
from pollenmon.api.rest.responses import json_response
from pollenmon.monitor.store.values.listings import StationEntry, TaxonList, describe_stations, list_taxa

router = APIRouter(tags=["Look-ups"], dependencies=[Depends(require_reader)])


class StationList(TypedDict):
    items: list[StationEntry]


@router.get("/taxa", response_model=TaxonList)
def taxa(request: Request, series: SelectedSeries) -> Response:
    """Ids, names, other networks' codes, groups and load thresholds."""
    return json_response(request, list_taxa(series))


@router.get("/stations", response_model=StationList)
def stations(request: Request, local: Local) -> Response:
    """Every station in the database, with its series."""
    with local.store.read() as db:
        return json_response(request, {"items": describe_stations(db)})
