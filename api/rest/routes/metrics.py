"""Health and concentrations for Prometheus."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter, Depends, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pollenmon.api.rest.access import may_inspect, require_reader
from pollenmon.api.rest.dependencies import Local
from pollenmon.monitor.station.health.verdict import Health, read_health
from pollenmon.monitor.store.database import DatabaseUnavailableError
from pollenmon.monitor.store.values.current import Current
from pollenmon.monitor.store.values.series import find_series
from pollenmon.monitor.store.values.stations import list_stations

root_router = APIRouter(tags=["Health"])

_HELP = {
    "running": "1 while the station's daemon runs.",
    "health": "0 ok, 1 warning, 2 fault.",
    "mode": "1 for the station's mode.",
    "condition": "1 for each condition that holds.",
    "data_age_seconds": "Since the end of the newest sample.",
    "data_stale": "1 if a sample has been missed.",
    "concentration_per_m3": "Grains in a cubic metre, in the newest sample. Absent where there is no value.",
}
_Sample = tuple[str, dict[str, str], float]


def _health_samples(health: Health, with_readings: bool) -> Iterator[_Sample]:
    yield "running", {}, health.running
    yield "health", {}, ("ok", "warning", "fault").index(health.status)
    yield "mode", {"mode": health.mode}, 1
    for condition in health.conditions:
        yield "condition", {"code": condition.code, "severity": condition.severity}, 1
    for name, value in health.readings.items() if with_readings else ():
        yield name.removesuffix("_s") + "_seconds" * name.endswith("_s"), {}, value


def _value_samples(current: Current) -> Iterator[_Sample]:
    yield "data_stale", {}, current["stale"]
    if current["age_seconds"] is not None:
        yield "data_age_seconds", {}, current["age_seconds"]
    for value in () if current["stale"] else current["values"]:
        if value["concentration"] is not None:
            yield "concentration_per_m3", {"taxon": value["taxon"]}, value["concentration"]


@dataclass(frozen=True)
class _Gauges(Collector):
    samples: list[_Sample]

    def collect(self) -> list[Metric]:
        families: dict[str, Metric] = {}
        for name, labels, value in self.samples:
            family = GaugeMetricFamily(f"pollenmon_{name}", _HELP.get(name, "A reading of the station's health."))
            families.setdefault(name, family).add_sample(family.name, labels, float(value))
        return list(families.values())


@root_router.get("/metrics", dependencies=[Depends(require_reader)], response_class=Response)
def metrics(request: Request, local: Local) -> Response:
    """Every station in the database, in Prometheus's text format. Readings need a token."""
    codes, samples = [local.code], []
    with suppress(DatabaseUnavailableError), local.store.connect() as db:
        codes = [facts.code for facts in list_stations(db).values()]
    for code in codes:
        health = read_health(local, code)
        found = list(_health_samples(health, may_inspect(request)))
        with suppress(DatabaseUnavailableError):
            with local.store.connect() as db:
                own = find_series(db, code)
            found += _value_samples(request.app.state.current.read(code, own.name))
        station = {"station": code, "simulated": str(health.simulated).lower()}
        samples += [(name, station | labels, value) for name, labels, value in found]
    return Response(generate_latest(_Gauges(samples)), media_type=CONTENT_TYPE_LATEST)
