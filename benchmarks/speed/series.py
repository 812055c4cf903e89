"""The API over HTTP on SQLite, with ten years of made-up hourly counts for 30 taxa."""

import tempfile
import time
from pathlib import Path

from benchmarks.servers import Server, requests_per_second, serving
from benchmarks.timing import Row, print_rows
from pollenmon.monitor.station.context import open_station
from pollenmon.taxa import TAXA
from tests.monitor.store.filling import HOUR, START, fill_hours

TEN_YEARS, THIRTY_TAXA = 3653 * 24, list(TAXA)[:30]
CURRENT = "/api/v1/current"
AS_FAST = 0.9
"""Two servers that do the same work differ by up to a tenth within one run."""


def filled_station(folder: Path, hours: int, code: str = "station", database_url: str | None = None) -> Path:
    """The configuration of a station with this many hours before `START`."""
    folder.mkdir()
    database = f'[database]\nurl = "{database_url}"\n' if database_url else ""
    (folder / "station.toml").write_text(f'[station]\nid = "{code}"\ntimezone = "Europe/Zurich"\n{database}')
    with open_station(folder) as station:
        fill_hours(station.store, code, START - hours * HOUR, hours, THIRTY_TAXA)
    return folder / "station.toml"


def _all_pages(server: Server, work: str, query: str, expected: int, limit_ms: float) -> Row:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        items = server.all_items(f"/api/v1/concentrations?taxon=betula&{query}")
        times.append((time.perf_counter() - start) * 1000)
        if len(items) != expected:
            raise RuntimeError(f"{query} gave {len(items)} values, not {expected}")
    return Row(
        f"{work}, all pages fetched and parsed", f"{min(times):.0f} ms", f"< {limit_ms} ms", min(times) < limit_ms
    )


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
