"""JSON answers that a client can ask for again cheaply, and the link to a next page."""

import hashlib
from urllib.parse import urlencode

import orjson
from fastapi import Request, Response


def to_json(content: object) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_UTC_Z)


def json_response(request: Request, content: object, essence: object = None) -> Response:
    """With an ETag, and 304 for a client that has it. `essence` is the content without what changes by the second."""
    body = to_json(content)
    digest = hashlib.sha1(body if essence is None else to_json(essence), usedforsecurity=False).hexdigest()[:20]
    headers = {"ETag": f'W/"{digest}"', "Cache-Control": "private, no-cache"}
    held = request.headers.get("if-none-match", "")
    if f'"{digest}"' in held or held == "*":
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type="application/json")


def path_with(request: Request, **changed: object) -> str:
    """This request's path and query, with these parameters replaced."""
    kept = [(name, value) for name, value in request.query_params.multi_items() if name not in changed]
    return f"{request.url.path}?{urlencode([*kept, *changed.items()], safe=':,/')}"
