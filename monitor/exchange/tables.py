"""A CSV or xlsx file as people save it: any separator, a title above the header, empty rows."""

import csv
import itertools
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError, NotFoundError
from pollenmon.monitor.exchange.numbers import DecimalMark, decimal_mark, parse_number

MAX_TABLE_BYTES = 512 * 2**20
"""Of a text file, or of a workbook once it is unpacked."""
MAX_COLUMNS = 1000
MAX_CELLS = 60_000_000
HEADER_WITHIN_ROWS = 100

_SEPARATORS = ";\t,| "
Row = tuple[int, list[str]]
"""A line's number and its cells."""
IsHeader = Callable[[Sequence[str]], bool]


def column_key(name: str) -> str:
    """What is left of a column's name without its case, punctuation, and any unit in brackets."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", name.casefold())))


@dataclass(frozen=True)
class Table:
    header: list[str]
    columns: list[list[str]]
    """The cells below the header, without the space around them."""
    lines: list[int]
    """Each row's number in the file."""
    above: list[list[str]]
    """The rows before the header."""
    separator: str | None = None
    """None for a workbook."""

    def find(self, *names: str) -> int | None:
        """The place of the column with the first of these names that the header has."""
        keys = [column_key(name) for name in self.header]
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def cells(self, *names: str) -> list[str]:
        place = self.find(*names)
        if place is None:
            raise InputError(f"the table has no column {names[0]}")
        return self.columns[place]

    def where(self, keep: Sequence[bool]) -> Self:
        columns = [list(itertools.compress(column, keep)) for column in self.columns]
        return replace(self, columns=columns, lines=list(itertools.compress(self.lines, keep)))

    def numbers(self, places: Sequence[int], mark: DecimalMark | None = None) -> NDArray[np.float64]:
        """These columns as an array of rows, with NaN where a cell has no value."""
        distinct = [dict.fromkeys(self.columns[place]) for place in places]
        mark = mark or decimal_mark(itertools.chain(*distinct), point_is_usual=self.separator in (",", " ", None))
        numbers = np.empty((len(self.lines), len(places)))
        for column, (place, texts) in enumerate(zip(places, distinct, strict=True)):
            parsed = {text: self._number(place, text, mark) for text in texts}
            numbers[:, column] = [parsed[text] for text in self.columns[place]]
        return numbers

    def _number(self, place: int, text: str, mark: DecimalMark) -> float:
        try:
            return parse_number(text, mark)
        except ValueError:
            raise self.bad_cell(place, text, "is not a number") from None

    def bad_cell(self, place: int, text: str, complaint: str) -> InputError:
        line = self.lines[self.columns[place].index(text)]
        return InputError(f"line {line}, column {self.header[place]}: {text[:60]!r} {complaint}")


def _text_rows(path: Path, separator: str, encoding: str) -> Iterator[Row]:
    with path.open(encoding=encoding, errors="replace") as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        for cells in reader:
            yield reader.line_num, [sys.intern(cell.strip()) for cell in cells]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)  # a filled-down series of times drifts
        shows_time = value.time() != time() or "h" in cell.number_format.lower()
        return str(value if shows_time else value.date())
    if isinstance(value, timedelta):
        return "{}:{:02d}".format(*divmod(round(value.total_seconds() / 60), 60))
    return "" if value is None else sys.intern(str(value).strip())


def _sheets(path: Path, sheet: str | None) -> Iterator[tuple[str, Iterator[Row]]]:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
        chosen: list[Any] = [each for each in book.worksheets if (sheet or each.title).lower() == each.title.lower()]
        if not chosen:
            raise InputError(f"there is no sheet {sheet!r}, only {', '.join(book.sheetnames)}")
        for each in chosen:
            each.reset_dimensions()  # some writers state them wrongly
            if sheet or each.sheet_state == "visible":
                yield (
                    each.title,
                    (
                        (line, list(map(_cell_text, row[: MAX_COLUMNS + 1])))
                        for line, row in enumerate(each.iter_rows(), 1)
                    ),
                )


def _check_size(size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(f"the table is past the limit of {MAX_TABLE_BYTES >> 20} MiB")


def _is_remark(cells: Sequence[str]) -> bool:
    return not any(cells) or (cells[0].startswith(("#", "```")) and not any(cells[1:]))


def _table(rows: Iterable[Row], is_header: IsHeader, separator: str | None) -> Table | None:
    filled = (row for row in rows if not _is_remark(row[1]))
    above = []
    for _, header in itertools.islice(filled, HEADER_WITHIN_ROWS):
        if is_header(header):
            break
        above.append(header)
    else:
        return None
    if len(header) > MAX_COLUMNS:
        raise InputError(f"the table is past the limit of {MAX_COLUMNS} columns")
    width, lines, flat = len(header), [], list[str]()
    for line, cells in filled:
        if separator and any(cells[width:]):
            raise InputError(f"line {line} has more cells than the header's {width}: is {separator!r} inside a value?")
        if cells != header:  # files that were joined repeat it
            lines.append(line)
            flat += cells if len(cells) == width else (cells + [""] * width)[:width]
        if len(flat) > MAX_CELLS:
            raise InputError(f"the table is past the limit of {MAX_CELLS:,} cells")
    return Table(header, [flat[place::width] for place in range(width)], lines, above, separator)


def _workbook_table(path: Path, is_header: IsHeader, sheet: str | None) -> Table | None:
    try:
        found = {name: table for name, rows in _sheets(path, sheet) if (table := _table(rows, is_header, None))}
    except InputError:
        raise
    except Exception as error:  # the archive, its XML and each part of it fail in their own way
        raise InputError(f"it is damaged, or not an xlsx workbook ({error})") from error
    if len(found) > 1:
        raise InputError(f"the sheets {', '.join(found)} each hold a table: choose one with --sheet")
    return next(iter(found.values()), None)


def _text_table(path: Path, is_header: IsHeader, encoding: str) -> Table | None:
    """The separator is the one that gives a header."""
    try:
        tables = (_table(_text_rows(path, separator, encoding), is_header, separator) for separator in _SEPARATORS)
        return next(filter(None, tables), None)
    except InputError:
        raise
    except (csv.Error, LookupError, ValueError) as error:
        raise InputError(f"it cannot be read as a table ({error})") from error


def _has_two_names(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > 1


def read_table(
    path: Path,
    is_header: IsHeader = _has_two_names,
    *,
    wanted: str = "at least two columns",
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
    allow_empty: bool = False,
) -> Table:
    """The header is the first row that `is_header` accepts. `wanted` describes it, for the error if there is none."""
    if not path.is_file():
        raise NotFoundError(f"{path}: there is no such file")
    try:
        _check_size(path.stat().st_size)
        if path.suffix.lower() in (".xls", ".ods", ".numbers"):
            raise InputError("this kind of workbook cannot be read: save it as xlsx or CSV")
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm") or zipfile.is_zipfile(path)
        table = _workbook_table(path, is_header, sheet) if is_workbook else _text_table(path, is_header, encoding)
        if table is None:
            raise InputError(f"found no header with {wanted} (the file must be xlsx, or text in UTF-8)")
        if not table.lines and not allow_empty:
            raise InputError("there are no rows below the header")
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    return table
