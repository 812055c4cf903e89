"""How a station is, how it has been, and what has happened to it."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from pollenmon.api.rest.access import may_inspect, require_inspector, require_reader
from pollenmon.api.rest.dependencies import Local, StationCode, StationId
from pollenmon.api.rest.responses import path_with
from pollenmon.monitor.station.health.verdict import Health, read_health
from pollenmon.monitor.store.operation.events import Event, latest_events
from pollenmon.monitor.store.operation.health import ReadingsOverTime, readings_between
from pollenmon.monitor.store.schema import MAX_ID

router = APIRouter(tags=["Health"])
root_router = APIRouter()


@dataclass(frozen=True)
class EventPage:
    items: list[Event]
    next: str | None


@root_router.get("/health", dependencies=[Depends(require_reader)], include_in_schema=False)
@router.get("/health", dependencies=[Depends(require_reader)])
def health(request: Request, local: Local, code: StationCode) -> Health:
    """One verdict, with its reasons and what to do. Readings and the reasons' details need a login."""
    found = read_health(local, code)
    if may_inspect(request):
        return found
    plain = [replace(one, message=one.code.replace("_", " ").capitalize()) for one in found.conditions]
    return replace(found, conditions=plain, readings={})


@router.get("/health/readings", dependencies=[Depends(require_inspector)])
def readings(
    local: Local, station_id: StationId, hours: Annotated[float, Query(gt=0, le=9600)] = 24
) -> ReadingsOverTime:
    """Flow, lamp, focus, queue, disk and the other readings of the last hours."""
    now = local.clock.now()
    with local.store.connect() as db:
        return readings_between(db, station_id, now - timedelta(hours=hours), now)


@router.get("/events", dependencies=[Depends(require_inspector)])
def events(
    request: Request,
    local: Local,
    station_id: StationId,
    before: Annotated[int | None, Query(ge=1, le=MAX_ID, description="Only events with a lower id.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> EventPage:
    """The event log, newest first."""
    with local.store.connect() as db:
        found = latest_events(db, station_id, before, limit + 1)
    return EventPage(found[:limit], path_with(request, before=found[limit - 1].id) if len(found) > limit else None)
