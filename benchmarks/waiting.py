"""Polling for something that another thread or process does. The tests use it too."""

import time
from collections.abc import Callable
from typing import Any


def wait_until(
    condition: Callable[[], Any],
    what: str | Callable[[], str] = "a condition",
    deadline_s: float = 240,
    every_s: float = 0.02,
) -> Any:
    end_s = time.monotonic() + deadline_s
    while not (found := condition()):
        if time.monotonic() > end_s:
            raise TimeoutError(f"waited {deadline_s:g} s for {what() if callable(what) else what}")
        time.sleep(every_s)
    return found
