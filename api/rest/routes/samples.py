"""Samples and their particles."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from typing_extensions import TypedDict

from pollenmon.api.rest.access import require_inspector
from pollenmon.api.rest.dependencies import PRINTABLE, End, Local, RowId, SelectedSeries, Start, StationId
from pollenmon.api.rest.responses import json_response, path_with
from pollenmon.monitor.store.measurements import listings
from pollenmon.monitor.store.schema import MAX_ID
from pollenmon.monitor.store.values.pages import parse_period

router = APIRouter(tags=["Look-ups"], dependencies=[Depends(require_inspector)])

Limit = Annotated[int, Query(ge=1, le=listings.MAX_ROWS)]


class SamplePage(TypedDict):
    items: list[listings.SampleEntry]
    next: str | None


class GrainPage(TypedDict):
    items: list[listings.GrainEntry]
    next: str | None


@router.get("/samples", response_model=SamplePage)
def samples(
    request: Request,
    local: Local,
    series: SelectedSeries,
    start: Start = None,
    end: End = None,
    limit: Limit = listings.DEFAULT_ROWS,
) -> Response:
    """The facts and counts of each sample, newest first."""
    with local.store.read() as db:
        found = listings.list_samples(db, series, *parse_period(start, end, series.day), limit + 1)
    rest = path_with(request, end=found[limit - 1].start.isoformat()) if len(found) > limit else None
    return json_response(request, {"items": found[:limit], "next": rest})


@router.get("/samples/{sample_id}", response_model=listings.SampleEntry)
def sample(request: Request, local: Local, sample_id: RowId) -> Response:
    """One sample."""
    with local.store.read() as db:
        return json_response(request, listings.describe_sample(db, sample_id))


@router.get("/grains", response_model=GrainPage)
def grains(
    request: Request,
    local: Local,
    station_id: StationId,
    sample: Annotated[int | None, Query(ge=1, le=MAX_ID, description="A sample's id.")] = None,
    taxon: Annotated[str | None, Query(pattern=PRINTABLE, description="A taxon, another class, or `unknown`.")] = None,
    before: Annotated[int | None, Query(ge=1, le=MAX_ID, description="Only ids below this one.")] = None,
    limit: Limit = listings.DEFAULT_ROWS,
) -> Response:
    """Each particle with its place and verdict, newest first."""
    with local.store.read() as db:
        found = listings.list_grains(
            db, station_id, sample_id=sample, label=taxon or None, before_id=before, limit=limit + 1
        )
    rest = path_with(request, before=found[limit - 1].id) if len(found) > limit else None
    return json_response(request, {"items": found[:limit], "next": rest})
