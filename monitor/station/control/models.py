"""A station's models: kept by id in its data folder, activated and rolled back through command rows."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from pollenmon.errors import ConfigurationError, ConflictError, InputError, NotFoundError
from pollenmon.monitor.station.configuration.root import Configuration
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.modes import note
from pollenmon.monitor.store.operation.commands import add_command, end_command, list_commands

if TYPE_CHECKING:
    from pollenmon.monitor.recognition.model import Model

BY_CONFIGURATION = "station.toml"
_ID = re.compile(r"[0-9a-f]{12}")


@dataclass(frozen=True)
class Activation:
    model_id: str
    made_by: str
    made_at: datetime
    rolled_back_at: datetime | None


@dataclass(frozen=True)
class Models:
    active: str | None
    previous: str | None
    """What a roll back would return to."""
    installed: list[str]
    activations: list[Activation]
    """Newest first."""

    def has_adopted(self, model_id: str) -> bool:
        """Whether this is the model that the configuration last brought."""
        return next((past.model_id for past in self.activations if past.made_by == BY_CONFIGURATION), None) == model_id


def model_path(station: Station, model_id: str) -> Path:
    path = station.data_dir / "models" / f"{model_id}.npz"
    if not _ID.fullmatch(model_id) or not path.is_file():
        raise NotFoundError(f"this station has no model {model_id!r}")
    return path


@lru_cache(maxsize=3)
def read_model(path: Path) -> "Model":
    """For installed models, whose name follows from their content."""
    from pollenmon.monitor.store.files.models import load_model

    return load_model(path)


def install_model(station: Station, model: "Model") -> str:
    """Keep a model at the station without using it yet, and give its id."""
    from pollenmon.monitor.store.files.models import save_model

    if not _ID.fullmatch(model.id):
        raise InputError("the model's id is not one that `pollenmon train` gives")
    save_model(station.data_dir / "models" / f"{model.id}.npz", model)
    return model.id


def active_model_id(db: Connection, station_id: int) -> str | None:
    latest = list_commands(db, station_id, "activate", standing=True, limit=1)
    return latest[0].arguments["model_id"] if latest else None


def list_models(station: Station) -> Models:
    station.prepare()
    with station.store.read() as db:
        rows = list_commands(db, station.id, "activate")
    activations = [Activation(row.arguments["model_id"], row.made_by, row.made_at, row.ended_at) for row in rows]
    active, previous, *_ = [*(past.model_id for past in activations if not past.rolled_back_at), None, None]
    installed = sorted(path.stem for path in station.data_dir.glob("models/*.npz") if _ID.fullmatch(path.stem))
    return Models(active, previous, installed, activations)


def _check_origin(config: Configuration, model: "Model") -> None:
    """A watched folder may bring either kind of sample, so there each is checked when it comes."""
    if config.microscope:
        model.check_origin(config.simulated)


def activate_model(station: Station, model_id: str, made_by: str) -> None:
    """Fields are judged by this installed model from now on. Past values stay until they are reprocessed."""
    _check_origin(station.config, read_model(model_path(station, model_id)))
    station.prepare()
    with station.store.write() as db:
        if active_model_id(db, station.id) != model_id or made_by == BY_CONFIGURATION:
            add_command(db, station.id, "activate", {"model_id": model_id}, made_by, station.clock.now())
            note(db, station, "model_activated", f"Model {model_id} was activated", made_by)


def roll_back_model(station: Station, made_by: str) -> str | None:
    """Take the latest activation back, and give the model that is then in use, if any."""
    station.prepare()
    with station.store.write() as db:
        latest = list_commands(db, station.id, "activate", standing=True, limit=1)
        if not latest:
            raise ConflictError("no model is active, so there is nothing to roll back")
        end_command(db, latest[0].id, station.clock.now())
        restored = active_model_id(db, station.id)
        message = f"Model {latest[0].arguments['model_id']} was rolled back to {restored or 'no model'}"
        note(db, station, "model_rolled_back", message, made_by)
    return restored


def configured_model(config: Configuration) -> "Model | None":
    from pollenmon.monitor.store.files.models import load_model

    if config.recognition.model is None:
        return None
    try:
        model = load_model(config.recognition.model)
        _check_origin(config, model)
    except InputError as error:
        raise ConfigurationError(f"recognition.model: {error}") from error
    return model


def adopt_configured_model(station: Station, model: "Model") -> None:
    """The file's model is activated when it is new, so that a restart does not undo a later activation."""
    models = list_models(station)
    if model.id not in models.installed:
        install_model(station, model)
    if not models.has_adopted(model.id):
        activate_model(station, model.id, BY_CONFIGURATION)
