"""`station.toml`: the root that holds every table, and reading it."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ValidationError, model_validator
from pydantic_core import ErrorDetails

from pollenmon.errors import ConfigurationError
from pollenmon.monitor.access.settings import AccessSettings
from pollenmon.monitor.exchange.exports.settings import EbasSettings, ScheduledExport
from pollenmon.monitor.station.configuration.folder import FolderSettings
from pollenmon.monitor.station.configuration.learning import LearningSettings
from pollenmon.monitor.station.configuration.notifiers import AlertSettings, MqttSettings, WebhookSettings
from pollenmon.monitor.station.configuration.recognition import ClusterSettings, RecognitionSettings
from pollenmon.monitor.station.configuration.sampling import MicroscopeTable, SamplingSettings, TrapTable
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.configuration.settings import (
    ClockSettings,
    DatabaseSettings,
    RetentionSettings,
    ServerSettings,
    StationSettings,
)
from pollenmon.monitor.store.settings import MeasurementSettings
from pollenmon.section import Section

MAX_FILE_BYTES = 1_000_000


class Configuration(Section):
    station: StationSettings = StationSettings()
    server: ServerSettings = ServerSettings()
    access: AccessSettings = AccessSettings()
    database: DatabaseSettings = DatabaseSettings()
    sampling: SamplingSettings = SamplingSettings()
    microscope: MicroscopeTable | None = None
    trap: TrapTable | None = None
    folder: FolderSettings | None = None
    scanning: ScanSettings = ScanSettings()
    recognition: RecognitionSettings = RecognitionSettings()
    measurement: MeasurementSettings = MeasurementSettings()
    retention: RetentionSettings = RetentionSettings()
    learning: LearningSettings = LearningSettings()
    exports: tuple[ScheduledExport, ...] = ()
    ebas: EbasSettings | None = None
    webhooks: tuple[WebhookSettings, ...] = ()
    alerts: tuple[AlertSettings, ...] = ()
    mqtt: MqttSettings | None = None
    cluster: ClusterSettings | None = None
    clock: ClockSettings | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.microscope is None) != (self.trap is None):
            raise ValueError("[microscope] and [trap] go together: add the one that is missing")
        if self.folder and self.microscope:
            raise ValueError("a station has one source: remove [folder], or [microscope] and [trap]")
        if self.clock and not self.simulated:
            raise ValueError("[clock] is for simulated stations: remove it, since a real one keeps the computer's time")
        return self

    @property
    def has_source(self) -> bool:
        return bool(self.microscope or self.folder)

    @property
    def is_bare(self) -> bool:
        """Whether it says nothing about a station of its own."""
        return not (
            self.has_source or self.station.model_fields_set - {"data_dir"} or self.measurement.model_fields_set
        )

    @property
    def simulated(self) -> bool:
        return any(device and device.simulated for device in (self.microscope, self.trap))

    @property
    def database_url(self) -> str:
        configured = self.database.url and self.database.url.get_secret_value()
        default = f"sqlite:///{self.station.data_dir / 'pollenmon.sqlite'}"
        return os.environ.get("POLLENMON_DATABASE_URL") or configured or default


def section_of(annotation: Any) -> type[BaseModel] | None:
    """The model of a key that holds a table, an optional table or a list of tables."""
    for candidate in (annotation, *get_args(annotation)):
        if isinstance(candidate, type) and issubclass(candidate, BaseModel):
            return candidate
    return None


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    model: type[BaseModel] | None = Configuration
    for step in location[:-1]:
        if model and isinstance(step, str):
            model = section_of(model.model_fields[step].annotation) if step in model.model_fields else None
    return list(model.model_fields) if model else []


def _describe(error: ErrorDetails) -> str:
    """Names the key and the cause, and leaves the value out: it may be a secret."""
    location = error["loc"]
    cause = error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        cause = "this key is required"
    if error["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(location[-1]).lower(), _keys_beside(location), n=1)
        cause = f"unknown key (did you mean {close[0]}?)" if close else "unknown key"
    return f"{'.'.join(map(str, location))}: {cause}" if location else cause


def parse_configuration(tables: dict[str, Any], path: Path) -> Configuration:
    """The configuration that these tables would give if they stood in the file at `path`."""
    # An absent table is read as an empty one, so that its default paths also start beside the file.
    empty: dict[str, Any] = {
        name: {} for name, key in Configuration.model_fields.items() if isinstance(key.default, BaseModel)
    }
    try:
        return Configuration.model_validate(empty | tables, context={"folder": path.resolve().parent})
    except ValidationError as error:
        raise ConfigurationError(f"{path}: {'; '.join(map(_describe, error.errors()))}") from None
    except ConfigurationError as error:
        raise ConfigurationError(f"{path}: {error}") from None


def load_configuration(path: Path) -> Configuration:
    if path.is_dir():
        path /= "station.toml"
    if not path.is_file():
        raise ConfigurationError(f"{path} does not exist: give --config FILE, or make one with `pollenmon init DIR`")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ConfigurationError(f"{path} is larger than the {MAX_FILE_BYTES:,} bytes that a configuration may have")
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ConfigurationError(f"{path} is not TOML in UTF-8: {error}") from None
    return parse_configuration(tables, path)
