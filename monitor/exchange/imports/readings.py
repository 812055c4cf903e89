"""A file of concentrations, wide or tidy, as runs of a series."""

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.intervals import Day, Instants, from_us
from pollenmon.monitor.aerobiology.values import Values, given_cells
from pollenmon.monitor.exchange.imports.atab import is_atab, read_atab
from pollenmon.monitor.exchange.imports.layout import Layout, column_taxon, find_layout, is_header
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.imports.timing import Timing, read_timing
from pollenmon.monitor.exchange.numbers import DecimalMark
from pollenmon.monitor.exchange.tables import Table, read_table
from pollenmon.taxa import taxon_id

MAX_SITES = 200
MAX_TAXA = 300
MAX_CONCENTRATION = 1e7
_MISSING_CODES = (-99, -99.9, -999, -999.9, -9999, -99999)
_MARKS: dict[str | None, DecimalMark] = {"point": ".", "comma": ","}
_SUMMARY = re.compile(r"(grand |sub)?(total|sum|somme|gesamt|mean|average|mittel|moyenne|max|min)", re.IGNORECASE)
_NO_OPTIONS, _UTC_DAY = ImportOptions(), Day()


@dataclass(frozen=True)
class Readings:
    sites: dict[str, Values]
    """By the name that the file gives each station, or "" if it gives none."""
    day: Day | None
    """What a day is, where the rows are days."""
    simulated: bool
    skipped_columns: list[str]
    notes: list[str]


def _without_remarks(table: Table, layout: Layout) -> tuple[Table, list[str]]:
    """Rows of units or totals, and footnotes, have no date. A row that has values and no such label must have one."""
    dates = table.columns[layout.times[0]]
    doubtful = {text for text in set(dates) if not text[:1].isdecimal()}
    keep = [True] * len(dates)
    for row in (row for row, text in enumerate(dates) if text in doubtful):
        labels = [
            column[row]
            for place, column in enumerate(table.columns)
            if place != layout.taxon or not row + 1 < len(dates)
        ]
        has_values = any(re.fullmatch(r"[\d.,'’\s]+", table.columns[place][row]) for place in layout.values)
        is_dated = len(re.findall(r"\d+", dates[row])) > 1
        keep[row] = (is_dated or has_values) and not any(map(_SUMMARY.match, labels[: 1 if is_dated else None]))
        keep[row] &= has_values or sum(map(bool, labels)) > 1 or len(dates[row]) < 20
    if all(keep):
        return table, []
    if not any(keep):
        raise InputError(f"no row has a date in the column {table.header[layout.times[0]]}")
    lines = [str(line) for line, kept in zip(table.lines, keep, strict=True) if not kept]
    return table.where(keep), [f"lines without a date were left out: {', '.join(lines[:10])}{' …' * (len(lines) > 10)}"]


def _codes(cells: list[str]) -> tuple[list[str], Instants]:
    numbers = {text: number for number, text in enumerate(dict.fromkeys(cells))}
    return list(numbers), np.array([numbers[text] for text in cells], np.int64)


def _row_taxon(table: Table, place: int, name: str) -> str:
    if "\ufffd" in name:
        raise table.bad_cell(place, name, "is not UTF-8: give --encoding, such as cp1252")
    try:
        return column_taxon(name) or taxon_id(name)
    except InputError:
        raise table.bad_cell(place, name, "is not a taxon's name") from None


def _taxa(table: Table, layout: Layout) -> tuple[list[str], Instants]:
    """The taxa, and for each value which of them it is of."""
    if layout.taxon is None:
        return list(layout.values.values()), np.arange(len(layout.values))[None].repeat(len(table.lines), 0)
    names, rows = _codes(table.columns[layout.taxon])
    taxa, merged = _codes([_row_taxon(table, layout.taxon, name) for name in names])
    return taxa, merged[rows][:, None]


def _concentrations(table: Table, layout: Layout, options: ImportOptions) -> Floats:
    places = list(layout.values)
    numbers = table.numbers(places, _MARKS.get(options.decimal))
    numbers[np.isin(numbers, [*_MISSING_CODES, np.nan if options.missing is None else options.missing])] = np.nan
    for row, column in np.argwhere((numbers < 0) | (numbers > MAX_CONCENTRATION))[:1].tolist():
        text = table.columns[places[column]][row]
        raise table.bad_cell(places[column], text, "is no concentration: if it stands for no value, give --missing")
    if np.isnan(numbers).all():
        raise InputError("every value is missing")
    return numbers


