"""Importing a table, and taking it back."""

import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from pollenmon.api.rest.access import Operator
from pollenmon.api.rest.dependencies import PRINTABLE, End, Local, Start, StationCode
from pollenmon.monitor.exchange.imports.importing import ImportReport, Withdrawal, import_file, withdraw_import
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.tables import MAX_TABLE_BYTES

router = APIRouter(tags=["Exchange"])
_BODY = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class ImportQuery(ImportOptions):
    series: str | None = Field(None, max_length=64, pattern=PRINTABLE, description="By default, `imported`.")
    station: str | None = Field(None, max_length=64, pattern=PRINTABLE, description="By default, this server's own.")


def _check_size(size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise HTTPException(413, f"a table may have {MAX_TABLE_BYTES >> 20} MiB")


@router.post("/imports", openapi_extra={"requestBody": _BODY})
async def import_table(
    operator: Operator, request: Request, local: Local, query: Annotated[ImportQuery, Query()]
) -> ImportReport:
    """The body is the CSV, xlsx or ATAB file itself. All of it is taken or none, and repeating it changes nothing."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, as curl --data-binary @FILE does")
    _check_size(int(request.headers.get("content-length", 0)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            async for chunk in request.stream():
                _check_size(file.tell() + len(chunk))
                file.write(chunk)
        return await run_in_threadpool(import_file, local.store, query.station or local.code, path, query.series, query)


@router.post("/imports/withdraw")
def withdraw(
    operator: Operator,
    local: Local,
    station: StationCode,
    series: Annotated[str, Query(min_length=1, max_length=64, pattern=PRINTABLE, description="The imported series.")],
    start: Start = None,
    end: End = None,
) -> Withdrawal:
    """Take back a mistaken import, or a period of it. Its values are null until a file brings them again."""
    return withdraw_import(local.store, station, series, start, end, by=operator, now=local.clock.now())
