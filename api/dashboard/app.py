"""The dashboard: one page whose scripts read and change the station through the REST API."""

from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from pollenmon.api.dashboard import login
from pollenmon.api.dashboard.rendering import render
from pollenmon.api.rest.access.callers import access_of, caller_of, may_inspect

router = APIRouter(include_in_schema=False)


class _CheckedFiles(StaticFiles):
    """Browsers ask whether a file has changed, so that an upgrade never mixes old scripts with new."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


@router.get("/")
def dashboard(request: Request) -> Response:
    caller = caller_of(request)
    if caller is None and access_of(request).settings.public == "nothing":
        return RedirectResponse("/login", 303)
    config = request.app.state.station.config
    session = {
        "operator": caller.name if caller and caller.csrf_token else None,
        "csrf": caller and caller.csrf_token,
        "inspect": may_inspect(request),
        "station": {
            "id": config.station.id,
            "name": config.station.name,
            "timezone": config.station.timezone,
            "simulated": config.simulated,
        },
    }
    return render("dashboard.html", session=session)


def install(app: FastAPI) -> None:
    """Add `/`, `/login` and `/static`."""
    app.include_router(router)
    app.include_router(login.router)
    app.mount("/static", _CheckedFiles(directory=Path(__file__).parent / "static"))