def _values(
    timing: Timing, rows: Instants, taxa: list[str], codes: Instants, numbers: Floats, lines: list[int]
) -> Values:
    """These rows in order of time. One that stands twice must agree with itself."""
    start, firsts, slots = np.unique(timing.start_us[rows], return_index=True, return_inverse=True)
    end = timing.end_us[rows][firsts]
    clashes = (timing.end_us[rows] != end[slots]) | np.append(False, start[1:] < end[:-1])[slots]
    for problem, complaint in (
        (end[slots] <= start[slots], "does not end after it starts"),
        (clashes, "overlaps another"),
    ):
        if problem.any():
            raise InputError(f"line {lines[rows[problem.argmax()]]}: its interval {complaint}")
    row, column = np.nonzero(~np.isnan(numbers[rows]))
    places, given = (slots[row], codes[rows[row], column]), numbers[rows[row], column]
    grid = np.full((len(start), len(taxa)), np.nan)
    grid[places] = given
    for at in np.flatnonzero(grid[places] != given)[:1].tolist():
        what = f"{taxa[places[1][at]]} at {from_us(start[places[0][at]]).isoformat()}"
        raise InputError(f"line {lines[rows[row[at]]]}: {what} has another value further down")
    filled = ~np.isnan(grid).all(axis=0)
    kept = [taxon for taxon, has_values in zip(taxa, filled, strict=True) if has_values]
    return replace(Values.null(start, end, kept), cells=given_cells(grid[:, filled]))


def _of_site(table: Table, layout: Layout, site: str | None) -> Table:
    if site is None:
        return table
    cells = [] if layout.site is None else table.columns[layout.site]
    keep = [cell.casefold() == site.casefold() for cell in cells]
    if not any(keep):
        raise InputError(f"there is no station {site}; the file names {', '.join(sorted(set(cells))[:30]) or 'none'}")
    return table.where(keep)


def _readings(table: Table, options: ImportOptions, station_day: Day) -> Readings:
    layout = find_layout(table, options)
    table, notes = _without_remarks(table, layout)
    table = _of_site(table, layout, options.site)
    sites, site_codes = _codes([""] * len(table.lines) if layout.site is None else table.columns[layout.site])
    if len(sites) > 1 and "" in sites:
        raise table.bad_cell(layout.site or 0, "", "names no station, unlike other rows")
    (taxa, codes), numbers = _taxa(table, layout), _concentrations(table, layout, options)
    if len(sites) > MAX_SITES or len(taxa) > MAX_TAXA:
        raise InputError(f"the file is past the limit of {MAX_SITES} stations or {MAX_TAXA} taxa")
    timing = read_timing(table, layout, options, station_day, site_codes * len(taxa) + codes[:, 0])
    rows = {site: np.flatnonzero(site_codes == code) for code, site in enumerate(sites)}
    runs = {site: _values(timing, rows[site], taxa, codes, numbers, table.lines) for site in sites}
    mark = table.find("simulated")
    used = {*layout.times, *layout.values, layout.taxon, layout.site, mark}
    if layout.meteoswiss:
        notes.append(f"took MeteoSwiss's {layout.meteoswiss} columns")
    return Readings(
        {site: values for site, values in runs.items() if values.taxa},
        timing.day,
        mark is not None and any(cell.lower() in ("true", "yes", "1") for cell in set(table.columns[mark])),
        [
            name or f"column {n + 1}"
            for n, name in enumerate(table.header)
            if n not in used and (name or any(table.columns[n]))
        ],
        [*notes, timing.note],
    )


def read_concentrations(path: Path, options: ImportOptions = _NO_OPTIONS, station_day: Day = _UTC_DAY) -> Readings:
    """Rows with only a date are days in the zone of `station_day`, unless the options or the file name another."""
    if path.is_file() and is_atab(path):
        table, options = read_atab(path), options.model_copy(update={"interval_minutes": 60})
    else:
        wanted = "a date or time, and either a column for each taxon or the columns taxon and concentration"
        accepts = partial(is_header, options=options)
        table = read_table(path, accepts, wanted=wanted, sheet=options.sheet, encoding=options.encoding)
    try:
        return _readings(table, options, station_day)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
