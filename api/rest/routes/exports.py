"""A series as a file."""

import itertools
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse

from pollenmon.api.rest.access import require_reader
from pollenmon.api.rest.dependencies import End, Local, SelectedSeries, Start
from pollenmon.api.rest.routes.concentrations import Taxa, Zone
from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.monitor.exchange.exports import exporting
from pollenmon.monitor.exchange.exports.settings import Format

router = APIRouter(tags=["Exchange"], dependencies=[Depends(require_reader)])
_FILES: dict[str, object] = {kind: {} for kind in ("text/csv", "text/plain", "application/x-netcdf", "application/zip")}


@router.get("/export", response_class=StreamingResponse, responses={200: {"content": _FILES}})
def export(
    local: Local,
    series: SelectedSeries,
    format: Format = "csv",
    taxon: Taxa = None,
    start: Start = None,
    end: End = None,
    resolution: Annotated[
        Resolution | None, Query(description="By default each sample for csv and netcdf, and hours for the others.")
    ] = None,
    zone: Zone = None,
    day_start_hour: Annotated[int | None, Query(ge=0, le=23)] = None,
    allow_simulated: Annotated[bool, Query(description="For ebas, silam and atab, which cannot mark it.")] = False,
) -> StreamingResponse:
    """SILAM has a file for each species, and several come as a zip archive."""
    request = exporting.ExportRequest(
        format, resolution, taxon, start, end, zone or None, day_start_hour, allow_simulated
    )
    name = exporting.file_stem(series)
    file = exporting.as_one(
        exporting.export(local.store, series, request, local.now_for(series), local.config.ebas), name
    )
    first = next(file.chunks, b"")  # before the status is sent, so that a refusal is still an error
    headers = {"Content-Disposition": f'attachment; filename="{name}{file.suffix}"'}
    return StreamingResponse(itertools.chain([first], file.chunks), headers=headers, media_type=file.media_type)
