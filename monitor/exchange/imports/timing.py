"""The interval of each row of a table. What cannot be known is asked for, never guessed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, tzinfo

import numpy as np

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.intervals import DAY_US, HOUR_US, Day, Instants, to_us
from pollenmon.monitor.exchange.imports.layout import Layout
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.imports.stamps import Stamp, is_day_first, parse_stamp, parse_zone
from pollenmon.monitor.exchange.tables import Table

_MINUTE_US = HOUR_US // 60
_METEOSWISS = {
    "h0": {"timezone": "UTC", "stamp": "end", "interval_minutes": 60},
    "d0": {"timezone": "UTC", "stamp": "start", "day_start_hour": 6},
    "d1": {"timezone": "UTC", "stamp": "start", "day_start_hour": 0},
}


@dataclass(frozen=True)
class Timing:
    start_us: Instants
    end_us: Instants
    note: str
    """How the times were read."""
    day: Day | None = None
    """What a day is, where the rows are days."""


@dataclass(frozen=True)
class _Stamps:
    distinct: list[Stamp]
    rows: Instants
    """Each row's place among the distinct stamps."""

    @property
    def are_dates(self) -> bool:
        return all(stamp.moment.tzinfo is None and stamp.moment.time() == time() for stamp in self.distinct)


def _joined(parts: Sequence[str]) -> str:
    """Year, month and day, or a date, and then perhaps a time, an hour, or an hour and a minute."""
    day, clock = ("-".join(parts[:3]), parts[3:]) if len(parts) > 2 else (parts[0], parts[1:])
    if len(clock) == 2 or (clock and clock[0].isdecimal()):
        clock = [f"{clock[0]}:{(clock[1] if len(clock) == 2 else '').zfill(2)}"]
    return " ".join([day.removesuffix(" 00:00:00") if clock else day, *clock]).strip()


def _read_stamps(table: Table, places: Sequence[int], options: ImportOptions) -> _Stamps:
    columns = [table.columns[place] for place in places]
    texts = columns[0] if len(columns) == 1 else list(map(_joined, zip(*columns, strict=True)))
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    day_first = options.dates == "day-first" if options.dates else is_day_first(numbers)
    distinct = []
    for text in numbers:
        try:
            distinct.append(parse_stamp(text, day_first))
        except ValueError:
            line, column = table.lines[texts.index(text)], table.header[places[0]]
            raise InputError(f"line {line}, column {column}: {text[:60]!r} is not a date or a time") from None
    return _Stamps(distinct, np.array([numbers[text] for text in texts], np.int64))


def _day(options: ImportOptions, station_day: Day) -> Day:
    if options.timezone is None:
        return replace(station_day, start_hour=options.day_start_hour or 0)
    zone = parse_zone(options.timezone)
    offset = zone.utcoffset(None)
    if offset and offset % timedelta(hours=1):
        raise InputError(f"days need a zone's name, such as Asia/Kolkata, in place of {options.timezone}")
    name = str(zone) if not offset else f"Etc/GMT{-offset // timedelta(hours=1):+d}"  # whose sign is inverted
    return Day(name, options.day_start_hour or 0)


def _day_starts(stamps: _Stamps, day: Day, days_later: int) -> Instants:
    dates = (stamp.moment.date() + timedelta(days_later) for stamp in stamps.distinct)
    return np.array([to_us(day.start_of(each)) for each in dates], np.int64)[stamps.rows]


def _days(first: _Stamps, last: _Stamps | None, options: ImportOptions, day: Day) -> Timing:
    note = f"rows are days from {day.start_hour:02d}:00 in {day.zone}"
    back = int(last is None and options.stamp == "end" and any(stamp.has_time for stamp in first.distinct))
    start, end = _day_starts(first, day, -back), _day_starts(last or first, day, 1 - back)
    # Of two dates, the second is the last day, unless that would make the rows overlap.
    if last and ((before := _day_starts(last, day, 0)) > start).all():
        end = before if np.isin(before, start).any() or not np.isin(end, start).any() else end
    return Timing(start, end, note, day)


