"""Station time. Timeouts and logins use real time instead."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Protocol


class Clock(Protocol):
    def now(self) -> datetime:
        """The present instant, in UTC."""

    def sleep(self, seconds: float) -> None:
        """Let this much station time pass."""


@dataclass(frozen=True)
class SystemClock:
    """The computer's own clock."""

    def now(self) -> datetime:
        return datetime.now(UTC)

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0))


@dataclass(frozen=True)
class FastClock:
    """Runs `rate` times as fast as real time from `start`, alike in every process that is given it."""

    start: datetime
    rate: float
    anchor_s: float = field(default_factory=time.monotonic)

    def now(self) -> datetime:
        return self.start + timedelta(seconds=(time.monotonic() - self.anchor_s) * self.rate)

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0) / self.rate)


@dataclass
class ManualClock:
    """Moves only when it is slept on, within one process."""

    instant: datetime

    def now(self) -> datetime:
        return self.instant

    def sleep(self, seconds: float) -> None:
        self.instant += timedelta(seconds=max(seconds, 0.0))
