"""Observations for FMI's SILAM: one file for each species, stamped at the interval's end in UTC."""

from collections.abc import Iterator

import numpy as np

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.intervals import HOUR_US
from pollenmon.monitor.aerobiology.values import Values
from pollenmon.monitor.exchange.exports.extract import ExportFile, Extract, counting_deviation

ASSUMED_M3_PER_HOUR = 0.6
"""An imported value has no count, so its deviation is that of a trap that draws 10 L/min and is counted whole."""


def _deviation(values: Values) -> Floats:
    volume = ASSUMED_M3_PER_HOUR * (values.end_us - values.start_us) / HOUR_US
    counted = counting_deviation(values)[:, 0]
    return np.where(np.isnan(counted), np.sqrt(values.concentration[:, 0] * volume + 1) / volume, counted)


def _lines(extract: Extract, species: str, taxa: list[str]) -> Iterator[bytes]:
    site = extract.site + "_SIMULATED" * extract.series.simulated
    for stretch in extract.final_sums({species: taxa}):
        values = stretch.rows(np.flatnonzero(~np.isnan(stretch.concentration[:, 0])))
        if (values.end_us % HOUR_US).any():
            raise InputError("SILAM takes intervals that end on a whole hour in UTC: give --resolution 1h or 3h")
        columns = (
            values.end,
            (values.end_us - values.start_us) / HOUR_US,
            values.concentration[:, 0],
            _deviation(values),
        )
        yield "".join(
            f"{site} {species} {end.year} {end.month} {end.day} {end.hour} {hours:g} {value:.7g} {deviation:.7g}\n"
            for end, hours, value, deviation in zip(*(column.tolist() for column in columns), strict=True)
        ).encode()


def files(extract: Extract) -> list[ExportFile]:
    members = extract.members(lambda taxon: taxon.silam_species, "SILAM")
    if extract.series.imported:
        extract.remark("imported values have no counts: their standard deviations assume 10 L/min, counted whole")
    return [
        ExportFile(f"_{species}.txt", "text/plain; charset=utf-8", _lines(extract, species, taxa))
        for species, taxa in members.items()
    ]
