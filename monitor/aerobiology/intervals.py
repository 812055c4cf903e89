"""The intervals that means are taken over: UTC hours, three hours, and days in a zone from an hour."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError

Resolution = Literal["sample", "1h", "3h", "1d"]
Instants = NDArray[np.int64]
"""Microseconds since 1970 in UTC."""

HOUR_US = 3_600_000_000
DAY_US = 24 * HOUR_US
LENGTH_US = {"1h": HOUR_US, "3h": 3 * HOUR_US, "1d": DAY_US}
FIRST_YEAR, LAST_YEAR = 1900, 2200
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_us(instant: datetime) -> int:
    if instant.utcoffset() is None:
        raise InputError(f"the time {instant.isoformat()} has no UTC offset: add Z or one like +02:00")
    return (instant - _EPOCH) // _MICROSECOND


def from_us(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=int(microseconds))


@dataclass(frozen=True)
class Day:
    """What a day is: 23, 24 or 25 hours from this hour on the clocks of this zone."""

    zone: str = "UTC"
    start_hour: int = 0

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(f"{self.zone!r} is no time zone: use a name such as UTC or Europe/Zurich") from None
        if not 0 <= self.start_hour <= 23:
            raise InputError(f"a day starts at an hour from 0 to 23, not at {self.start_hour}")

    def start_of(self, day: date) -> datetime:
        """An hour that the clocks repeat starts the day the first time; one that they skip, as they jump."""
        return datetime.combine(day, time(self.start_hour), ZoneInfo(self.zone)).astimezone(UTC)

    def date_of(self, instant: datetime) -> date:
        """The date of the day that holds this instant."""
        local = instant.astimezone(ZoneInfo(self.zone)).date()
        return local if self.start_of(local) <= instant else local - timedelta(days=1)


@dataclass(frozen=True)
class Grid:
    """One way to cut time into intervals. Only days have a `day`."""

    resolution: Resolution
    day: Day | None = None

    @property
    def key(self) -> str:
        return self.resolution if self.day is None else f"{self.resolution} {self.day.zone} {self.day.start_hour}"

    @classmethod
    def from_key(cls, key: str) -> "Grid":
        resolution, *day = key.split()
        return cls(resolution, Day(day[0], int(day[1])) if day else None)  # type: ignore[arg-type]

    def edges(self, start_us: int, end_us: int) -> Instants:
        """The borders of the intervals that overlap this span, which must not be empty."""
        if self.day is None:
            length = LENGTH_US[self.resolution]
            return np.arange(start_us // length, (end_us - 1) // length + 2, dtype=np.int64) * length
        first, last = self.day.date_of(from_us(start_us)), self.day.date_of(from_us(end_us - 1))
        days = (first + timedelta(days=number) for number in range((last - first).days + 2))
        # A zone that crossed the date line has skipped a whole day.
        return np.unique(np.array([to_us(self.day.start_of(day)) for day in days], dtype=np.int64))


SOURCE = Grid("sample")
"""The intervals as they were measured."""


def parse_instant(text: str, day: Day) -> datetime:
    """An ISO 8601 time with its offset, or a date, which stands for the start of that day."""
    # A plus sign that was not escaped in an address arrives as a space.
    head, space, tail = text.strip().rpartition(" ")
    spelled = f"{head}+{tail}" if space and ":" in head and tail[:1].isdigit() else text.strip()
    try:
        instant = datetime.fromisoformat(spelled)
    except ValueError:
        raise InputError(f"{text[:40]!r} is no time: write 2023-04-10 or 2023-04-10T06:00:00Z") from None
    if not FIRST_YEAR <= instant.year <= LAST_YEAR:
        raise InputError(f"the time {text} is outside the years {FIRST_YEAR} to {LAST_YEAR}")
    return day.start_of(instant.date()) if len(spelled) <= len("2023-04-10") else from_us(to_us(instant))
