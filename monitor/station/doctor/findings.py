"""What a check found."""

from dataclasses import dataclass
from typing import Literal, Self

from pollenmon.monitor.station.status import Condition


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Literal["ok", "warning", "fault"]
    message: str
    advice: str = ""

    @classmethod
    def of(cls, check: str, condition: Condition) -> Self:
        return cls(check, condition.severity, condition.message, condition.advice)
