"""Seasons, and one day against past years."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from pollenmon.api.rest.access import require_reader
from pollenmon.api.rest.dependencies import PRINTABLE, Local, SelectedSeries
from pollenmon.api.rest.routes.concentrations import Taxa
from pollenmon.monitor.aerobiology.past_years import DayInContext
from pollenmon.monitor.aerobiology.seasons import Season
from pollenmon.monitor.exchange.season_reports import Method, SeasonRequest, day_against_past_years, seasons_of
from pollenmon.monitor.store.values.series import find_series

router = APIRouter(tags=["Seasons"], dependencies=[Depends(require_reader)])
FirstMonth = Annotated[int, Query(ge=1, le=12, description="The month in which a season's year begins.")]


@dataclass(frozen=True)
class SeasonList:
    series: str
    simulated: bool
    method: Method
    items: list[Season]


@dataclass(frozen=True)
class DayList:
    series: str
    history: str
    simulated: bool
    items: list[DayInContext]


@router.get("/seasons")
def seasons(
    local: Local,
    series: SelectedSeries,
    method: Method = "percentage",
    taxon: Taxa = None,
    first_month: FirstMonth = 1,
    percent: Annotated[float, Query(gt=0, lt=100, description="The share of the year's sum in the season.")] = 95.0,
    thresholds: Annotated[
        str | None, Query(description="The clinical method's day, week and high: 10,100,100.")
    ] = None,
) -> SeasonList:
    """Start, peak, end and integral of each taxon's seasons. A running season has no end."""
    with local.store.read() as db:
        found = seasons_of(
            db, series, SeasonRequest(method, taxon, first_month, percent, thresholds), local.now_for(series)
        )
    return SeasonList(series.name, series.simulated, method, found)


@router.get("/seasons/today")
def today(
    local: Local,
    series: SelectedSeries,
    taxon: Taxa = None,
    day: Annotated[date | None, Query(description="By default, the latest day with a mean.")] = None,
    history: Annotated[
        str | None, Query(max_length=64, pattern=PRINTABLE, description="The series with the past years.")
    ] = None,
    first_month: FirstMonth = 1,
) -> DayList:
    """A day's mean and the year's sum so far, beside those of the same day in past years."""
    request = SeasonRequest(taxa=taxon, first_month=first_month)
    with local.store.read() as db:
        past = find_series(db, series.station, history or series.name)
        days = day_against_past_years(db, series, past, request, day, local.now_for(series))
    return DayList(series.name, past.name, series.simulated or past.simulated, days)
