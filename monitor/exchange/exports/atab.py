"""ATAB for MeteoSwiss's pollen calibration of ICON-ART, which reads exactly 17 lines before the column names."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from pollenmon.errors import ConfigurationError, InputError
from pollenmon.monitor.aerobiology.intervals import HOUR_US, from_us, to_us
from pollenmon.monitor.exchange.exports.extract import ExportFile, Extract, Members
from pollenmon.monitor.store.values.reading import span
from pollenmon.taxa import TAXA

HOURS = 120
_MISSING = -9999.0
_HOUR = timedelta(hours=1)


def _window(extract: Extract) -> tuple[datetime, datetime]:
    """The last 120 hours before the end that is asked for, or else up to the last hour that is final."""
    with extract.store.read() as db:
        held = span(db, extract.series, "1h")
    if extract.selection.resolution != "1h" or held is None:
        raise InputError(f"ATAB holds hourly values, which the series {extract.series.name} must have")
    end = extract.selection.end
    if end is None:
        last = replace(extract, selection=replace(extract.selection, start=held[1] - HOURS * _HOUR))
        ends = [us for values in last.stretches(extract.taxa) for us in values.end_us[~values.provisional].tolist()]
        end = from_us(ends[-1]) if ends else held[1]
    end = from_us(to_us(end) // HOUR_US * HOUR_US)
    if extract.selection.start and extract.selection.start < end - HOURS * _HOUR:
        extract.remark(f"ATAB holds only the last {HOURS} hours of the period")
    return end - HOURS * _HOUR, end


def _header(extract: Extract, members: Members, start: datetime, end: datetime) -> list[str]:
    station, series, site = extract.station, extract.series, extract.site
    names = (TAXA[taxa[0]].english.removesuffix("es").capitalize() for taxa in members.values())
    fields = {
        "Number_of_integer_label_columns": 5,
        "Number_of_real_label_columns": 0,
        "Number_of_data_columns": 1,
        "Number_of_data_rows": HOURS * len(members),
        "Width_of_text_label_column": 15,
        "Type_of_product": f"'{'SIMULATED values' if series.simulated else 'Observations'} from pollenmon'",
        "Start_time": f"{start + _HOUR:%Y-%m-%d %H:%M} +0:00",
        "End_time": f"{end:%Y-%m-%d %H:%M} +0:00",
        "Missing_value_code": _MISSING,
        "Descriptor": "\t".join(members),
        "Parameter": "\t".join(f"'{name} pol cnc. 1h'" for name in names),
        "Unit": "\t".join(["'1/m^3'"] * len(members)),
        "Indicator": site,
        "Latitude": station.latitude,
        "Longitude": station.longitude,
        "Height": f"{_MISSING if station.altitude_m is None else station.altitude_m:.0f}",
    }
    return ["ATAB", *(f"{key}: {value}" for key, value in fields.items()), f"PARAMETER        YYYY MM DD HH mm {site}"]


def _lines(extract: Extract, members: Members, start: datetime, end: datetime) -> Iterator[bytes]:
    grid = np.full((HOURS, len(members)), _MISSING)
    for values in replace(extract, selection=replace(extract.selection, start=start, end=end)).final_sums(members):
        grid[(values.start_us - to_us(start)) // HOUR_US] = np.nan_to_num(values.concentration, nan=_MISSING)
    stamps = [start + (hour + 1) * _HOUR for hour in range(HOURS)]
    rows = [
        f"{code:<15}{at.year:9}{at.month:9}{at.day:9}{at.hour:9}{0:9} {value:15.9f}"
        for code, column in zip(members, grid.T, strict=True)
        for at, value in zip(stamps, column, strict=True)
    ]
    yield "\n".join([*_header(extract, members, start, end), *rows, ""]).encode()


def files(extract: Extract) -> list[ExportFile]:
    if extract.station.latitude is None or extract.station.longitude is None:
        raise ConfigurationError("ATAB needs the station's position: set station.latitude and station.longitude")
    # A species without a code of its own goes with its genus, as it does in SILAM.
    members = extract.members(lambda taxon: TAXA.get(taxon.id.partition("_")[0], taxon).four_letter_code, "ATAB")
    return [ExportFile(".atab", "text/plain; charset=utf-8", _lines(extract, members, *_window(extract)))]
