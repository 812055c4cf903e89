"""Pollen calendars as tables: a bundled one, or a station's own."""

import re
from collections.abc import Sequence
from pathlib import Path

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology import calendar
from pollenmon.monitor.aerobiology.calendar import Calendar, Flowering, day_number
from pollenmon.monitor.exchange.tables import column_key, read_table
from pollenmon.taxa import taxon_id

BUNDLED = {"luxembourg": Path(calendar.__file__).with_name("calendar_luxembourg.csv")}
_DAY = re.compile(r"(?:\d{4}-)?(?P<month>\d\d?)-(?P<day>\d\d?)|(?P<day_first>\d\d?)\.(?P<month_last>\d\d?)\.(?:\d{4})?")


def _day_number(text: str) -> int:
    if (match := _DAY.fullmatch(text)) is None:
        raise InputError(f"{text!r} is not a day such as 04-25 (month, day) or 25.04.")
    return day_number(int(match["month"] or match["month_last"]), int(match["day"] or match["day_first"]))


def _is_header(cells: Sequence[str]) -> bool:
    keys = set(map(column_key, cells))
    return "taxon" in keys and bool(keys & {"start", "median_start"}) and bool(keys & {"end", "median_end"})


def load_calendar(name: str | Path, folder: Path = Path()) -> Calendar:
    """A bundled calendar by its name, or else a table whose path starts at `folder`."""
    path = BUNDLED.get(str(name).lower(), folder / name)
    if not path.is_file():
        raise InputError(f"the calendar {name} is neither a file nor one of {', '.join(BUNDLED)}")
    table = read_table(path, _is_header, wanted="the columns taxon, start and end")
    starts, ends = ("start", "median_start"), ("end", "median_end")
    columns = [table.cells(*names) for names in (("earliest_start", *starts), starts, ends, ("latest_end", *ends))]
    flowering = {}
    for line, taxon, earliest, start, end, latest in zip(table.lines, table.cells("taxon"), *columns, strict=True):
        try:
            if taxon_id(taxon) in flowering:
                raise InputError(f"{taxon} stands twice")
            flowering[taxon_id(taxon)] = Flowering(*map(_day_number, (earliest or start, start, end, latest or end)))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}") from error
    return Calendar(flowering)
