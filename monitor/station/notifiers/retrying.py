"""Trying a receiver again, less and less often."""

import time
from collections.abc import Callable

from pollenmon.errors import PollenmonError
from pollenmon.monitor.station.status import Condition

_LONGEST_WAIT_S = 300
_FAILURES_WORTH_A_WARNING = 3


class DeliveryError(PollenmonError):
    """A receiver did not take a message. The text names it by its host alone, since an address may hold a secret."""


class Retrying:
    def __init__(self, code: str, attempt: Callable[[], None], first_wait_s: float = 2) -> None:
        self._code, self._attempt, self._first_wait_s = code, attempt, first_wait_s
        self._failures, self._not_before, self._cause = 0, 0.0, ""

    def run(self) -> list[Condition]:
        if time.monotonic() >= self._not_before:
            try:
                self._attempt()
                self._failures = 0
            except DeliveryError as error:
                wait_s = min(self._first_wait_s * 2 ** min(self._failures, 20), _LONGEST_WAIT_S)
                self._failures, self._not_before, self._cause = (
                    self._failures + 1,
                    time.monotonic() + wait_s,
                    str(error),
                )
        advice = "Check the receiver and the network. What it has missed is sent once it answers."
        failing = self._failures >= _FAILURES_WORTH_A_WARNING
        return [Condition(self._code, "warning", self._cause, advice)] if failing else []
