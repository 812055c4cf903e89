"""The OpenAPI description as a page for people. It needs no script, and nothing from another site."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

root_router = APIRouter(include_in_schema=False)


@root_router.get("/docs")
def description(request: Request) -> HTMLResponse:
    from jinja2 import Environment, PackageLoader

    api = request.app.openapi()
    sections: dict[str, list[tuple[str, str, Any]]] = defaultdict(list)
    for path, operations in api["paths"].items():
        for method, operation in operations.items():
            sections[operation.get("tags", ["Other"])[0]].append((method.upper(), path, operation))
    template = Environment(loader=PackageLoader("pollenmon.api.rest"), autoescape=True).get_template("description.html")
    headers = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
    return HTMLResponse(template.render(api=api, sections=sections), headers=headers)
