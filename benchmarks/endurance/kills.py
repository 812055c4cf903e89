"""Kill the daemon, its worker and its scan at random, then recount every sample from its raw fields."""

import argparse
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from sqlalchemy import select

from benchmarks.endurance.running import Command, is_alive
from benchmarks.endurance.small_station import write_configuration
from benchmarks.waiting import wait_until
from pollenmon.monitor.analysis.analyse import analyse_field
from pollenmon.monitor.analysis.labels import taxa_of
from pollenmon.monitor.station.context import Station, open_station
from pollenmon.monitor.station.control.modes import set_mode
from pollenmon.monitor.station.spooling.field_files import read_field
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model
from pollenmon.monitor.store.tables.measurements import particles, samples

Name = tuple[str, str]
"""A field's sample folder and file."""


@dataclass
class Outcome:
    kills: Counter[str] = field(default_factory=Counter)
    samples: int = 0
    interrupted: int = 0
    fields: int = 0
    set_aside: int = 0
    grains: int = 0
    faults: list[str] = field(default_factory=list)


def _fields_in(folder: Path) -> set[Name]:
    with suppress(FileNotFoundError):
        return {(path.parent.name.rpartition("_")[2], path.name) for path in folder.glob("*/[0-9]*.npz")}
    return set()


def _children(daemon: Command) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [
            child for child in daemon.process.children() if is_alive(child) and "spawn_main" in str(child.cmdline())
        ]
    return []


def _kill_at_random(config: Path, kills: int, dice: random.Random, outcome: Outcome) -> set[Name]:
    """Each kill comes soon after a field was counted, so that it meets work in progress. Gives all that was spooled."""
    data, spooled = config.parent / "data", set()
    while outcome.kills.total() < kills:
        with Command(config.parent / "log", "run", "--config", config) as daemon:
            while outcome.kills.total() < kills:
                counted = len(_fields_in(data / "stacks"))
                if dice.random() < 0.9 or not daemon.address():
                    wait_until(
                        lambda before=counted: len(_fields_in(data / "stacks")) > before, "a field", every_s=0.02
                    )
                time.sleep(dice.uniform(0, 0.4))
                spooled |= _fields_in(data / "spool")
                if not outcome.kills or dice.random() < 1 / 3 or not (children := _children(daemon)):
                    outcome.kills["daemon"] += 1
                    break
                with suppress(psutil.NoSuchProcess):
                    dice.choice(children).kill()
                    outcome.kills["worker or scan"] += 1
            daemon.stop(signal.SIGKILL)
        spooled |= _fields_in(data / "spool")
    return spooled


def _finish(station: Station, config: Path) -> None:
    set_mode(station, "maintenance", "kill run")
    with Command(config.parent / "log", "run", "--config", config) as daemon:
        daemon.address()
        time.sleep(1)
        wait_until(lambda: not any((station.data_dir / "spool").iterdir()), "an empty spool")
        daemon.stop()


def _recount(station: Station, outcome: Outcome) -> None:
    model, spool = load_model(DEMO_MODEL), Spool(Path())
    with station.store.read() as db:
        rows = db.execute(select(samples)).all()
    for row in rows:
        paths = list(station.data_dir.glob(f"stacks/*_{spool.sample_folder(row.key).name}/*.npz"))
        labels = [found.label for path in paths for found in analyse_field(read_field(path), model).particles]
        counts = Counter(label for label in labels if label in taxa_of(model))
        if (counts, len(paths)) != (+Counter(row.counts), row.fields) or row.finished_at is None:
            outcome.faults.append(f"{row.key} has {row.counts} in {row.fields} fields, not {counts} in {len(paths)}")
        outcome.samples += 1
        outcome.interrupted += "interrupted" in row.flags
        outcome.fields += len(paths)
        outcome.grains += counts.total()


def _check_files(station: Station, spooled: set[Name], outcome: Outcome) -> None:
    data = station.data_dir
    set_aside = _fields_in(data / "set-aside")
    outcome.set_aside = len(set_aside)
    outcome.faults += [f"{name} was lost" for name in spooled - _fields_in(data / "stacks") - set_aside]
    outcome.faults += [f"{path} was left half written" for path in data.rglob(".partial-*")]
    with station.store.read() as db:
        named = {data / "images" / name for name in db.scalars(select(particles.c.image)) if name}
    outcome.faults += [f"{path} lacks its row or its file" for path in named ^ set(data.glob("images/*/*/*"))]


def kill_run(folder: Path, kills: int, seed: int) -> Outcome:
    """A child that outlives its daemon ends the run with an error."""
    config, outcome = write_configuration(folder, seed, retention={"stacks_days": 999}), Outcome()
    spooled = _kill_at_random(config, kills, random.Random(seed), outcome)
    with open_station(config) as station:
        _finish(station, config)
        _recount(station, outcome)
        _check_files(station, spooled, outcome)
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        result = kill_run(Path(name), options.kills, options.seed)
    print(f"simulated: {result}")
    raise SystemExit(bool(result.faults))
