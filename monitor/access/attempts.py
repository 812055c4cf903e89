"""A limit on guessing passwords."""

import threading
import time
from collections.abc import Callable

WINDOW_S = 300.0
PER_CLIENT = 5
IN_ALL = 100


class LoginAttempts:
    """An attempt counts from its start until it succeeds, so that simultaneous guesses gain nothing."""

    def __init__(self, seconds: Callable[[], float] = time.monotonic) -> None:
        self._seconds = seconds
        self._attempts: list[tuple[float, str, str]] = []
        self._lock = threading.Lock()

    def begin(self, client: str, name: str) -> float:
        """Zero where the attempt may go on, otherwise the seconds to wait."""
        with self._lock:
            now = self._seconds()
            self._attempts = [attempt for attempt in self._attempts if attempt[0] > now - WINDOW_S]
            own = [attempt for attempt in self._attempts if attempt[1] == client]
            for attempts, limit in ((own, PER_CLIENT), (self._attempts, IN_ALL)):
                if len(attempts) >= limit:
                    return attempts[0][0] + WINDOW_S - now
            self._attempts.append((now, client, name))
            return 0.0

    def succeeded(self, client: str, name: str) -> None:
        with self._lock:
            self._attempts = [attempt for attempt in self._attempts if attempt[1:] != (client, name)]
