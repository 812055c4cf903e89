"""A table of measured concentrations as the mock's air. Only this layer sees both the mock and users' tables."""

from pathlib import Path

from pollenmon.drivers.mock.specimen.air import Replay
from pollenmon.drivers.mock.specimen.morphology import TAXA
from pollenmon.errors import InputError
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.imports.readings import read_concentrations


def read_replay(table: Path, options: ImportOptions) -> tuple[Replay, list[str]]:
    """The replay, and the columns that are left out of it."""
    readings = read_concentrations(table, options)
    if len(readings.sites) > 1:
        raise InputError(f"{table.name} holds the stations {', '.join(readings.sites)}: choose one with --site")
    (values,) = readings.sites.values()
    drawn = {taxon: values.concentration[:, column] for column, taxon in enumerate(values.taxa) if taxon in TAXA}
    if not drawn:
        raise InputError(f"{table.name} has none of the simulator's taxa: {', '.join(TAXA)}")
    left_out = [*(taxon for taxon in values.taxa if taxon not in drawn), *readings.skipped_columns]
    return Replay(values.start_us // 10**6, values.end_us // 10**6, drawn), left_out
