"""Pollen seasons from daily means, as the R package AeRobiology 2.0.4 finds them without interpolation.

Days without a value are dropped, so a window counts rows and not calendar days.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pollenmon.monitor.aerobiology.concentration import Floats

Dates = NDArray[np.datetime64]
QUIET_DAYS = 14
"""The last season of a record is still running until the record goes on for this long after its end."""


@dataclass(frozen=True)
class Percentage:
    """The days that hold the middle `percent` of the year's sum."""

    percent: float = 95.0

    def limits(self, values: Floats) -> tuple[int, int | None] | None:
        limit = values.sum() * (100 - self.percent) / 200
        if not limit > 0:
            return None
        after = np.flatnonzero(np.cumsum(values[::-1])[::-1] < limit)
        return int(np.argmax(np.cumsum(values) >= limit)), int(after[0]) - 1 if len(after) else None


@dataclass(frozen=True)
class Clinical:
    """The EAACI's definition (Pfaar et al. 2017). All three are in grains/m³."""

    threshold: float
    window_sum: float
    high: float

    def _first(self, values: Floats) -> int | None:
        windows = sliding_window_view(np.append(values, np.zeros(6)), 7)
        largest = np.sort(windows)[:, -5:]
        starts = (values >= self.threshold) & (largest[:, 0] >= self.threshold) & (largest.sum(1) >= self.window_sum)
        return int(starts.argmax()) if starts.any() else None

    def limits(self, values: Floats) -> tuple[int, int | None] | None:
        first, from_last = self._first(values), self._first(values[::-1])
        return None if first is None or from_last is None else (first, len(values) - 1 - from_last)

    def high_limits(self, values: Floats) -> tuple[int, int] | None:
        runs = np.flatnonzero(sliding_window_view(np.append(values, [0, 0]), 3).min(axis=1) >= self.high)
        return (int(runs[0]), int(runs[-1]) + 2) if len(runs) else None


CLINICAL = {
    "betula": Clinical(10, 100, 100),
    **dict.fromkeys(("poaceae", "ambrosia"), Clinical(3, 30, 50)),
    **dict.fromkeys(("cupressaceae", "olea"), Clinical(20, 200, 100)),
}


@dataclass(frozen=True)
class Season:
    taxon: str
    year: int
    start: date
    peak: date
    end: date | None
    peak_concentration: float
    integral: float
    """The sum of the daily means from start to end, in grains·day/m³."""
    annual_integral: float
    coverage: float
    """The share of the days from start to end that have a value."""
    complete: bool
    running: bool
    high_start: date | None = None
    high_end: date | None = None


def season_year(day: date, first_month: int) -> int:
    """A year that starts in another month than January is named for the calendar year in which it ends."""
    return day.year + (1 < first_month <= day.month)


def year_start(year: int, first_month: int) -> date:
    return date(year - (first_month > 1), first_month, 1)


def by_year(dates: Dates, values: Floats, first_month: int) -> Iterator[tuple[int, list[date], Floats]]:
    """The days that have a value."""
    days: list[date] = dates[~np.isnan(values)].tolist()
    known, years = values[~np.isnan(values)], np.array([season_year(day, first_month) for day in days])
    for year, first, count in zip(*np.unique(years, return_index=True, return_counts=True), strict=True):
        yield int(year), days[first : first + count], known[first : first + count]


def _is_running(days: list[date], last: int | None, usual_end: date | None) -> bool:
    """For a year that the record does not finish. A few stray grains before the usual time are not a past season."""
    return last is None or (days[-1] - days[last]).days < QUIET_DAYS or (usual_end is not None and days[-1] < usual_end)


def find_seasons(
    taxon: str, dates: Dates, values: Floats, definition: Percentage | Clinical, today: date, first_month: int = 1
) -> list[Season]:
    """`values` are the daily means on `dates`, which rise, and NaN where there is none."""
    seasons: list[Season] = []
    years = list(by_year(dates, values, first_month))
    for year, days, means in years:
        if (limits := definition.limits(means)) is None:
            continue
        first, last = limits
        this_year = year == season_year(today, first_month)
        ends = [(past.end - year_start(past.year, first_month)).days for past in seasons if past.end and this_year]
        usual_end = year_start(year, first_month) + timedelta(median(ends) - QUIET_DAYS) if ends else None
        unfinished = year == years[-1][0] and season_year(days[-1] + timedelta(1), first_month) == year
        running = unfinished and _is_running(days, last, usual_end)
        stop = len(days) - 1 if running or last is None else last
        coverage = (stop - first + 1) / ((days[stop] - days[first]).days + 1)
        high = definition.high_limits(means) if isinstance(definition, Clinical) else None
        # The percentage method's end is the day before a certain row. It has none if that day was not counted.
        by_share = isinstance(definition, Percentage)
        ended = not running and last is not None and not (by_share and (days[last + 1] - days[last]).days > 1)
        settled = ended and not (by_share and this_year and unfinished)  # its dates move while the sum grows
        seasons.append(
            Season(
                taxon,
                year,
                start=days[first],
                peak=days[int(means.argmax())],
                end=days[stop] if ended else None,
                peak_concentration=float(means.max()),
                integral=float(means[first : stop + 1].sum()),
                annual_integral=float(means.sum()),
                coverage=coverage,
                complete=settled and coverage == 1 and first > 0 and stop < len(days) - 1,
                running=running,
                high_start=days[high[0]] if high else None,
                high_end=days[high[1]] if high and not running else None,
            )
        )
    return seasons
