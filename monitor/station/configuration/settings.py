"""The daemon's own tables of `station.toml`."""

import ipaddress
import re
from datetime import timedelta
from pathlib import Path
from typing import ClassVar, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pollenmon.drivers import registry
from pollenmon.section import LocalPath, Section, beside_configuration

MINUTES_PER_DAY = 24 * 60


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class StationSettings(Section):
    """Which station this is, and where it keeps its files."""

    id: str = Field(
        "station",
        max_length=40,
        description="Names the station in the database, the API and exports. Never change it.",
    )
    name: str = Field("Pollen station", min_length=1, max_length=200, description="Shown to people.")
    timezone: str = Field("UTC", description="The IANA zone of local days, such as Europe/Zurich.")
    latitude: float | None = Field(None, ge=-90, le=90, description="Degrees north.", examples=[47.56])
    longitude: float | None = Field(None, ge=-180, le=180, description="Degrees east.", examples=[7.58])
    altitude_m: float | None = Field(None, description="Height above sea level.", examples=[256.0])
    data_dir: LocalPath = Field(Path("data"), description="Holds the spool, images, models and the SQLite database.")

    @field_validator("id")
    @classmethod
    def _plain_word(cls, code: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", code):
            raise ValueError("use only the letters a to z, digits, - and _")
        return code

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            for known in available_timezones():
                if known.lower() == name.lower():
                    return known
        raise ValueError(f"{name!r} is not an IANA time zone such as Europe/Zurich")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class DatabaseSettings(Section):
    """SQLite in the data folder, unless stations share a PostgreSQL server."""

    url: SecretStr | None = Field(
        None,
        description="A PostgreSQL address. The variable POLLENMON_DATABASE_URL overrides it.",
        examples=["postgresql://pollenmon@localhost/pollenmon"],
    )
    lock_timeout_s: float = Field(15.0, gt=0, le=600, description="How long to wait for another writer.")


class ServerSettings(Section):
    """Where the API and the dashboard listen."""

    host: str = Field("127.0.0.1", description="Only this machine can connect, unless you change it.")
    port: int = Field(8000, ge=0, le=65535, description="The TCP port.")


class SamplingSettings(Section):
    """How the trap collects. Samples are aligned to midnight UTC."""

    interval_minutes: int = Field(
        60, ge=1, le=MINUTES_PER_DAY, description="One sample's length; it must divide a day."
    )
    flow_l_min: float = Field(10.0, gt=0, description="The flow that the pump should hold.")
    flow_tolerance: float = Field(0.1, gt=0, lt=1, description="A flow further off than this share is a fault.")
    slides_warning: int = Field(24, ge=0, description="Warn when no more than this many slides are left.")

    @field_validator("interval_minutes")
    @classmethod
    def _divides_a_day(cls, minutes: int) -> int:
        if MINUTES_PER_DAY % minutes:
            raise ValueError(f"{minutes} minutes do not divide a day")
        return minutes

    @property
    def interval(self) -> timedelta:
        return timedelta(minutes=self.interval_minutes)


class DriverSettings(Section):
    """A driver's name. The table's other keys are that driver's own."""

    model_config = ConfigDict(extra="allow")
    role: ClassVar[registry.Role]

    driver: str = Field(description="The driver's name.")
    _checked: BaseModel = PrivateAttr()

    @model_validator(mode="after")
    def _checked_by_driver(self, info: ValidationInfo) -> Self:
        folder = beside_configuration(Path(), info)
        self._checked = registry.driver_settings(self.role, self.driver, self.model_extra or {}, folder)
        return self

    @property
    def settings(self) -> BaseModel:
        return self._checked

    @property
    def simulated(self) -> bool:
        """By the driver's nature, or because its table says that it is attached to a simulator."""
        return registry.find_driver(self.role, self.driver).simulated or getattr(self._checked, "simulated", False)


class MicroscopeTable(DriverSettings):
    role = "microscope"


class TrapTable(DriverSettings):
    role = "trap"


class RecognitionSettings(Section):
    """What judges the particles."""

    model: LocalPath | None = Field(
        None,
        description="The model to begin with. Without one, particles are kept for labelling and no taxon is published.",
        examples=["model.npz"],
    )
    calendar: str | None = Field(
        None,
        description="A pollen calendar to weigh doubtful grains by: a bundled name or a file.",
        examples=["luxembourg"],
    )
    workers: int | None = Field(
        None, ge=1, le=256, description="Worker processes. The default is one fewer than the cores.", examples=[2]
    )
    job_timeout_s: float = Field(300.0, gt=0, description="A worker that takes longer over one field is killed.")
    attempts: int = Field(3, ge=1, description="A field that fails this often is set aside.")

    @field_validator("calendar")
    @classmethod
    def _beside_configuration(cls, name: str | None, info: ValidationInfo) -> str | None:
        return str(beside_configuration(Path(name), info)) if name and Path(name).suffix else name


class ClusterSettings(Section):
    """Recognition, training and reprocessing on a Dask cluster."""

    scheduler: str = Field(description="The scheduler's address.", examples=["tls://scheduler.example.org:8786"])
    tls_ca_file: LocalPath | None = Field(None, description="The cluster's certificate authority.", examples=["ca.pem"])
    tls_cert_file: LocalPath | None = Field(None, description="This station's certificate.", examples=["station.pem"])
    tls_key_file: LocalPath | None = Field(None, description="Its key, if in a file apart.", examples=["station.key"])

    @model_validator(mode="after")
    def _encrypted_off_loopback(self) -> Self:
        address = urlsplit(self.scheduler)
        if address.scheme not in ("tcp", "tls") or not address.hostname or not address.port:
            raise ValueError("scheduler must read tls://HOST:PORT, or tcp://127.0.0.1:PORT")
        if address.scheme == "tcp" and not is_loopback(address.hostname):
            raise ValueError("a scheduler on another machine needs tls://, since Dask runs whatever it is sent")
        if address.scheme == "tls" and not (self.tls_ca_file and self.tls_cert_file):
            raise ValueError("a tls:// scheduler needs tls_ca_file and tls_cert_file")
        return self


class RetentionSettings(Section):
    """What bounds the disk. Counts, and the images of grains that a person labelled, are never dropped."""

    spool_gb: float = Field(20.0, gt=0, description="The most that fields waiting for recognition may take.")
    stacks_days: float = Field(
        0.0, ge=0, le=36500, description="How long raw fields are kept once counted; 0 keeps none."
    )
    stacks_gb: float = Field(50.0, ge=0, description="The most that kept raw fields may take.")
    set_aside_gb: float = Field(5.0, ge=0, description="The most that fields which could not be judged may take.")
    images_days: float = Field(365.0, ge=0, le=36500, description="How long particles' images are kept.")
    images_gb: float = Field(50.0, ge=0, description="The most that particles' images may take.")
    other_images_per_sample: int = Field(
        20, ge=0, description="Images kept of a sample's particles that are clearly not pollen, picked at random."
    )
    history_days: float = Field(400.0, gt=0, le=36500, description="How long health readings and events are kept.")
    min_free_gb: float = Field(1.0, ge=0, description="No field is spooled while the disk has less room than this.")


class ClockSettings(Section):
    """A simulated station's own time. Without this table, station time is the computer's."""

    start: AwareDatetime = Field(description="Where the clock begins.", examples=["2024-04-08T10:00:00Z"])
    rate: float = Field(120.0, gt=0, description="The most station seconds that pass in a real one.")
