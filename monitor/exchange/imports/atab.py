"""MeteoSwiss's ATAB, as its pollen calibration for ICON-ART reads it: hours in UTC, stamped at their end."""

import itertools
from pathlib import Path

from pollenmon.errors import InputError
from pollenmon.monitor.exchange.tables import Table, read_table

_LABELS = ["PARAMETER", "YYYY", "MM", "DD", "HH", "mm"]


def is_atab(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(7).removeprefix(b"\xef\xbb\xbf").startswith(b"ATAB")


def read_atab(path: Path) -> Table:
    """As tidy rows. The file has a row for each taxon and hour, and a column for each station."""
    table = read_table(path, lambda cells: list(cells[:6]) == _LABELS, wanted=" ".join(_LABELS))
    header = {cells[0]: cells[1] for cells in table.above if len(cells) > 1}
    promised = header.get("Number_of_data_rows:", str(len(table.lines)))
    if promised != str(len(table.lines)):
        raise InputError(f"{path.name} should have {promised} rows, but has {len(table.lines)}")
    stations = {name: cells for name, cells in zip(table.header[6:], table.columns[6:], strict=True) if name}
    ends = ["{}-{}-{} {}:{:0>2}Z".format(*parts) for parts in zip(*table.columns[1:6], strict=True)]
    values = ["" if cell == header.get("Missing_value_code:") else cell for cell in itertools.chain(*stations.values())]
    sites = [name for name in stations for _ in ends]
    simulated = any("SIMULATED" in cell for cells in table.above for cell in cells)
    columns = [sites, table.columns[0] * len(stations), ends * len(stations), values, [str(simulated)] * len(values)]
    return Table(["station", "taxon", "end", "value", "simulated"], columns, table.lines * len(stations), [], " ")
