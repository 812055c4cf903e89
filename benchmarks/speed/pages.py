"""The dashboard's pages with five million particles stored: the CPU time of all the data that each asks for."""

from datetime import timedelta

from fastapi.testclient import TestClient

from benchmarks.crowded_station import NOW, PER_SAMPLE, SAMPLES, crowded_station
from benchmarks.timing import Row, cpu_seconds, print_rows
from pollenmon.api.web.app import create_app
from pollenmon.monitor.access.accounts import Accounts

TARGET_MS = 200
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
    "Review, one taxon far down the list": _gallery("label=betula&after=2500000"),
    "Review, one sample": _gallery("sample=4000"),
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


def measure() -> list[Row]:
    with crowded_station() as station:
        accounts = Accounts(station.data_dir)
        accounts.path.unlink(missing_ok=True)
        headers = {"Authorization": f"Bearer {accounts.add_token('benchmark')}"}
        with TestClient(create_app(station), base_url="http://localhost/api/v1", headers=headers) as client:

            def row(work: str, action: object) -> Row:
                ms = 1000 * cpu_seconds(action)
                return Row(work, f"{ms:.0f} ms", f"under {TARGET_MS} ms", ms < TARGET_MS)

            def reading(paths: list[str]) -> object:
                return lambda: [client.get(path).raise_for_status() for path in paths]

            def relabel_and_undo() -> None:
                edit = client.post("labels", json={"grains": [2_000_000], "label": "alnus"}).raise_for_status().json()
                client.post(f"labels/{edit['id']}/undo").raise_for_status()

            size = f"{SAMPLES * PER_SAMPLE / 1e6:.0f} million particles"
            rows = [row(f"Page with {size}: {name}", reading(_FRAME + paths)) for name, paths in PAGES.items()]
            rows.append(row("A gallery's picture", reading(["grains/1/picture"])))
            return [*rows, row(f"Relabel a grain and undo it, with {size}", relabel_and_undo)]


if __name__ == "__main__":
    print_rows(measure())
