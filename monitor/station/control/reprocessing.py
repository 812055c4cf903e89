"""Asking for a past period to be judged again by another model."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import Connection

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.aerobiology.intervals import parse_instant
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.models import active_model_id, model_path, read_model
from pollenmon.monitor.station.control.modes import note
from pollenmon.monitor.store.measurements.samples import samples_between
from pollenmon.monitor.store.operation.commands import Command, add_command, list_commands
from pollenmon.monitor.store.values.series import find_series


@dataclass(frozen=True)
class Reprocessing:
    """It covers the samples that begin from `start` and before `end`."""

    id: int
    start: datetime
    end: datetime
    series: str
    model_id: str
    samples: int
    made_by: str
    made_at: datetime
    ended_at: datetime | None
    revised: int = 0
    kept: int = 0
    """Samples that keep their old values, since their images are gone or the model cannot judge them."""
    last_refusal: str | None = None
    done_until: datetime | None = None


_adapter = TypeAdapter(Reprocessing)


def _from(command: Command) -> Reprocessing:
    return _adapter.validate_python(vars(command) | command.arguments | command.progress)


def list_reprocessing(db: Connection, station_id: int, standing: bool = False) -> list[Reprocessing]:
    """Newest first."""
    return [_from(row) for row in list_commands(db, station_id, "reprocess", standing=standing, limit=100)]


def request_reprocessing(
    station: Station, start_text: str, end_text: str, made_by: str, model_id: str | None = None
) -> Reprocessing:
    """With the active model unless another is named. People's labels and corrections stay."""
    station.prepare()
    with station.store.read() as db:
        model_id = model_id or active_model_id(db, station.id)
        series = find_series(db, station.code)
        start, end = parse_instant(start_text, series.day), parse_instant(end_text, series.day)
        count = len(samples_between(db, series.id, start, end))
    if model_id is None:
        raise ConflictError("no model is active: activate one first")
    read_model(model_path(station, model_id)).check_origin(series.simulated)
    if not count:
        raise InputError(f"no sample begins between {start.isoformat()} and {end.isoformat()}")
    arguments = {"start": start, "end": end, "series": series.name, "model_id": model_id, "samples": count}
    with station.store.write() as db:
        command = add_command(db, station.id, "reprocess", arguments, made_by, station.clock.now())
        note(db, station, "reprocessing", f"{count} samples are to be judged again by model {model_id}", made_by)
    return _from(command)
