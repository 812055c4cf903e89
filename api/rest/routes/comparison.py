"""A series against a reference."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from pollenmon.api.rest.access import Operator, require_inspector
from pollenmon.api.rest.dependencies import End, Local, SelectedSeries, Start
from pollenmon.api.rest.routes.concentrations import Taxa, Zone
from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.monitor.exchange import comparing
from pollenmon.monitor.store.measurements.corrections import CorrectionRecord

router = APIRouter(tags=["Comparison"])


@dataclass(frozen=True)
class AdoptedFactors:
    items: list[CorrectionRecord]


def _request(
    reference: Annotated[list[str], Query(max_length=10, description="A series. Repeat it for the mean of several.")],
    taxon: Taxa = None,
    resolution: Resolution = "1d",
    start: Start = None,
    end: End = None,
    zone: Zone = None,
) -> comparing.ComparisonRequest:
    return comparing.ComparisonRequest(reference, taxon, resolution, start, end, zone)


Asked = Annotated[comparing.ComparisonRequest, Depends(_request)]


def _pairs(local: Local, series: SelectedSeries, request: Asked) -> comparing.Pairs:
    with local.store.read() as db:
        return comparing.pair(db, series, request)


Paired = Annotated[comparing.Pairs, Depends(_pairs)]


@router.get("/comparison", dependencies=[Depends(require_inspector)])
def comparison(pairs: Paired) -> comparing.Comparison:
    """R², Kendall's tau, scaling factor and off-season noise, on the intervals in which both have a final value."""
    return pairs.summary()


@router.get(
    "/comparison/plot",
    dependencies=[Depends(require_inspector)],
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
def plot(pairs: Paired) -> Response:
    """Both series over time, and one against the other."""
    from pollenmon.monitor.exchange.comparison_plot import comparison_picture

    return Response(comparison_picture(pairs), media_type="image/png")


@router.post("/comparison/adopt", status_code=201)
def adopt(
    operator: Operator,
    local: Local,
    series: SelectedSeries,
    request: Asked,
    since: Annotated[str | None, Query(description="When the factors begin. By default, now.")] = None,
) -> AdoptedFactors:
    """Give each named taxon the correction factor that makes its total agree with the reference's."""
    with local.store.write() as db:
        return AdoptedFactors(comparing.adopt(db, series, request, since, by=operator, now=local.clock.now()))
