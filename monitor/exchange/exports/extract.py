"""What every writer is given: a part of a series, to be read a stretch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import IO

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.values import Values, counted_cells, null_cells
from pollenmon.monitor.exchange.exports.settings import EbasSettings
from pollenmon.monitor.store.database import Store
from pollenmon.monitor.store.values.reading import Selection, read_page
from pollenmon.monitor.store.values.series import Series
from pollenmon.monitor.store.values.stations import StationFacts
from pollenmon.taxa import TAXA, Taxon

_CELLS_AT_ONCE = 30_000
_NO_GRAINS = counted_cells(np.zeros((1, 1)), np.ones(1), np.zeros(1))[0, 0]

Members = dict[str, list[str]]
"""For each of a format's codes, the taxa that are summed under it."""


@dataclass(frozen=True)
class ExportFile:
    suffix: str
    """What follows the name that the user chose: `.csv`, or `_POLLEN_BIRCH.txt`."""
    media_type: str
    chunks: Iterator[bytes]


@dataclass(frozen=True)
class Extract:
    store: Store
    station: StationFacts
    series: Series
    selection: Selection
    taxa: Sequence[str]
    now: datetime
    ebas: EbasSettings | None
    remark: Callable[[str], None]
    """Tells the user what the format could not take as it is."""

    @property
    def site(self) -> str:
        """One word that tells this series from the station's others."""
        return self.series.name.replace(" ", "_") if self.series.imported else self.series.station

    def stretches(self, taxa: Sequence[str]) -> Iterator[Values]:
        """Each is a transaction of its own, so that a slow download holds no connection."""
        selection: Selection | None = replace(self.selection, taxa=taxa)
        while selection:
            with self.store.read() as db:
                values, rest = read_page(db, self.series, selection, _CELLS_AT_ONCE // max(len(taxa), 10))
            if len(values):
                yield values
            selection = replace(selection, start=rest) if rest else None

    def members(self, code_of: Callable[[Taxon], str | None], format_name: str, total: str | None = None) -> Members:
        codes = {taxon.id: code for taxon in TAXA.values() if (code := code_of(taxon))}
        codes |= {"total": total} if total else {}
        lacking = [taxon for taxon in self.taxa if taxon not in codes]
        if len(lacking) == len(self.taxa):
            raise InputError(f"{format_name} has no code for any of the taxa: {', '.join(lacking) or 'there are none'}")
        if lacking:
            self.remark(f"{format_name} has no code for {', '.join(lacking)}: left out")
        held = sorted({*self.series.columns, *self.taxa})
        return {codes[own]: [t for t in held if codes.get(t) == codes[own]] for own in self.taxa if own in codes}

    def final_sums(self, members: Members) -> Iterator[Values]:
        """For formats that cannot mark a value as provisional: a column for each code, null until it is final."""
        for values in self.stretches([taxon for taxa in members.values() for taxon in taxa]):
            cells = values.cells.copy()
            # A genus comes first, and holds its species for as long as the model does not tell them apart.
            minor = np.isin(values.taxa, [taxon for taxa in members.values() for taxon in taxa[1:]])
            cells[minor & np.isnan(values.concentration)] = _NO_GRAINS
            cells[values.provisional] = null_cells(1, 1)
            yield replace(values, cells=cells).with_sums(members).columns(list(members))


def utc_texts(instants: NDArray[np.datetime64]) -> list[str]:
    return list(np.datetime_as_string(instants, "s", "UTC").tolist())


def file_blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(2**20), b"")


def counting_deviation(values: Values) -> Floats:
    """√(n+1)/V, which is never zero. A mean's is the same sum over its samples, with their weights."""
    return np.asarray(np.sqrt(values.cells["variance"] + values.cells["weight"] ** 2))
