"""The API over HTTP on SQLite, with ten years of made-up hourly counts for 30 taxa."""

import tempfile
from pathlib import Path

from benchmarks.servers import Server, requests_per_second, serving
from benchmarks.stations import configure
from benchmarks.timing import Row, clock_seconds, print_rows
from pollenmon.monitor.station.context import open_station
from pollenmon.taxa import TAXA
from tests.monitor.exchange.places import EBAS, PLACE
from tests.monitor.store.filling import HOUR, START, fill_hours

TEN_YEARS, THIRTY_TAXA = 3653 * 24, list(TAXA)[:30]
CURRENT = "/api/v1/current"
AS_FAST = 0.9
"""Two servers that do the same work differ by up to a tenth within one run."""


def filled_station(folder: Path, hours: int, code: str = "station", database_url: str | None = None) -> Path:
    """The configuration of a station with this many hours before `START`."""
    config = configure(folder, database_url, station={"id": code, "timezone": "Europe/Zurich", **PLACE}, ebas=EBAS)
    with open_station(config) as station:
        fill_hours(station.store, code, START - hours * HOUR, hours, THIRTY_TAXA)
    return config


def _all_pages(server: Server, work: str, query: str, expected: int, limit_ms: float) -> Row:
    path = f"/api/v1/concentrations?taxon=betula&{query}"
    if (count := len(server.all_items(path))) != expected:
        raise RuntimeError(f"{query} gave {count} values, not {expected}")
    ms = 1000 * clock_seconds(lambda: server.all_items(path), 6)
    return Row(f"{work}, all pages fetched and parsed", f"{ms:.0f} ms", f"< {limit_ms} ms", ms < limit_ms)


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        week, decade = filled_station(Path(name, "week"), 7 * 24), filled_station(Path(name, "decade"), TEN_YEARS)
        megabytes = sum(path.stat().st_size for path in decade.parent.rglob("*.sqlite")) / 1e6
        with serving(None) as bare, serving(week) as short, serving(decade) as long:
            empty, with_week, rate = requests_per_second([(bare, "/empty"), (short, CURRENT), (long, CURRENT)])
            year = "resolution=1h&start=2022-01-01&end=2023-01-01"
            return [
                Row(
                    "`/current` with ten years of 30 taxa, against an empty synchronous route",
                    f"{rate / empty:.2f}× ({rate:.0f} requests/s)",
                    "≥ 0.5×",
                    rate >= empty / 2,
                ),
                Row(
                    "The same, against one week stored",
                    f"{rate / with_week:.2f}×",
                    "as many",
                    rate >= AS_FAST * with_week,
                ),
                _all_pages(long, "A year of hours of one taxon", year, 8760, 100),
                _all_pages(long, "Ten years of days of one taxon", "resolution=1d", 3654, 200),
                Row("Those ten years on the disk, without samples and particles", f"{megabytes:.0f} MB", ""),
            ]


if __name__ == "__main__":
    print_rows(measure())
