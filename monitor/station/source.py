"""Where samples come from. A source emits `started`, fields and `finished` by writing them to the spool."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from pollenmon.monitor.station.status import Status


@dataclass(frozen=True)
class SampleStarted:
    """A deposit has been collected, and its fields will follow."""

    key: str
    """Names the sample within its station, for good."""
    start: datetime
    end: datetime
    air_volume_m3: float
    deposit_area_mm2: float
    simulated: bool = False
    flags: tuple[str, ...] = ()
    slot: int | None = None
    """The slide's place in the trap's magazine."""
    collection_efficiency: float | None = None
    """Where the sample brings its own instead of the station's."""


@dataclass(frozen=True)
class SampleFinished:
    """No more fields of this sample will come."""

    key: str
    flags: tuple[str, ...] = ()
    target_reached: bool | None = None
    """None where the source has no target count."""
    failed_fields: int = 0


class Source(Protocol):
    def poll(self) -> None:
        """Do what is due. It is called again and again on a thread of its own, and may block."""

    def status(self) -> Status:
        """Called from another thread, so it returns at once."""

    def close(self) -> None: ...


class Scanner(Source, Protocol):
    """The microscope's half of a source. `poll` supervises its process and does not block."""

    @property
    def busy(self) -> bool:
        """Whether a sample that it was given is not yet finished in the spool."""

    @property
    def deposit_area_mm2(self) -> float | None:
        """From the microscope's slide layout. None until the microscope has been opened once."""

    def scan(self, sample: SampleStarted) -> None:
        """Begin on the sample that is now under the objective. It is only called while not busy."""

    def interrupt(self) -> None:
        """Ask the scan to end after the present field, and close the shutter."""
