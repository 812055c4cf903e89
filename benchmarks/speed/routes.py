"""Every route of the OpenAPI description, over HTTP, on a year of samples with five million particles."""

import json
import time

from benchmarks.crowded_station import NOW, SAMPLES, crowded_station
from benchmarks.servers import Server, serving
from benchmarks.speed.commands import SCATTERED
from benchmarks.speed.exchange import hourly_table
from benchmarks.stations import operator_token
from benchmarks.timing import Row, clock_seconds, print_rows, spread
from pollenmon.clock import ManualClock

API = "/api/v1"
HALF_YEAR = {"start": "2023-03-01", "end": "2023-09-01"}
QUERIES = {
    "/comparison": "?reference=trap",
    "/comparison/plot": "?reference=trap&taxon=betula",
    "/comparison/adopt": "?reference=trap&taxon=betula&since=2023-01-01",
    "/imports": "?series=trap",
    "/imports/withdraw": "?series=trap",
}
ARCHIVE = "/learning/reference.zip"
LEFT_OUT = {"GET /stream", "POST /learning/candidates"}
"""The one never ends. The other answers at once, and then does what `learn train` is timed at."""


class Sweep:
    def __init__(self, server: Server) -> None:
        self.server, self.seconds, self.ids = server, {}, {"grain_id": 1, "sample_id": 4000}

    def _path(self, route: str) -> str:
        return (route if route == "/metrics" else API + route).format(**self.ids) + QUERIES.get(route, "")

    def read(self, route: str) -> None:
        self.seconds[f"GET {route}"] = clock_seconds(lambda: self.server.get(self._path(route)), 2)

    def change(self, route: str, body=None, method: str = "POST"):
        began_s = time.perf_counter()
        answer = self.server.ask(method, self._path(route), body).read()
        self.seconds[f"{method} {route}"] = time.perf_counter() - began_s
        return json.loads(answer or "null")

    def download(self, route: str) -> int:
        """Gives the bytes, which are not kept."""
        began_s, answer = time.perf_counter(), self.server.ask("GET", self._path(route))
        size = sum(map(len, iter(lambda: answer.read(1 << 20), b"")))
        self.seconds[f"GET {route}"] = time.perf_counter() - began_s
        return size

    def change_everything(self) -> None:
        self.change("/mode", {"mode": "paused"}, "PUT")
        self.change("/audits", {"size": 2000, "days": 31})
        self.ids["edit_id"] = self.change("/labels", {"grains": list(SCATTERED[:60]), "label": "alnus"})["id"]
        self.change("/labels/{edit_id}/undo")
        flow = self.change("/corrections", {"kind": "flow", "value": 1.1, "reason": "benchmark", **HALF_YEAR})
        self.ids["correction_id"] = flow["correction"]["id"]
        self.ids["model_id"] = json.loads(self.server.get(f"{API}/models"))["active"]
        self.change("/reprocessing", HALF_YEAR)
        for route in ("/corrections/{correction_id}/revert", "/models/rollback", "/models/{model_id}/activate"):
            self.change(route)
        self.change("/comparison/adopt")
        self.change("/imports/withdraw")


def measure() -> list[Row]:
    with crowded_station() as config, serving(config, ManualClock(NOW), operator_token(config)) as server:
        sweep, paths = Sweep(server), json.loads(server.get("/openapi.json"))["paths"]
        every = {f"{method.upper()} {path.removeprefix(API)}" for path, methods in paths.items() for method in methods}
        sweep.change("/imports", hourly_table(config.parent / "trap.csv", SAMPLES, "2023-01-01").read_bytes())
        for name in sorted(every - LEFT_OUT - {f"GET {ARCHIVE}"}):
            if name.startswith("GET "):
                sweep.read(name.removeprefix("GET "))
        size = sweep.download(ARCHIVE)
        sweep.change_everything()
    missed = sorted(every - LEFT_OUT - sweep.seconds.keys())
    archive_s = sweep.seconds.pop(f"GET {ARCHIVE}")
    reading = {name: seconds for name, seconds in sweep.seconds.items() if name.startswith("GET ")}
    writing = {name: seconds for name, seconds in sweep.seconds.items() if name not in reading}
    return [
        spread("routes that read a station of 5 million particles", reading),
        spread("routes that change it: a year imported, half a year corrected, 60 grains labelled", writing),
        Row("`reference.zip` of that station", f"{size / 1e9:.1f} GB in {archive_s:.0f} s", ""),
        *([Row("Routes that this sweep does not know", ", ".join(missed), "none", False)] if missed else []),
    ]


if __name__ == "__main__":
    print_rows(measure())
