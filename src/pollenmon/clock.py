"""Station time. Timeouts and logins use real time instead."""

import mmap
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Protocol, Self

from pollenmon.files import atomic_path

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Clock(Protocol):
    def now(self) -> datetime:
        """The present instant, in UTC."""

    def elapsed_s(self) -> float:
        """Station seconds from an arbitrary origin, which go on evenly when someone sets the clock."""

    def sleep(self, seconds: float) -> None:
        """Let this much station time pass."""


@dataclass(frozen=True)
class SystemClock:
    """The computer's own clock."""

    def now(self) -> datetime:
        return datetime.now(UTC)

    def elapsed_s(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0))


@dataclass
class ManualClock:
    """Moves only when it is slept on, within one process."""

    instant: datetime

    def now(self) -> datetime:
        return self.instant

    def elapsed_s(self) -> float:
        return self.instant.timestamp()

    def sleep(self, seconds: float) -> None:
        self.instant += timedelta(seconds=max(seconds, 0.0))


@dataclass(frozen=True)
class SteppedClock:
    """Moves only when it is slept on, alike in every process that is given it, and keeps its time between runs.

    Its file holds two counts of microseconds: the time slept, and the instant at which that was zero.
    """

    path: Path

    @classmethod
    def create(cls, path: Path, start: datetime) -> Self:
        """The clock in this file, which is made to read `start` if it is new."""
        if not path.exists():
            words = memoryview(bytearray(16)).cast("q")
            words[1] = (start - _EPOCH) // _MICROSECOND
            with atomic_path(path) as partial:
                partial.write_bytes(words)
        return cls(path)

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.path,)

    @cached_property
    def _words(self) -> memoryview:
        with self.path.open("r+b") as file:
            return memoryview(mmap.mmap(file.fileno(), 16)).cast("q")

    def now(self) -> datetime:
        return _EPOCH + (self._words[0] + self._words[1]) * _MICROSECOND

    def elapsed_s(self) -> float:
        return self._words[0] / 1e6

    def sleep(self, seconds: float) -> None:
        self._words[0] += round(max(seconds, 0.0) * 1e6)

    def jump(self, seconds: float) -> None:
        """Set the clock forward or back with no time passing, as an operator or a time server does."""
        self._words[1] += round(seconds * 1e6)
