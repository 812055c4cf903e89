"""What a part of the station says about itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Mode = Literal["running", "paused", "maintenance"]
"""Paused, the pump rests and the last sample is still scanned. In maintenance nothing moves and no light is on."""
Severity = Literal["warning", "fault"]
"""A fault stops measurements; a warning is something to see to before it does."""
Part = Literal["trap", "microscope", "lamp", "focus", "folder", "recognition", "database", "disk", "other"]


@dataclass(frozen=True)
class Condition:
    """Something that is wrong now. It is one and the same for as long as its code stays."""

    code: str
    severity: Severity
    message: str
    advice: str
    """What the operator should do."""
    part: Part = "other"
    """The device, or the part of the software, that it concerns."""


@dataclass(frozen=True)
class Status:
    conditions: Sequence[Condition] = ()
    readings: Mapping[str, float] = field(default_factory=dict)
    """Named with their units, such as `flow_l_min`."""


@dataclass(frozen=True)
class Report:
    """All that a daemon says about itself at one moment."""

    written_at: datetime
    """In real time, since it tells whether the daemon is alive."""
    place: str
    """The computer and the data folder."""
    running: bool
    simulated: bool
    mode: Mode
    model_id: str | None
    conditions: list[Condition]
    readings: dict[str, float]
