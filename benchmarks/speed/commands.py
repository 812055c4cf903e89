"""`--help`, and the commands on a station, with a year of samples and five million particles."""

import json
from datetime import timedelta
from pathlib import Path

from benchmarks.crowded_station import NOW, PER_SAMPLE, SAMPLES, crowded_station
from benchmarks.speed.exchange import hourly_table
from benchmarks.stations import another_writer, longest_wait
from benchmarks.timing import Row, command, print_rows, spread, wall_seconds
from pollenmon.monitor.learning.labelling import MOST_AT_ONCE
from pollenmon.monitor.store.files.models import DEMO_MODEL

PERIODS = {
    "day": "--start 2023-03-01 --end 2023-03-02",
    "month": "--start 2023-03-01 --end 2023-04-01",
    "half-year": "--start 2023-03-01 --end 2023-09-01",
}
SCATTERED = range(1000, SAMPLES * PER_SAMPLE, SAMPLES * PER_SAMPLE // MOST_AT_ONCE)
"""As many particles as one edit takes, each in a sample of its own."""

# What stands before a | is the name in the table.
READING = (
    *("status", "events", "current", "changes", "taxa", "stations", "samples", "grains", "season", "season --today"),
    *("review list", "review show| 1", "review trail", "audit queue", "audit scores", "access list"),
    *("learn groups", "learn reference", "learn candidates", "model list", "correct list"),
    f"concentrations| --start {NOW - timedelta(days=7):%Y-%m-%d}",
    "compare| --reference trap",
    "compare --plot| {folder}/plot.png --reference trap --taxon betula",
    "export| -o {folder}/all.csv",
)
WRITING = (
    *("pause", "maintenance", "resume", "model rollback", "model activate| {model}"),
    *(f"access {verb}| someone" for verb in ("add", "password", "link", "remove", "token", "revoke")),
    "audit draw| --size 2000 --days 31",
    "review confirm| 5",
    "reprocess --no-wait| " + PERIODS["half-year"],
    "compare --adopt| --reference trap --taxon betula --since 2023-01-01",
    "withdraw| --series trap",
)


def station_commands(config: Path) -> list[Row]:
    def run(line: str):
        words = (word.format(folder=config.parent, model=DEMO_MODEL) for word in line.replace("|", "").split())
        return command(*words, "--config", config)

    def seconds(lines) -> dict[str, float]:
        return {line.partition("|")[0]: run(line).seconds for line in lines}

    def done_and_undone(name: str, line: str, undo: str) -> dict[str, float]:
        done = run(f"{line} --json")
        answer = json.loads(done.output)
        return {
            name: done.seconds,
            f"{undo} of {name}": run(f"{undo} {answer.get('correction', answer)['id']}").seconds,
        }

    table = hourly_table(config.parent / "trap.csv", SAMPLES, "2023-01-01")
    first = command("import", table, "--series", "trap", "--config", config)
    reading = seconds(READING)
    with another_writer(config) as waits:
        writing = seconds(WRITING) | {"import": first.seconds}
        for name, period in PERIODS.items():
            for kind in ("void", "checked"):
                writing[f"correct add {kind}, a {name}"] = run(f"correct add {kind} {period} --reason r").seconds
            flow = f"correct add flow --value 1.1 {period} --reason r"
            writing |= done_and_undone(f"correct add flow, a {name}", flow, "correct revert")
        for grains in (SCATTERED[:60], SCATTERED[:MOST_AT_ONCE]):
            line = f"review label alnus {' '.join(map(str, grains))}"
            writing |= done_and_undone(f"review label in {len(grains)} samples", line, "review undo")
    return [
        spread("commands that read a station of 5 million particles, with their start", reading),
        spread("commands that change it", writing),
        longest_wait("those changes", waits),
    ]


def measure() -> list[Row]:
    ours = wall_seconds("-m", "pollenmon", "--help", repeats=9)
    theirs = wall_seconds("-c", "import typer.rich_utils", repeats=9)
    measured = f"{ours:.2f} s, {ours / theirs:.2f}× importing Typer and Rich"
    with crowded_station() as config:
        return [Row("`pollenmon --help`", measured, "≤ 1.5×", ours <= 1.5 * theirs), *station_commands(config)]


if __name__ == "__main__":
    print_rows(measure())
