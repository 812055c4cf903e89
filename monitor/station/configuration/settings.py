"""The tables that say where a station is, and where and how long it keeps its data."""

import ipaddress
import re
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AwareDatetime,
    Field,
    SecretStr,
    field_validator,
)

from pollenmon.section import LocalPath, Section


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
