"""A run of a series: intervals down, taxa across."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.aerobiology.concentration import Floats, gamma_interval
from pollenmon.monitor.aerobiology.intervals import Instants

Cells = NDArray[np.void]

CELL = np.dtype(
    [
        ("concentration", "<f8"),
        ("raw", "<f8"),  # The concentration without correction factors.
        ("variance", "<f8"),
        ("weight", "<f8"),  # The most that one more grain would add.
        ("count", "<f4"),
        ("coverage", "<f4"),
        ("revision", "<i4"),
        ("stamp", "<i8"),
    ]
)
"""One taxon in one interval. NaN is null. The database holds these bytes, so a change needs a migration."""
MEASURED = ("concentration", "raw", "variance", "weight", "count", "coverage")
_NULL = np.array((np.nan, np.nan, np.nan, np.nan, np.nan, 0, 0, 0), dtype=CELL)
NULL_CELL = _NULL.tobytes()

CHECKED = "checked"
"""A person has signed the interval off. A mean is checked only if all of its sources are."""
LOW_COVERAGE = "low_coverage"
VOIDED = "voided"
CORRECTED = "corrected"
OVERLOADED = "overloaded"
"""Particles hid one another, so the value is a lower bound."""


def null_cells(intervals: int, taxa: int) -> Cells:
    return np.frombuffer(bytearray(NULL_CELL) * (intervals * taxa), CELL).reshape(intervals, taxa)


@dataclass(frozen=True, eq=False)
class Values:
    """Intervals in order of time, which do not overlap. Each two-dimensional array is intervals × taxa."""

    start_us: Instants
    end_us: Instants
    taxa: Sequence[str]
    cells: Cells
    analysed_volume_m3: Floats
    provisional: NDArray[np.bool_]
    flags: Sequence[tuple[str, ...]]
    models: Sequence[tuple[str, ...]]

    @classmethod
    def null(cls, start_us: Instants, end_us: Instants, taxa: Sequence[str]) -> "Values":
        size = len(start_us)
        cells, volume = null_cells(size, len(taxa)), np.full(size, np.nan)
        return cls(start_us, end_us, taxa, cells, volume, np.zeros(size, bool), [()] * size, [()] * size)

    def __len__(self) -> int:
        return len(self.start_us)

    @property
    def start(self) -> NDArray[np.datetime64]:
        return self.start_us.view("datetime64[us]")

    @property
    def end(self) -> NDArray[np.datetime64]:
        return self.end_us.view("datetime64[us]")

    @property
    def concentration(self) -> Floats:
        return self.cells["concentration"]

    @property
    def raw(self) -> Floats:
        return self.cells["raw"]

    @property
    def count(self) -> Floats:
        return self.cells["count"].astype(np.float64)

    @property
    def coverage(self) -> Floats:
        return self.cells["coverage"].astype(np.float64).round(6)

    @property
    def revision(self) -> NDArray[np.int32]:
        """Zero where nothing was ever published."""
        return self.cells["revision"]

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lower and upper ends of the 95 % interval. An imported value has neither, a lower bound no upper."""
        lower, upper = gamma_interval(self.concentration, self.cells["variance"], self.cells["weight"])
        upper[[OVERLOADED in flags for flags in self.flags]] = np.nan
        return lower, upper

    def rows(self, places: NDArray[Any]) -> "Values":
        """The intervals at these indices."""
        return Values(
            self.start_us[places],
            self.end_us[places],
            self.taxa,
            self.cells[places],
            self.analysed_volume_m3[places],
            self.provisional[places],
            [self.flags[place] for place in places.tolist()],
            [self.models[place] for place in places.tolist()],
        )

    def columns(self, taxa: Sequence[str]) -> "Values":
        """These taxa in this order, null where this run lacks one."""
        if list(taxa) == list(self.taxa):
            return self
        places = {taxon: place for place, taxon in enumerate(self.taxa)}
        padded = np.hstack([self.cells, null_cells(len(self), 1)])
        return replace(self, taxa=taxa, cells=padded.take([places.get(taxon, -1) for taxon in taxa], axis=1))

    def spread_over(self, start_us: Instants, end_us: Instants) -> "Values":
        """Those intervals, null where this run lacks one."""
        spread = Values.null(start_us, end_us, self.taxa)
        if not len(self):
            return spread
        places = np.searchsorted(self.start_us, start_us).clip(max=len(self) - 1)
        found = self.start_us[places] == start_us
        if found.all():
            return self.rows(places)
        spread.cells[found] = self.cells[places[found]]
        spread.analysed_volume_m3[found] = self.analysed_volume_m3[places[found]]
        spread.provisional[found] = self.provisional[places[found]]
        pairs = list(zip(places.tolist(), found.tolist(), strict=True))
        flags = [self.flags[place] if held else () for place, held in pairs]
        return replace(spread, flags=flags, models=[self.models[place] if held else () for place, held in pairs])

    def with_sums(self, sums: Mapping[str, Sequence[str]]) -> "Values":
        """These values, and a column for each sum of taxa, which is null where any of its members is."""
        summed = self.columns([*(taxon for taxon in self.taxa if taxon not in sums), *sums])
        cells, places = summed.cells.copy(), {taxon: place for place, taxon in enumerate(summed.taxa)}
        for name, members in sums.items():
            parts, target = cells[:, [places[member] for member in members]], cells[:, places[name]]
            for term in ("concentration", "raw", "variance", "count"):
                target[term] = parts[term].sum(axis=1)
            target["weight"], target["coverage"] = parts["weight"].max(axis=1), parts["coverage"].min(axis=1)
        return replace(summed, cells=cells)


def counted_cells(counts: Floats, analysed_volume_m3: Floats, factors: Floats) -> Cells:
    """From counts and correction factors (intervals × taxa) and each interval's volume. A NaN count is null."""
    cells = null_cells(*counts.shape)
    per_grain = np.where(np.isnan(counts), np.nan, 1 / analysed_volume_m3[:, None])
    weight = per_grain * factors
    cells["concentration"], cells["raw"], cells["variance"] = counts * weight, counts * per_grain, counts * weight**2
    cells["weight"], cells["count"], cells["coverage"] = weight, counts, ~np.isnan(counts)
    return cells


def given_cells(concentrations: Floats) -> Cells:
    """From concentrations whose counts are not known."""
    cells = null_cells(*concentrations.shape)
    cells["concentration"], cells["raw"], cells["coverage"] = concentrations, concentrations, ~np.isnan(concentrations)
    return cells
