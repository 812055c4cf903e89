"""The commands that need no station's history, on simulated files."""

import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.speed.exchange import hourly_table
from benchmarks.timing import Row, command, growth, print_rows, spread
from pollenmon.monitor.store.files.models import DEMO_MODEL

FIELDS = 4
_SAMPLE = "--taxon betula=700 --debris 0 --field-pixels 512 --fields"


def _seconds(commands: dict[str, str]) -> dict[str, float]:
    return {name: command(*name.split(), *arguments.split()).seconds for name, arguments in commands.items()}


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sizes = {"few": FIELDS, "many": 10 * FIELDS}
        made = [command("simulate", "sample", name, *_SAMPLE.split(), fields) for name, fields in sizes.items()]
        counted = [command("count", name, "--model", DEMO_MODEL) for name in sizes]
        harvest = ("reference", "add", "--taxon", "betula", "--count", 2000)
        added = [command(*harvest, name, "-o", f"from-{name}") for name in sizes]
        seconds = _seconds({"simulate reference": "grains --taxa betula --per-taxon 4 --pores"})
        field, (known, *new) = min(Path("few").glob("*.tif")), sorted(Path("grains").glob("*/*.tif"))
        known_pair, *new_pairs = (f"{path} {str(path).removesuffix('.ome.tif')}.csv" for path in (known, *new))
        seconds |= _seconds(
            {
                "simulate air": f"{hourly_table(Path('year.csv'), 8760)} -o air.npz",
                "init": "station",
                "doctor": "--config station",
                "inspect": str(field),
                "detect": f"{field} --picture field.png",
                "landmarks train": f"{known_pair} -o pores",
                "landmarks find": f"{' '.join(map(str, new))} --filter pores",
                "landmarks evaluate": f"{' '.join(new_pairs)} --filter pores --picture curves.png",
            }
        )
    fields = f"{10 * FIELDS} simulated fields of 512 × 512"
    return [
        growth(f"`simulate sample` of {fields}, which keeps up to 150 MB of particles", *made, streams=False),
        growth("`count` of them", *counted),
        growth("`reference add` of them", *added, streams=False),
        spread("other commands on a field, a few grains, a year's table or a new station", seconds),
    ]


if __name__ == "__main__":
    print_rows(measure())
