"""What stands in a table beside its data: a second row of names, units, totals and footnotes."""

import re
from dataclasses import replace

from pollenmon.errors import InputError
from pollenmon.monitor.exchange.imports.layout import Layout, column_taxon
from pollenmon.monitor.exchange.tables import Table

_SUMMARY = re.compile(r"(grand |sub)?(total|sum|somme|gesamt|mean|average|mittel|moyenne|max|min)", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[\d.,][\d.,'’\seE+-]*")
_OTHER_UNIT = re.compile(
    r"(?:/|\bper )\s*(?:l|litre|liter|[cmd]m\^?[23²³]|m\^?[2²]|ft\^?[3³]|slide)(?!\w)|%", re.IGNORECASE
)


def with_second_header(table: Table) -> Table:
    """Under a row of groups, such as Trees and Grasses, the taxa stand in the next."""
    row = [column[0] for column in table.columns]
    if len(table.lines) < 2 or any(cell[:1].isdecimal() for cell in row) or not any(map(column_taxon, row)):
        return table
    if any(len(re.findall(r"\d+", cell)) > 1 for cell in row):  # a date that begins with a word
        return table
    header = [lower or upper for upper, lower in zip(table.header, row, strict=True)]
    return replace(table.where([False] + [True] * (len(table.lines) - 1)), header=header)


def _is_remark(cells: list[str], layout: Layout) -> bool:
    """Of a row whose date does not begin with a digit. If it has values and is no total, it must have a date."""
    labels = [cells[layout.times[0]]] if cells[layout.times[0]] else cells
    return any(map(_SUMMARY.match, labels)) or not any(_NUMBER.fullmatch(cells[place]) for place in layout.values)


def without_remarks(table: Table, layout: Layout) -> tuple[Table, list[str]]:
    """The rows of data, and a note on the others."""
    dates = table.columns[layout.times[0]]
    keep = [
        text[:1].isdecimal() or not _is_remark([column[row] for column in table.columns], layout)
        for row, text in enumerate(dates)
    ]
    if all(keep):
        return table, []
    if not any(keep):
        raise InputError(f"no row has both a value and a date in the column {table.header[layout.times[0]]}")
    lines = [str(line) for line, kept in zip(table.lines, keep, strict=True) if not kept]
    return table.where(keep), [f"left out lines that hold no data: {', '.join(lines[:10])}{' …' * (len(lines) > 10)}"]


def check_names(table: Table, layout: Layout) -> None:
    """Refuses a unit that is not per cubic metre, and a name that could be a taxon's if it were decoded rightly."""
    unit = table.find("unit", "units", "einheit")
    stated = [text for place in layout.values for text in (table.header[place], table.columns[place][0])]
    for text in (*stated, *(() if unit is None else set(table.columns[unit]))):
        if _OTHER_UNIT.search(text):
            raise InputError(f"the values must be in grains/m³, unlike {text!r}")
    for place, name in enumerate(table.header):
        if place not in (*layout.values, *layout.times) and "\ufffd" in re.sub(r"[(\[].*", "", name):
            raise InputError(f"the column name {name!r} is not UTF-8: give --encoding, such as cp1252")
