"""netCDF-4 as a CF `timeSeries`, with time bounds and a taxon axis."""

import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np

from pollenmon.errors import InputError
from pollenmon.extras import needs_extra
from pollenmon.monitor.aerobiology.values import Values
from pollenmon.monitor.exchange.exports.extract import ExportFile, Extract, file_blocks
from pollenmon.taxa import display_name

with needs_extra("formats", "writing netCDF"):
    import h5netcdf
    import h5py

_CONCENTRATION = "number_concentration_of_biological_taxon_pollen_grains_in_air"
_COORDINATES = "latitude longitude altitude station biological_taxon_name taxon_id"
_CHUNK_TIMES = 1000
_BY_TAXON = {
    "concentration": ("f8", "m-3", "pollen concentration"),
    "lower": ("f4", "m-3", "lower end of the 95 % interval of the counting error"),
    "upper": ("f4", "m-3", "upper end of the 95 % interval of the counting error"),
    "raw_concentration": ("f4", "m-3", "pollen concentration without correction factors"),
    "count": ("f4", "1", "grains counted"),
    "coverage": ("f4", "1", "share of the interval that has a value"),
    "revision": ("i4", "1", "rises whenever the value changes"),
}


def _add(file: Any, name: str, axes: tuple[str, ...], dtype: Any, data: Any = None, **attributes: Any) -> None:
    storage: dict[str, Any] = {}
    if "time" in axes:
        storage["chunks"] = tuple(_CHUNK_TIMES if axis == "time" else file.dimensions[axis].size for axis in axes)
        storage |= {} if dtype is str else {"compression": "gzip", "compression_opts": 1, "shuffle": True}
    if dtype in ("f4", "f8") and not name.startswith("time"):
        storage["fillvalue"] = np.dtype(dtype).type("nan")
    variable = file.create_variable(name, axes, h5py.string_dtype() if dtype is str else dtype, **storage)
    variable.attrs.update({key: np.bytes_(v.encode()) if isinstance(v, str) else v for key, v in attributes.items()})
    if data is not None:
        variable[...] = data


def _add_place(file: Any, extract: Extract) -> None:
    station, taxa = extract.station, list(extract.taxa)
    _add(file, "station", (), str, f"{station.code}/{extract.series.name}", cf_role="timeseries_id", long_name="series")
    _add(file, "latitude", (), "f8", station.latitude, standard_name="latitude", units="degrees_north")
    _add(file, "longitude", (), "f8", station.longitude, standard_name="longitude", units="degrees_east")
    _add(file, "altitude", (), "f8", station.altitude_m, standard_name="altitude", units="m", positive="up")
    names = np.array(list(map(display_name, taxa)), object)
    _add(file, "biological_taxon_name", ("taxon",), str, names, standard_name="biological_taxon_name")
    _add(file, "taxon_id", ("taxon",), str, np.array(taxa, object), long_name="the taxon's permanent id")


def _add_variables(file: Any) -> None:
    since = {
        "units": "seconds since 1970-01-01 00:00:00",
        "calendar": "standard",
        "units_metadata": "leap_seconds: none",
    }
    stamp = {"standard_name": "time", "long_name": "start of the interval", "axis": "T", "bounds": "time_bounds"}
    _add(file, "time", ("time",), "f8", None, **stamp, **since)
    _add(file, "time_bounds", ("time", "bounds"), "f8")
    for name, (dtype, units, long_name) in _BY_TAXON.items():
        attributes = {"units": units, "long_name": long_name, "coordinates": _COORDINATES}
        if name == "concentration":
            others = " ".join([*list(_BY_TAXON)[1:], "provisional"])
            attributes |= {"standard_name": _CONCENTRATION, "cell_methods": "time: mean", "ancillary_variables": others}
        _add(file, name, ("taxon", "time"), dtype, None, **attributes)
    _add(file, "analysed_volume", ("time",), "f8", units="m3", long_name="air whose grains were counted")
    states = {"flag_values": np.array([0, 1], "i1"), "flag_meanings": "final provisional"}
    _add(file, "provisional", ("time",), "i1", None, long_name="whether the values will still change", **states)
    _add(file, "flags", ("time",), str, long_name="quality flags, with spaces between them")
    _add(file, "model", ("time",), str, long_name="ids of the models that recognised the grains")


def _describe(file: Any, extract: Extract) -> None:
    simulated, program = extract.series.simulated, f"pollenmon {version('pollenmon')}"
    origin = "simulation" if simulated else "imported table" if extract.series.imported else "automatic pollen monitor"
    file.attrs.update(
        Conventions="CF-1.11",
        featureType="timeSeries",
        title=f"{'Simulated' if simulated else 'Airborne'} pollen at {extract.station.name}",
        source=f"{origin}, {program}",
        history=f"{extract.now:%Y-%m-%dT%H:%M:%SZ} exported by {program}",
        simulated=str(simulated).lower(),
    )


def _append(file: Any, values: Values) -> None:
    first = file.dimensions["time"].size
    file.resize_dimension("time", first + len(values))
    by_taxon = (values.concentration, *values.bounds, values.raw, values.count, values.coverage, values.revision)
    for name, numbers in zip(_BY_TAXON, by_taxon, strict=True):
        file[name][:, first:] = np.asarray(numbers).T
    file["time"][first:] = values.start_us / 1e6
    file["time_bounds"][first:] = np.stack([values.start_us, values.end_us], axis=1) / 1e6
    file["analysed_volume"][first:] = values.analysed_volume_m3
    file["provisional"][first:] = values.provisional.astype("i1")
    file["flags"][first:] = np.array(list(map(" ".join, values.flags)), object)
    file["model"][first:] = np.array(list(map(" ".join, values.models)), object)


def _blocks(extract: Extract) -> Iterator[bytes]:
    """HDF5 seeks as it writes, so the file is made on disk first."""
    with tempfile.TemporaryFile() as scratch:
        with h5netcdf.File(scratch, "w") as file:
            file.dimensions = {"time": None, "taxon": len(extract.taxa), "bounds": 2}
            _describe(file, extract)
            _add_place(file, extract)
            _add_variables(file)
            for values in extract.stretches(extract.taxa):
                _append(file, values)
        yield from file_blocks(scratch)


def files(extract: Extract) -> list[ExportFile]:
    if not extract.taxa:
        raise InputError(f"the series {extract.series.name} has no taxon yet")
    if extract.station.latitude is None or extract.station.longitude is None:
        extract.remark("the file has no position: set station.latitude and station.longitude")
    return [ExportFile(".nc", "application/x-netcdf", _blocks(extract))]
