"""Moving a simulated station's clock. It waits for the station, so a slow computer changes no result."""

import time
from collections.abc import Callable
from datetime import timedelta

from pollenmon.clock import Clock
from pollenmon.monitor.station.sampling.collection import boundary_before

STEPS_PER_SAMPLE = 12


def next_step_s(clock: Clock, interval: timedelta) -> float:
    """To the next twelfth of a sample, so that each sample ends on time."""
    step, now = interval / STEPS_PER_SAMPLE, clock.now()
    return (boundary_before(now, step) + step - now).total_seconds()


class Pacer:
    """Steps no faster than `rate`. It begins a sample ahead, so that there is a value soon after the start."""

    def __init__(self, clock: Clock, interval: timedelta, rate: float, is_idle: Callable[[], bool]) -> None:
        self._clock, self._interval, self._rate, self._is_idle = clock, interval, rate, is_idle
        self._real_s = time.monotonic()
        self._allowed_s = clock.elapsed_s() + interval.total_seconds()

    def step(self) -> None:
        before_s, self._real_s = self._real_s, time.monotonic()
        most_s = self._clock.elapsed_s() + self._interval.total_seconds()
        self._allowed_s = min(self._allowed_s + (self._real_s - before_s) * self._rate, most_s)
        if self._is_idle():
            step_s = next_step_s(self._clock, self._interval)
            if self._clock.elapsed_s() + step_s <= self._allowed_s:
                self._clock.sleep(step_s)
