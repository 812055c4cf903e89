"""Dates and times as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.intervals import FIRST_YEAR, LAST_YEAR

_MONTHS = (
    "ja|gen|ene",
    "f",
    "mar|mär|mrz",
    "ap|av|ab",
    "ma[iyg]",
    "jun|juin|giu",
    "jul|juil|lug",
    "au|ao|ag",
    "s",
    "o",
    "n",
    "d",
)
_STAMP = re.compile(
    r"(?P<date>.+?)(?:(?:(?<=\d)t|,?\s+)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?P<half>[ap]m)?\s*(?P<zone>z|utc|gmt|(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?)?)?"
)
_OFFSET = re.compile(r"(?:utc|gmt|z)?\s*(?:(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?")
_COMPACT = re.compile(r"((?:19|2[01])\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)?(\d\d)?(z)?)?(?:[.,]0+)?")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_UNIX = re.compile(r"1[0-8]\d{8}")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_SERIAL_EPOCH = datetime.combine(date(1899, 12, 30), time())


@dataclass(frozen=True)
class Stamp:
    moment: datetime
    """Naive unless the text gave an offset."""
    has_time: bool


def parse_zone(name: str) -> tzinfo:
    """An IANA zone in any case, or a fixed offset such as +01:00 or UTC+1."""
    folded = name.strip().lower()
    if folded and (match := _OFFSET.fullmatch(folded)) and int(match["hours"] or 0) <= 14:
        offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
        return timezone(-offset if match["sign"] == "-" else offset)
    for known in available_timezones():
        if known.lower() == folded:
            return ZoneInfo(known)
    raise InputError(f"{name!r} is no time zone: give one such as UTC, Europe/Zurich or +01:00")


def is_day_first(texts: Iterable[str]) -> bool:
    """Whether 01/02/2024 is in February. A number above 12 decides, and dates with points always have the day first."""
    matches = [match for text in texts if (match := _YEAR_LAST.match(text))]
    if any(int(match[1]) > 12 for match in matches):
        return True
    if any(int(match[3]) > 12 for match in matches):
        return False
    for match in matches:
        if match[2] != "." and int(match[1]) != int(match[3]):
            raise InputError(f"{match[0]} can be read in two ways: give --dates day-first or --dates month-first")
    return True


def _full_year(text: str) -> int:
    return int(text) if len(text) > 2 else int(text) + (1900 if int(text) >= 69 else 2000)  # as POSIX does


def _date(text: str, day_first: bool) -> date:
    parts = re.findall(r"\d+|[^\W\d_]{3,}", text)
    parts = parts[1:] if len(parts) == 4 and parts[0].isalpha() else parts  # a weekday
    numbers, words = [part for part in parts if part.isdecimal()], [part for part in parts if not part.isdecimal()]
    if words:
        (name,), (day, year) = words, numbers[::-1] if numbers and len(numbers[0]) == 4 else numbers
        month = [bool(re.match(start, name)) for start in _MONTHS].index(True) + 1
        return date(_full_year(year), month, int(day))
    first, second, third = numbers
    if len(first) == 4:
        return date(int(first), int(second), int(third))
    return date(_full_year(third), *map(int, (second, first) if day_first else (first, second)))


def _at(day: date, hour: int, minute: int, second: int, zone: str | None) -> datetime:
    """24:00 is the end of the day."""
    if minute > 59 or second > 59 or (hour, minute, second) > (24, 0, 0):
        raise ValueError(hour)
    return datetime.combine(day, time(), parse_zone(zone) if zone else None) + timedelta(0, second, 0, 0, minute, hour)


def _parse(text: str, day_first: bool) -> Stamp:
    if match := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        return Stamp(_at(date(year, month, day), hour, minute, second, match[7]), match[4] is not None)
    if _UNIX.fullmatch(text):
        return Stamp(datetime.fromtimestamp(int(text), UTC), True)
    if _SERIAL.fullmatch(text):
        minutes = round(float(text.replace(",", ".")) * 1440)
        return Stamp(_SERIAL_EPOCH + timedelta(minutes=minutes), minutes % 1440 > 0)
    if len(text) > 60 or (match := _STAMP.fullmatch(text)) is None:
        raise ValueError(text)
    hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
    hour = hour % 12 + 12 * (match["half"] == "pm") if match["half"] else hour
    when = match["date"]
    on = _parse(when, day_first).moment.date() if when.isdecimal() and when != text else _date(when, day_first)
    return Stamp(_at(on, hour, minute, second, match["zone"]), match["hour"] is not None)


def parse_stamp(text: str, day_first: bool) -> Stamp:
    """Raises ValueError for a text that is not a date of the years that a series can hold."""
    try:
        stamp = _parse(unicodedata.normalize("NFKC", text).lower(), day_first)
    except OverflowError:
        raise ValueError(text) from None
    if not FIRST_YEAR <= stamp.moment.year <= LAST_YEAR:
        raise ValueError(text)
    return stamp
