"""A file of concentrations, wide or tidy, as runs of a series."""

import re
import unicodedata
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.intervals import Day, Instants, from_us
from pollenmon.monitor.exchange.imports.atab import is_atab, read_atab
from pollenmon.monitor.exchange.imports.layout import Layout, column_taxon, find_layout, is_header
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.imports.tidying import check_names, with_second_header, without_remarks
from pollenmon.monitor.exchange.imports.timing import Timing, read_timing
from pollenmon.monitor.exchange.numbers import DecimalMark
from pollenmon.monitor.exchange.tables import Table, read_table
from pollenmon.taxa import known_id, taxon_id

MAX_SITES = 200
MAX_TAXA = 300
MAX_VALUES = 20_000_000
"""Intervals times taxa, of one station."""
MAX_CONCENTRATION = 1e7
_MISSING_CODES = (-99, -99.9, -999, -999.9, -9999, -99999)
_MARKS: dict[str | None, DecimalMark] = {"point": ".", "comma": ","}
_NO_OPTIONS, _UTC_DAY = ImportOptions(), Day()


@dataclass(frozen=True, eq=False)
class Run:
    """One station's intervals, in order of time."""

    start_us: Instants
    end_us: Instants
    taxa: list[str]
    concentration: Floats
    """Intervals × taxa, NaN where missing."""


@dataclass(frozen=True)
class Readings:
    sites: dict[str, Run]
    """By the name that the file gives each station, or "" if it gives none."""
    day: Day | None
    """What a day is, where the rows are days."""
    simulated: bool
    skipped_columns: list[str]
    notes: list[str]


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


def _run(timing: Timing, rows: Instants, taxa: list[str], codes: Instants, numbers: Floats, lines: list[int]) -> Run:
    """These rows in order of time. One that stands twice must agree with itself."""
    start, firsts, slots = np.unique(timing.start_us[rows], return_index=True, return_inverse=True)
    if len(start) * len(taxa) > MAX_VALUES:
        raise InputError(f"the file is past the limit of {MAX_VALUES:,} values: split it")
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
    return Run(start, end, kept, grid[:, filled])


def _site_key(name: str) -> str:
    return "".join(re.findall(r"[^\W_]", unicodedata.normalize("NFKC", name).casefold()))


def _sites(table: Table, layout: Layout) -> tuple[list[str], Instants]:
    """The stations, each as it is first spelled, and each row's."""
    spellings, rows = _codes([""] * len(table.lines) if layout.site is None else table.columns[layout.site])
    merged = _codes(list(map(_site_key, spellings)))[1]
    sites = [spellings[first] for first in np.unique(merged, return_index=True)[1]]
    if len(sites) > 1 and "" in sites:
        raise table.bad_cell(layout.site or 0, "", "names no station, unlike other rows")
    return sites, merged[rows]


def _of_site(table: Table, layout: Layout, site: str) -> Table:
    sites, rows = _sites(table, layout)
    keys = list(map(_site_key, sites))
    if _site_key(site) not in keys:
        raise InputError(f"there is no station {site}; the file names {', '.join(sites[:30]) or 'none'}")
    return table.where((rows == keys.index(_site_key(site))).tolist())


def _notes(layout: Layout, timing: Timing, sites: list[str], taxa: list[str]) -> list[str]:
    unlisted = [taxon for taxon in taxa if known_id(taxon) is None]
    choice = "; --daily chooses between d0 and d1" * (layout.meteoswiss != "h0")
    notes = {
        f"took MeteoSwiss's {layout.meteoswiss} columns{choice}": bool(layout.meteoswiss),
        timing.note: True,
        f"each of the file's {len(sites)} stations is a series of its own; --site takes only one": len(sites) > 1,
        f"these are not listed taxa, and are kept under their own names: {', '.join(unlisted)}": bool(unlisted),
    }
    return [note for note, holds in notes.items() if holds]


def _readings(table: Table, options: ImportOptions, station_day: Day) -> Readings:
    table = with_second_header(table)
    layout = find_layout(table, options)
    check_names(table, layout)
    table, notes = without_remarks(table, layout)
    table = _of_site(table, layout, options.site) if options.site else table
    sites, site_codes = _sites(table, layout)
    (taxa, codes), numbers = _taxa(table, layout), _concentrations(table, layout, options)
    if len(sites) > MAX_SITES or len(taxa) > MAX_TAXA:
        raise InputError(f"the file is past the limit of {MAX_SITES} stations or {MAX_TAXA} taxa")
    timing = read_timing(table, layout, options, station_day, site_codes * len(taxa) + codes[:, 0])
    rows = {site: np.flatnonzero(site_codes == code) for code, site in enumerate(sites)}
    runs = {site: _run(timing, rows[site], taxa, codes, numbers, table.lines) for site in sites}
    mark = table.find("simulated")
    used = {*layout.times, *layout.values, *layout.alternatives, layout.taxon, layout.site, mark}
    return Readings(
        {site: run for site, run in runs.items() if run.taxa},
        timing.day,
        mark is not None and any(cell.lower() in ("true", "yes", "1") for cell in set(table.columns[mark])),
        [
            name or f"column {n + 1}"
            for n, name in enumerate(table.header)
            if n not in used and (name or any(table.columns[n]))
        ],
        notes + _notes(layout, timing, sites, taxa),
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