def _instants(stamps: _Stamps, zone: tzinfo | None, group: Instants) -> Instants:
    """Of an hour that the clocks repeat, the row that comes later in time within its group is the second."""
    moments = [stamp.moment for stamp in stamps.distinct]
    if zone is None and (naive := next((moment for moment in moments if moment.tzinfo is None), None)):
        raise InputError(f"{naive} has no time zone: give --timezone, such as UTC, Europe/Zurich or +01:00")
    first, second = (
        np.array([to_us(m if m.tzinfo else m.replace(tzinfo=zone, fold=fold)) for m in moments]) for fold in (0, 1)
    )
    instants: Instants = first[stamps.rows]
    for place in np.flatnonzero(second < first).tolist():
        _check_skipped(moments[place], np.isin(first[first == second], first[place]).any(), zone)
    repeated = np.flatnonzero((second > first)[stamps.rows]).tolist()
    seen: Counter[tuple[int, int]] = Counter()
    for row in repeated if instants[0] <= instants[-1] else reversed(repeated):
        key = (int(group[row]), int(instants[row]))
        instants[row] = second[stamps.rows[row]] if seen[key] else instants[row]
        seen[key] += 1
    return instants


def _check_skipped(moment: datetime, collides: np.bool_, zone: tzinfo | None) -> None:
    if collides:
        raise InputError(f"the clocks of {zone} skip {moment}: for winter time all year, give an offset as --timezone")


def _step_us(gaps: Instants, options: ImportOptions) -> int:
    if options.interval_minutes:
        return options.interval_minutes * _MINUTE_US
    if not len(gaps):
        raise InputError("one time does not show how long its interval is: give --interval-minutes")
    steps, counts = np.unique(gaps, return_counts=True)
    return int(steps[counts.argmax()])


def _from_stamps(instants: Instants, stamp: str, options: ImportOptions, zone_note: str) -> Timing:
    distinct, rows = np.unique(instants, return_inverse=True)
    gaps = np.diff(distinct)
    step = _step_us(gaps, options)
    # Stamps that follow the clocks are an hour closer, or further apart, on the day that these change.
    lengths = np.where((abs(gaps - step) == HOUR_US) & (step >= 2 * HOUR_US), gaps, step)
    if (gaps < lengths).any():
        raise InputError(
            f"the rows are {step / _MINUTE_US:g} minutes apart, but some only {gaps.min() / _MINUTE_US:g}: "
            "give --interval-minutes, or the columns start and end"
        )
    note = f"each time is the {stamp} of {step / _MINUTE_US:g} minutes{zone_note}"
    if stamp == "start":
        return Timing(instants, instants + np.append(lengths, step)[rows], note)
    return Timing(instants - np.append(step, lengths)[rows], instants, note)


def _with_what_the_file_says(table: Table, layout: Layout, options: ImportOptions) -> ImportOptions:
    said: dict[str, object] = dict(_METEOSWISS.get(layout.meteoswiss or "", {}))
    for place in layout.times:
        if zone := re.search(
            r"(?<![a-z])(?:utc|gmt)(?:\s*[-+]\d\d?(?::?\d\d)?)?(?![a-z])", table.header[place].lower()
        ):
            said["timezone"] = zone[0]
    if not layout.stamp:
        said["stamp"] = "start" if layout.start else "end"
    return options.model_copy(update={name: value for name, value in said.items() if getattr(options, name) is None})


def read_timing(table: Table, layout: Layout, options: ImportOptions, station_day: Day, group: Instants) -> Timing:
    """Rows of one `group` are of one site, and of one taxon if the rows name it."""
    options = _with_what_the_file_says(table, layout, options)
    first = _read_stamps(table, layout.stamp or layout.start or layout.end, options)
    last = _read_stamps(table, layout.end, options) if layout.start and layout.end else None
    whole_days = options.interval_minutes in (None, DAY_US // _MINUTE_US) and (last is None or last.are_dates)
    if (first.are_dates and whole_days) or layout.meteoswiss in ("d0", "d1"):
        return _days(first, last, options, _day(options, station_day))
    zone = parse_zone(options.timezone) if options.timezone else None
    zone_note = f", in {zone} where it has no offset" if zone else ""
    if options.stamp is None:
        also = "" if zone or first.distinct[0].moment.tzinfo else ", and their zone: give --timezone, such as UTC"
        raise InputError(f"the file does not say what its times mean: give --stamp start or --stamp end{also}")
    instants = _instants(first, zone, group)
    if last is None:
        return _from_stamps(instants, options.stamp, options, zone_note)
    end = _instants(last, zone, group)
    if layout.start[0] == layout.end[0]:  # one date, and two times of day: from 22:00 to 00:00
        end = np.where(end <= instants, end + DAY_US, end)
    return Timing(instants, end, f"rows give their start and end{zone_note}")
