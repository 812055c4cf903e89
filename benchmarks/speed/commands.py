"""`--help`, and the commands and routes that read a station, on a year of samples with five million particles."""

import tempfile
from datetime import timedelta
from pathlib import Path

from fastapi.testclient import TestClient

from benchmarks.crowded_station import NOW, crowded_station
from benchmarks.timing import Row, cpu_seconds, print_rows, wall_seconds
from pollenmon.api.web.app import create_app
from pollenmon.monitor.access.accounts import Accounts

COMMANDS = (
    "status",
    "events",
    "current",
    "changes",
    "taxa",
    "stations",
    "samples",
    "grains",
    "season",
    "review list",
    "review show 1",
    "review trail",
    "audit queue",
    "audit scores",
    "learn groups",
    "learn reference",
    "model list",
    "correct list",
    f"concentrations --start {NOW - timedelta(days=7):%Y-%m-%d}",
)
LEFT_OUT = {"/api/v1/stream", "/api/v1/learning/reference.zip"}
"""The one never ends, and the other downloads every labelled image."""


def spread(work: str, times: dict[str, float]) -> Row:
    ranked = sorted(times, key=times.get)
    slowest = ", ".join(f"`{name}` {1e3 * times[name]:.0f} ms" for name in ranked[:-4:-1])
    return Row(f"{len(times)} {work}", f"median {1e3 * times[ranked[len(ranked) // 2]]:.0f} ms; slowest {slowest}", "")


def route_times(station) -> dict[str, float]:
    """Every route that can be read without an argument."""
    accounts, app = Accounts(station.data_dir), create_app(station)
    accounts.path.unlink(missing_ok=True)
    paths = [
        path
        for path, methods in app.openapi()["paths"].items()
        if "get" in methods and not any(given.get("required") for given in methods["get"].get("parameters", ()))
    ]
    headers = {"Authorization": f"Bearer {accounts.add_token('benchmark')}"}
    with TestClient(app, base_url="http://localhost", headers=headers) as client:
        answering = [path for path in set(paths) - LEFT_OUT if client.get(path).is_success]
        return {path: cpu_seconds(lambda path=path: client.get(path), 2) for path in answering}


def measure() -> list[Row]:
    ours, theirs = (
        wall_seconds("-m", "pollenmon", "--help", repeats=9),
        wall_seconds("-c", "import typer.rich_utils", repeats=9),
    )
    measured = f"{ours:.2f} s, {ours / theirs:.2f}× importing Typer and Rich"
    with crowded_station() as station, tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "station.toml")
        config.write_text(f"[station]\ndata_dir = '{station.data_dir}'\n")
        commands = {
            " ".join(line.split()[:2]).partition(" -")[0]: wall_seconds(
                "-m", "pollenmon", *line.split(), "--config", config, repeats=1
            )
            for line in COMMANDS
        }
        return [
            Row("`pollenmon --help`", measured, "≤ 1.5×", ours <= 1.5 * theirs),
            spread("commands that read a station of 5 million particles, with their start", commands),
            spread("routes without arguments, on that station", route_times(station)),
        ]


if __name__ == "__main__":
    print_rows(measure())
