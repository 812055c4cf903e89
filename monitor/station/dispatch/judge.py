"""Which model and which calendar weights a sample's particles are judged with."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pollenmon.errors import ConfigurationError, InputError
from pollenmon.monitor.analysis.labels import taxa_of
from pollenmon.monitor.exchange.calendars import load_calendar
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.models import model_path, read_model
from pollenmon.monitor.station.dispatch.work import Prior
from pollenmon.monitor.station.status import Condition, Status


@dataclass(frozen=True)
class InstalledModel:
    path: Path
    model: Model
    taxa: tuple[str, ...]


class Judge:
    """Where the active model cannot be used, particles are kept as unclassified, and reprocessing makes up for it."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self.model_id: str | None = None
        self._active: InstalledModel | None = None
        self._unreadable: str | None = None
        self._refusal: str | None = None
        self._has_followed = False
        name = station.config.recognition.calendar
        try:
            self._calendar = load_calendar(name) if name else None
        except InputError as error:
            raise ConfigurationError(f"recognition.calendar: {error}") from error

    def follow(self, model_id: str | None) -> None:
        if model_id != self.model_id or self._unreadable or (self._active and not self._active.path.exists()):
            try:
                self._active, self._unreadable = self.installed(model_id) if model_id else None, None
            except InputError as error:
                self._active, self._unreadable = None, str(error)
            self.model_id, self._refusal = model_id, None
        self._has_followed = True

    def installed(self, model_id: str) -> InstalledModel:
        path = model_path(self._station, model_id)
        return InstalledModel(path, read_model(path), taxa_of(read_model(path)))

    def model_for(self, simulated: bool) -> InstalledModel | None:
        active, self._refusal = self._active, None
        try:
            if active:
                active.model.check_origin(simulated)
        except InputError as error:
            self._refusal = str(error)
            return None
        return active

    def path_for_scanning(self) -> Path | None:
        active = self.model_for(self._station.config.simulated)
        return active.path if active else None

    def prior_at(self, instant: datetime) -> Prior:
        day = instant.astimezone(self._station.config.station.zone).date()
        return self._calendar.weights(day) if self._calendar else None

    def status(self) -> Status:
        if problem := self._unreadable or self._refusal:
            advice = "Activate a model that suits this station, then reprocess the period without one."
            message = f"Model {self.model_id}: {problem}"
            return Status([Condition("model_unusable", "fault", message, advice, "recognition")])
        if self._has_followed and self.model_id is None:
            advice = "Label particles in the dashboard and train on them, or run `pollenmon model activate FILE`."
            message = "No model is active, so no taxon is published"
            return Status([Condition("no_model", "warning", message, advice, "recognition")])
        return Status()
