"""The web application: the routes in `rest/routes/`, their guard, and the dashboard."""

import importlib
import pkgutil
import threading
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from pollenmon.api.dashboard import app as dashboard
from pollenmon.api.rest import access, problems, routes
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.values.current import CurrentReader

PREFIX = "/api/v1"
_DESCRIPTION = (
    "Airborne pollen in grains/m³. Times are UTC; an interval includes its start and excludes its end. "
    "What is missing is null, never 0. Errors are RFC 9457 problems."
)


def create_app(station: Station) -> FastAPI:
    app = FastAPI(
        title="pollenmon",
        version=version("pollenmon"),
        description=_DESCRIPTION,
        docs_url=None,  # FastAPI's own pages load their scripts from another site.
        redoc_url=None,
        responses=problems.DESCRIBED,
    )
    app.state.station = station
    app.state.current = CurrentReader(station.store, station.now_for, station.interval_for)
    app.state.stopping = threading.Event()
    app.state.streams = set()
    problems.install(app)
    # Routes are tried in order, and `current` is asked for far more often than any other.
    for name in sorted((module.name for module in pkgutil.iter_modules(routes.__path__)), key="current".__ne__):
        module = importlib.import_module(f"{routes.__name__}.{name}")
        for attribute, prefix in (("router", PREFIX), ("root_router", "")):
            if hasattr(module, attribute):
                app.include_router(getattr(module, attribute), prefix=prefix)
    dashboard.install(app)
    access.install(app, station.config.station.data_dir, station.config.access)
    # Any site may read, but never with a visitor's login.
    headers = ["Authorization", "If-None-Match", "Last-Event-ID"]
    app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_headers=headers, expose_headers=["ETag"])
    return app


def stop_streams(app: FastAPI) -> None:
    """End the event streams, which would otherwise hold up a server's shutdown."""
    app.state.stopping.set()
