"""Commands that go through a station's past, on some history and on ten times as much."""

import tempfile
from pathlib import Path

from benchmarks.crowded_station import PER_SAMPLE, SAMPLES, made_up_station
from benchmarks.simulated import simulated_reference
from benchmarks.speed.training import a_tenth
from benchmarks.stations import labelled_station
from benchmarks.timing import Row, Run, command, growth, print_rows


def _saved_and_restored(config: Path) -> dict[str, Run]:
    file = config.parent / "backup.zip"
    saved = command("backup", file, "--config", config)
    return {"backup": saved, "restore": command("restore", file, "--replace", "--config", config)}


def _on_images(config: Path) -> dict[str, Run]:
    return _saved_and_restored(config) | {
        "reprocess": command("reprocess", "--start", "2024-01-01", "--end", "2025-01-01", "--config", config),
        "learn export": command("learn", "export", config.parent / "reference", "--config", config),
    }


def _rows(size: str, small: dict[str, Run], large: dict[str, Run]) -> list[Row]:
    return [growth(f"`{name}` of {size}", small[name], large[name]) for name in small]


def measure() -> list[Row]:
    hours, examples = SAMPLES // 10, simulated_reference("confocal").examples
    with tempfile.TemporaryDirectory() as name:
        counted = [made_up_station(Path(name, f"hours-{count}"), count) for count in (hours // 10, hours)]
        seen = [labelled_station(Path(name, f"grains-{len(own)}"), own) for own in (a_tenth(examples), examples)]
        rows = _rows(f"{hours * PER_SAMPLE:,} particles without images", *map(_saved_and_restored, counted))
        rows += _rows(f"{len(examples)} simulated grains with images", *map(_on_images, seen))
        learnt = command("learn", "train", "--config", seen[0])
    return [*rows, Row("`learn train` on a tenth of them, with its comparison", f"{learnt.seconds:.0f} s", "")]


if __name__ == "__main__":
    print_rows(measure())
