"""Every error is an RFC 9457 problem, whose `detail` names the cause."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from pollenmon.errors import ConflictError, MissingExtraError, NotFoundError, PollenmonError
from pollenmon.monitor.store.database import DatabaseUnavailableError
from pollenmon.monitor.store.values.changes import StaleCursorError

MEDIA_TYPE = "application/problem+json"
_STATUSES = {NotFoundError: 404, ConflictError: 409, MissingExtraError: 409, StaleCursorError: 410}
_TYPES = {"type": "string", "title": "string", "status": "integer", "detail": "string"}
_SCHEMA = {"type": "object", "required": [*_TYPES], "properties": {key: {"type": _TYPES[key]} for key in _TYPES}}
DESCRIBED: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {MEDIA_TYPE: {"schema": _SCHEMA}}}
    for status, description in (("4XX", "The request is refused."), (503, "The database cannot be used just now."))
}

log = logging.getLogger(__name__)


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    text = detail.encode(errors="replace").decode()  # It may quote a request, and JSON can spell half a character.
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": text}
    return JSONResponse(body, status, headers, MEDIA_TYPE)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return problem(error.status_code, str(error.detail), error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}" for fault in error.errors())
        return problem(422, "; ".join(faults))
    if isinstance(error, DatabaseUnavailableError):  # Its message names hosts and users.
        log.warning("%s", error)
        return problem(503, "the database cannot be used just now", {"Retry-After": "10"})
    if isinstance(error, PollenmonError):
        return problem(next((_STATUSES[kind] for kind in _STATUSES if isinstance(error, kind)), 422), str(error))
    return problem(500, "the server has a fault, which its log shows")


def install(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, PollenmonError, Exception):
        app.add_exception_handler(kind, _answer)
