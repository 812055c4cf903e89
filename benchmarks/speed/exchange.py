"""`import`, `export` and `season` on one year and on ten of hourly values for 30 taxa."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed.series import TEN_YEARS, THIRTY_TAXA, filled_station
from benchmarks.stations import another_writer, longest_wait
from benchmarks.timing import Row, Run, command, growth, print_rows

FORMATS = {"csv": "csv", "netcdf": "nc", "ebas": "zip", "silam": "zip"}
SIZE = "10 years of hours × 30 taxa"


def hourly_table(path: Path, hours: int, first_day: str = "2015-01-01") -> Path:
    times = np.datetime_as_string(np.datetime64(first_day, "m") + np.arange(hours) * 60, timezone="UTC")
    numbers = np.random.default_rng(0).lognormal(2, 1.5, (hours, len(THIRTY_TAXA))).round(1).tolist()
    rows = [",".join([time, *map(str, row)]) for time, row in zip(times.tolist(), numbers, strict=True)]
    path.write_text("\n".join([",".join(["start", *THIRTY_TAXA]), *rows]))
    return path


def _export(config: Path, name: str, *period: str) -> Run:
    output = Path(tempfile.mkdtemp(dir=config.parent), f"export.{FORMATS[name]}")
    return command("export", "--format", name, "-o", output, *period, "--config", config)


def _import(config: Path, hours: int) -> Run:
    return command("import", hourly_table(config.parent / "table.csv", hours), "--config", config)


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        year, decade = (
            filled_station(Path(name, "year"), TEN_YEARS // 10),
            filled_station(Path(name, "decade"), TEN_YEARS),
        )
        rows = [growth(f"`season` on {SIZE}", *(command("season", "--config", config) for config in (year, decade)))]
        extra_mb = {}
        for kind in FORMATS:
            day, whole = _export(year, kind, "--start", "2024-04-07"), _export(decade, kind)
            rows.append(growth(f"`export --format {kind}` of {SIZE}", _export(year, kind), whole))
            extra_mb[kind] = whole.peak_mb - day.peak_mb
        extra = ", ".join(f"{kind} {mb:.0f} MB" for kind, mb in extra_mb.items())
        rows.append(Row("Their memory beyond that for one day", extra, "under 200 MB", max(extra_mb.values()) < 200))
        small = _import(year, TEN_YEARS // 10)
        with another_writer(decade) as waits:
            large = _import(decade, TEN_YEARS)
    return [*rows, growth(f"`import` of {SIZE}", small, large, streams=False), longest_wait("that import", waits)]


if __name__ == "__main__":
    print_rows(measure())
