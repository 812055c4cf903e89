"""The seasons of a stored series, and one of its days beside earlier years."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import numpy as np
from sqlalchemy import Connection

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.intervals import FIRST_YEAR, LAST_YEAR, Day, from_us
from pollenmon.monitor.aerobiology.past_years import DayInContext, day_in_context, day_in_each_year
from pollenmon.monitor.aerobiology.seasons import (
    CLINICAL,
    Clinical,
    Dates,
    Percentage,
    Season,
    find_seasons,
    season_year,
)
from pollenmon.monitor.store.values.pages import parse_selection
from pollenmon.monitor.store.values.reading import Selection, stream
from pollenmon.monitor.store.values.series import Series

Method = Literal["percentage", "clinical"]


@dataclass(frozen=True)
class SeasonRequest:
    method: Method = "percentage"
    taxa: list[str] | None = None
    first_month: int = 1
    percent: float = 95.0
    thresholds: str | None = None
    """The clinical method's day, week and high thresholds, as in 10,100,100."""


def _taxa(series: Series, request: SeasonRequest) -> list[str]:
    return list(parse_selection(series, "1d", request.taxa, None, None).taxa or ())


def _daily_means(db: Connection, series: Series, taxa: list[str]) -> tuple[Dates, Floats]:
    """Days × taxa. Today has a mean once enough of it is covered."""
    dates: list[date] = []
    means = [np.empty((0, len(taxa)))]
    for values in stream(db, series, Selection("1d", taxa)) if taxa else ():
        dates += [series.day.date_of(from_us(start)) for start in values.start_us.tolist()]
        means.append(values.concentration.copy())
    return np.array(dates, "datetime64[D]"), np.concatenate(means)


def _own_thresholds(text: str) -> Clinical:
    try:
        day, week, high = map(float, text.split(","))
    except ValueError:
        day = week = high = 0
    if not all(0 < number < np.inf for number in (day, week, high)):
        raise InputError("the thresholds are three numbers above zero: a day's, a week's sum and the high season's")
    return Clinical(day, week, high)


def _definitions(taxa: list[str], request: SeasonRequest) -> dict[str, Percentage | Clinical]:
    if request.method == "percentage":
        if not 0 < request.percent < 100 or request.thresholds:
            raise InputError("the percentage method takes a percent between 0 and 100, and no thresholds")
        return dict.fromkeys(taxa, Percentage(request.percent))
    if request.thresholds:
        return dict.fromkeys(taxa, _own_thresholds(request.thresholds))
    lacking = [taxon for taxon in taxa if taxon not in CLINICAL]
    if lacking and (request.taxa or lacking == taxa):
        raise InputError(f"the clinical method has no thresholds for {', '.join(lacking)}: give --thresholds")
    return {taxon: CLINICAL[taxon] for taxon in taxa if taxon in CLINICAL}


def seasons_of(db: Connection, series: Series, request: SeasonRequest, now: datetime) -> list[Season]:
    """By taxon and year. A year in which a taxon had no season is left out."""
    definitions = _definitions(_taxa(series, request), request)
    dates, means = _daily_means(db, series, list(definitions))
    return [
        season
        for (taxon, definition), column in zip(definitions.items(), means.T, strict=True)
        for season in find_seasons(taxon, dates, column, definition, series.day.date_of(now), request.first_month)
    ]


def _latest_day(dates: Dates, means: Floats, day: Day, now: datetime) -> date:
    measured: list[date] = dates[~np.isnan(means).all(axis=1)].tolist()
    return measured[-1] if measured else day.date_of(now)


def day_against_past_years(
    db: Connection, series: Series, history: Series, request: SeasonRequest, day: date | None, now: datetime
) -> list[DayInContext]:
    """The day is by default the series' latest with a mean. The past may come from another series."""
    taxa, month = _taxa(series, request), request.first_month
    dates, means = _daily_means(db, series, taxa)
    shared = [taxon for taxon in taxa if taxon in history.columns]
    past_dates, past_means = _daily_means(db, history, shared)
    if day and not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise InputError(f"the day must be within the years {FIRST_YEAR} to {LAST_YEAR}")
    day = day or _latest_day(dates, means, series.day, now)
    past = {t: day_in_each_year(past_dates, column, day, month) for t, column in zip(shared, past_means.T, strict=True)}
    return [
        day_in_context(
            taxon, day, season_year(day, month), day_in_each_year(dates, own, day, month), past.get(taxon, [])
        )
        for taxon, own in zip(taxa, means.T, strict=True)
    ]
