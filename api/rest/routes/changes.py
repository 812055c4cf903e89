"""The change log, to poll or as a stream."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from pollenmon.api.rest.access import require_reader
from pollenmon.api.rest.dependencies import PRINTABLE, Local
from pollenmon.api.rest.responses import json_response, path_with, to_json
from pollenmon.errors import PollenmonError
from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.monitor.store.values import changes as log

router = APIRouter(tags=["Staying in step"], dependencies=[Depends(require_reader)])

EVENT_STREAM = "text/event-stream"
POLL_S, HEARTBEAT_S, MAX_STREAMS = 0.5, 10.0, 200

Reader = Callable[[str | None], log.Changes]


class ChangePage(log.Changes):
    next: Annotated[str | None, Field(description="The path of the next page, while there is `more`.")]


async def _reader(
    local: Local,
    station: Annotated[str | None, Query(pattern=PRINTABLE, description="The default is every station.")] = None,
    series: Annotated[str | None, Query(pattern=PRINTABLE, description="The default is every series.")] = None,
    resolution: Annotated[list[Resolution] | None, Query(description="The default is all four.")] = None,
    limit: Annotated[int, Query(ge=1, le=log.MAX_INTERVALS, description="Intervals a page.")] = log.DEFAULT_INTERVALS,
) -> Reader:
    def read(since: str | None) -> log.Changes:
        with local.store.read() as db:
            followed = log.followed_series(db, station, series, local.config.station.id)
            return log.read_changes(db, since, series=followed, resolutions=resolution, intervals=limit)

    return read


Read = Annotated[Reader, Depends(_reader)]


@router.get("/changes", response_model=ChangePage)
def changes(
    request: Request,
    read: Read,
    since: Annotated[str | None, Query(description="An earlier answer's cursor. Without it, everything.")] = None,
) -> Response:
    """The latest revision of every value that changed since the cursor. After a restore, an old cursor gets 410."""
    page = read(since)
    return json_response(request, {**page, "next": path_with(request, since=page["cursor"]) if page["more"] else None})


def _end_of_log(local: Local) -> str:
    with local.store.connect() as db:
        return log.latest_cursor(db)


async def _events(
    request: Request, local: Local, read: Reader, page: log.Changes, seconds: float
) -> AsyncIterator[bytes]:
    state, ends_at, quiet_until = request.app.state, time.monotonic() + seconds, 0.0
    state.streams.add(id(request))
    try:
        yield b"retry: 2000\n\n"
        while True:
            if page["items"] or time.monotonic() >= quiet_until:
                name = "changes" if page["items"] else "heartbeat"
                yield f"event: {name}\nid: {page['cursor']}\ndata: ".encode() + to_json(page) + b"\n\n"
                quiet_until = time.monotonic() + HEARTBEAT_S
            if state.stopping.is_set() or time.monotonic() >= ends_at:
                return
            await asyncio.sleep(0 if page["more"] else POLL_S)
            if await run_in_threadpool(_end_of_log, local) == page["cursor"]:
                page = {**page, "items": []}
            else:
                page = await run_in_threadpool(read, page["cursor"])
    except PollenmonError:
        return  # The client connects again with its last cursor, and is told the cause then.
    finally:
        state.streams.discard(id(request))


@router.get("/stream", response_class=StreamingResponse, responses={200: {"content": {EVENT_STREAM: {}}}})
def stream(
    request: Request,
    local: Local,
    read: Read,
    since: Annotated[str | None, Query(description="A cursor, or 0 for everything. Without it, from now on.")] = None,
    seconds: Annotated[int, Query(ge=0, le=3600, description="It ends after this long; clients reconnect.")] = 600,
    last_event_id: Annotated[str | None, Header()] = None,
) -> StreamingResponse:
    """Server-sent events: `changes`, each a page of `/changes` with its cursor as id, and `heartbeat` in between."""
    if EVENT_STREAM not in request.headers.get("accept", ""):
        raise HTTPException(406, f"this answer does not end: ask for it with the header 'Accept: {EVENT_STREAM}'")
    if len(request.app.state.streams) >= MAX_STREAMS:
        raise HTTPException(429, f"{MAX_STREAMS} streams are open: poll /changes instead", {"Retry-After": "60"})
    first = read(last_event_id or since or _end_of_log(local))
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(_events(request, local, read, first, seconds), headers=headers, media_type=EVENT_STREAM)
