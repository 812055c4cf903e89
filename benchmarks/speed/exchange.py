"""Importing and exporting ten years of hourly values for 30 taxa, and their seasons."""

import multiprocessing
import sys
import tempfile
import threading
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import Row, cpu_seconds, print_rows
from pollenmon.monitor.exchange.exports.exporting import ExportRequest, export
from pollenmon.monitor.exchange.exports.settings import EbasSettings
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.imports.readings import read_concentrations
from pollenmon.monitor.exchange.season_reports import SeasonRequest, seasons_of
from pollenmon.monitor.store.database import open_store
from pollenmon.monitor.store.values.series import find_series
from pollenmon.monitor.store.values.stations import StationFacts, register_station
from pollenmon.taxa import TAXA
from tests.monitor.exchange.places import EBAS, PLACE
from tests.monitor.store.filling import fill_hours

START, NOW = datetime(2015, 1, 1, tzinfo=UTC), datetime(2026, 1, 1, tzinfo=UTC)
THIRTY = list(TAXA)[:30]


def _export(url: str, file_format: str) -> tuple[float, float, float]:
    """CPU seconds, MB written and MB of extra memory, in a process that has done nothing else."""
    process, peak, done, sizes = psutil.Process(), [0], threading.Event(), []

    def watch() -> None:
        while not done.wait(0.01):
            peak[0] = max(peak[0], process.memory_info().rss)

    with open_store(url) as store:
        with store.read() as db:
            series = find_series(db, "station")

        def work() -> None:
            for file in export(store, series, ExportRequest(file_format), NOW, EbasSettings(**EBAS)):
                sizes.extend(map(len, file.chunks))

        before = peak[0] = process.memory_info().rss
        threading.Thread(target=watch).start()
        try:
            seconds = cpu_seconds(work, repeats=1)
        finally:
            done.set()
    return seconds, sum(sizes) / 1e6, (peak[0] - before) / 1e6


def _reading_row(folder: Path, hours: int, size: str) -> Row:
    times = np.datetime_as_string(np.datetime64("2015-01-01T00:00") + np.arange(hours) * 60, timezone="UTC")
    numbers = np.random.default_rng(0).lognormal(2, 1.5, (hours, len(THIRTY))).round(1).tolist()
    rows = [",".join([time, *map(str, row)]) for time, row in zip(times.tolist(), numbers, strict=True)]
    path = folder / "wide.csv"
    path.write_text("\n".join([",".join(["time", *THIRTY]), *rows]))
    ours = cpu_seconds(lambda: read_concentrations(path, ImportOptions(stamp="start")), repeats=1)
    plain = cpu_seconds(lambda: np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, 31)), repeats=1)
    return Row(f"Reading a CSV of {size}", f"{ours:.1f} s, {ours / plain:.0f}× `numpy.loadtxt` of its numbers", "")


def measure(years: int = 10) -> list[Row]:
    hours, size = years * 8766, f"{years} years of hours × 30 taxa"
    with tempfile.TemporaryDirectory() as folder:
        url, rows = f"sqlite:///{folder}/bench.sqlite", [_reading_row(Path(folder), hours, size)]
        with open_store(url) as store:
            with store.write() as db:
                register_station(db, StationFacts("station", **PLACE))
            fill_hours(store, "station", START, hours, THIRTY)
            with store.read() as db:
                seconds = cpu_seconds(lambda: seasons_of(db, find_series(db, "station"), SeasonRequest(), NOW))
        rows.append(Row(f"`season` on {size}", f"{seconds * 1000:.0f} ms", ""))
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            for file_format in ("csv", "netcdf", "ebas", "silam"):
                seconds, written, extra = pool.apply(_export, (url, file_format))
                measured = f"{extra:.0f} MB of extra memory; {written:.0f} MB in {seconds:.1f} s"
                rows.append(Row(f"`export --format {file_format}` of {size}", measured, "under 200 MB", extra < 200))
    return rows


if __name__ == "__main__":
    print_rows(measure(*map(int, sys.argv[1:])))
