"""The dashboard's pages: the time to fetch all the data that each asks for, one request after another."""

import sys
import tempfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from benchmarks.crowded_station import NOW, PER_SAMPLE, SAMPLES, crowded_station, made_up_station
from benchmarks.servers import serving
from benchmarks.stations import another_writer, configure, longest_wait, operator_token
from benchmarks.timing import Row, clock_seconds, command, print_rows, spread
from pollenmon.clock import ManualClock
from pollenmon.monitor.store.database import open_store
from tests.monitor.store.databases import postgres_server

TARGET_MS = 200
_TARGET = f"under {TARGET_MS} ms"
_FRAME = ["stations", "health"]


def _since(days: int) -> str:
    return f"start={NOW - timedelta(days=days):%Y-%m-%dT%H:%M:%SZ}"


def _gallery(query: str = "") -> list[str]:
    return ["review/labels", "samples?limit=72", f"review/grains?{query}"]


PAGES = {
    "Now": ["current", "taxa", f"concentrations?{_since(1)}", "fields/latest"],
    "History, a week and a year's heat map": [
        f"concentrations?taxon=total&{_since(7)}",
        "concentrations?resolution=1d&start=2023-01-01&end=2024-01-01&limit=50000",
    ],
    "Health, a month of readings": ["health/readings?hours=720", "events?limit=15"],
    "Review, the most doubtful": _gallery(),
    "Review, one taxon far down the list": _gallery("label=betula&after={grain}"),
    "Review, one sample": _gallery("sample={sample}"),
    "Review, already labelled": _gallery("state=labelled"),
    "Review, a label that nothing has": _gallery("label=unclassified"),
    "Review, one grain": [
        "grains/1",
        "grains/1/neighbours",
        *(f"grains/1/picture?view={v}" for v in ("planes", "xz", "yz")),
    ],
    "Review, an audit of 2,000": ["audits/queue", "audits/scores", "review/labels", "grains/1"],
    "Review, periods and trail": ["corrections", "samples?limit=24", "labels"],
    "Learning, groups": ["learning/groups", "review/labels"],
    "Learning, models": ["learning/reference", "learning/candidates", "models", "reprocessing"],
    "Network": ["network"],
}


def _seconds(config: Path, hours: int) -> dict[str, float]:
    middle = {"sample": hours // 2, "grain": hours * PER_SAMPLE // 2}
    with serving(config, ManualClock(NOW), operator_token(config)) as server:

        def fetching(paths: list[str]) -> float:
            return clock_seconds(lambda: [server.get(f"/api/v1/{path.format(**middle)}") for path in paths], 3)

        pages = {name: fetching(_FRAME + paths) for name, paths in PAGES.items()}
        return pages | {"a gallery's picture": fetching(["grains/1/picture"])}


def _on_postgres(hours: int) -> list[Row]:
    """The station moves there as a user's would."""
    with tempfile.TemporaryDirectory() as name, postgres_server() as server, server.database() as url:
        config, file = configure(Path(name, "moved"), url), Path(name, "backup.zip")
        command("backup", file, "--config", made_up_station(Path(name, "alone"), hours))
        with another_writer(config) as waits:
            moved = command("restore", file, "--config", config)
        with open_store(url) as store, store.write() as db:
            db.exec_driver_sql("ANALYZE")  # This server does not do it by itself.
        seconds, size = _seconds(config, hours), f"{hours * PER_SAMPLE:,} particles"
    pages = spread(f"pages on PostgreSQL with {size}", seconds)
    return [
        replace(pages, target=_TARGET, met=1000 * max(seconds.values()) < TARGET_MS),
        longest_wait(f"the `restore` of {moved.seconds:.0f} s that took them there", waits),
    ]


def measure(hours_on_postgres: int = SAMPLES // 10) -> list[Row]:
    with crowded_station() as config:
        milliseconds = {name: 1000 * seconds for name, seconds in _seconds(config, SAMPLES).items()}
    size = f"{SAMPLES * PER_SAMPLE / 1e6:.0f} million particles"
    rows = [
        Row(f"Page with {size}: {name}", f"{ms:.0f} ms", _TARGET, ms < TARGET_MS) for name, ms in milliseconds.items()
    ]
    return [*rows, *_on_postgres(hours_on_postgres)]


if __name__ == "__main__":
    print_rows(measure(*map(int, sys.argv[1:])))
