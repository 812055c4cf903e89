"""The `[recognition]` and `[cluster]` tables."""

from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pollenmon.monitor.station.configuration.settings import is_loopback
from pollenmon.section import LocalPath, Section, beside_configuration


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
