"""Faults as a function of station time, so that every process, and every successor of one, sees the same."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self, TypeVar

from pydantic import AwareDatetime, Field, model_validator

from pollenmon.section import Section

_USUAL_STRENGTH = {"lamp_dimming": 0.2, "focus_lost": 1000.0, "focus_drift": 5.0, "flow_off_target": 0.6}


class Fault(Section):
    kind: str
    start: AwareDatetime = Field(description="When it begins.", examples=["2026-04-15T10:00:00Z"])
    end: AwareDatetime | None = Field(None, description="When it clears. Without this, it stays.")
    strength: float | None = Field(
        None,
        description="lamp_dimming: the share of light lost in an hour. focus_lost: µm. focus_drift: µm an hour. "
        "flow_off_target: the share of the flow that is left.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.end and self.end <= self.start:
            raise ValueError("a fault's end must come after its start")
        if self.strength is not None and self.kind not in _USUAL_STRENGTH:
            raise ValueError(f"{self.kind} has no strength")
        if (self.kind == "lamp_dimming" and not 0 <= self.size <= 1) or (
            self.kind == "flow_off_target" and self.size < 0
        ):
            raise ValueError(f"the strength of {self.kind} is a share, such as {_USUAL_STRENGTH[self.kind]}")
        return self

    @property
    def size(self) -> float:
        return _USUAL_STRENGTH.get(self.kind, 1.0) if self.strength is None else self.strength

    def hours(self, now: datetime) -> float:
        return (now - self.start).total_seconds() / 3600


class MicroscopeFault(Fault):
    """A fault to inject."""

    kind: Literal[
        "stage_jam",
        "stage_stuck",
        "camera_lost",
        "lamp_dead",
        "lamp_dimming",
        "focus_lost",
        "focus_drift",
        "link_dropped",
        "hang",
        "crash",
    ] = Field(description="What goes wrong.", examples=["lamp_dead"])


class TrapFault(Fault):
    """A fault to inject."""

    kind: Literal["pump_stop", "flow_off_target", "no_slides", "changer_jam", "link_dropped"] = Field(
        description="What goes wrong.", examples=["pump_stop"]
    )


AnyFault = TypeVar("AnyFault", bound=Fault)


def active(faults: Iterable[AnyFault], now: datetime) -> dict[str, AnyFault]:
    return {fault.kind: fault for fault in faults if fault.start <= now and (fault.end is None or now < fault.end)}
