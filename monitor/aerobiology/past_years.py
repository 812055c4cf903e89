"""One day beside the same day in earlier years."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from statistics import median

from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.seasons import Dates, by_year, season_year


@dataclass(frozen=True)
class DayOfYear:
    year: int
    concentration: float | None
    integral: float
    """The sum of the year's daily means up to and with this day."""


@dataclass(frozen=True)
class DayInContext:
    """The figures of the past are of the years that have a value on this day."""

    taxon: str
    day: date
    concentration: float | None
    integral: float | None
    past_minimum: float | None
    past_median: float | None
    past_maximum: float | None
    past_median_integral: float | None
    past: list[DayOfYear]


def day_in_each_year(dates: Dates, values: Floats, day: date, first_month: int) -> list[DayOfYear]:
    """In a year without a 29 February, the 28th stands in for it."""
    found = []
    for year, days, means in by_year(dates, values, first_month):
        number = day.year + year - season_year(day, first_month)
        same = date(number, day.month, min(day.day, monthrange(number, day.month)[1]))
        so_far = sum(each <= same for each in days)
        if so_far:
            value = float(means[so_far - 1]) if days[so_far - 1] == same else None
            found.append(DayOfYear(year, value, float(means[:so_far].sum())))
    return found


def day_in_context(taxon: str, day: date, year: int, own: list[DayOfYear], history: list[DayOfYear]) -> DayInContext:
    now = next((each for each in own if each.year == year), None)
    past = [each for each in history if each.year < year and each.concentration is not None]
    means = [each.concentration for each in past if each.concentration is not None]
    return DayInContext(
        taxon,
        day,
        concentration=now.concentration if now else None,
        integral=now.integral if now else None,
        past_minimum=min(means, default=None),
        past_median=median(means) if past else None,
        past_maximum=max(means, default=None),
        past_median_integral=median(each.integral for each in past) if past else None,
        past=past,
    )
