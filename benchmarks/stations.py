"""Stations to time commands on, and how long their other writers are kept waiting."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import orjson
from sqlalchemy import update

from benchmarks.timing import Row, clock_seconds, command, watching
from pollenmon.monitor.analysis.labels import taxa_of
from pollenmon.monitor.learning.labelling import label_particles
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.station.configuration.root import load_configuration
from pollenmon.monitor.station.context import open_station
from pollenmon.monitor.station.control.models import activate_model, install_model
from pollenmon.monitor.store.database import LOCK_TIMEOUT_S, open_store
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model
from pollenmon.monitor.store.tables.values import counter
from pollenmon.monitor.training.reference import Example
from tests.monitor.store.filling import HOUR, START, add_sample, field_result

_GRAINS_IN_A_SAMPLE = 3


def configure(folder: Path, database_url: str | None = None, **tables: dict[str, object]) -> Path:
    """Write a `station.toml`, whose plain values read the same as JSON."""
    lines = []
    for name, table in (tables | ({"database": {"url": database_url}} if database_url else {})).items():
        lines += [f"[{name}]", *(f"{key} = {orjson.dumps(value).decode()}" for key, value in table.items())]
    folder.mkdir(parents=True)
    (folder / "station.toml").write_text("\n".join(lines))
    return folder / "station.toml"


def labelled_station(folder: Path, examples: Sequence[Example]) -> Path:
    """Hourly samples from `START` on, whose particles are these simulated stacks, each with its label confirmed."""
    config, model = configure(folder), load_model(DEMO_MODEL)
    with open_station(config) as station:
        activate_model(station, install_model(station, model), "benchmark")
        for hour, first in enumerate(range(0, len(examples), _GRAINS_IN_A_SAMPLE)):
            own = examples[first : first + _GRAINS_IN_A_SAMPLE]
            field = field_result({own[0].label: len(own)}, model.id)
            pairs = zip(field.particles, own, strict=True)
            grains = tuple(replace(one, label=kind.label, crop=read_stack(kind.source)) for one, kind in pairs)
            options = {"taxa": taxa_of(model), "simulated": True, "data_dir": station.data_dir}
            add_sample(station.store, station.id, START + hour * HOUR, replace(field, particles=grains), **options)
        label_particles(station, range(1, len(examples) + 1), None, "benchmark")
    return config


def operator_token(config: Path) -> str:
    return command("access", "token", "benchmark", "--config", config).output.strip()


@contextmanager
def another_writer(config: Path) -> Iterator[list[float]]:
    """The seconds that it waits, time after time, for its turn to publish in this station's database."""
    with open_store(load_configuration(config).database_url, lock_timeout_s=600) as store:

        def take_a_turn() -> None:
            with store.write() as db:
                db.execute(update(counter).values(stamp=counter.c.stamp))

        with watching(lambda: clock_seconds(take_a_turn)) as waits:
            yield waits


def longest_wait(work: str, waits: Sequence[float]) -> Row:
    target = f"under its timeout of {LOCK_TIMEOUT_S:.0f} s"
    return Row(
        f"Another writer's longest wait during {work}", f"{max(waits):.1f} s", target, max(waits) < LOCK_TIMEOUT_S
    )
