"""Work that is repeated for as long as the daemon runs, and whose failures become conditions."""

import errno
import logging
import threading
import time
from collections.abc import Callable, Sequence

from pollenmon.errors import PollenmonError
from pollenmon.monitor.station.health.verdict import database_fault
from pollenmon.monitor.station.status import Condition, Severity, Status
from pollenmon.monitor.store.database import DatabaseUnavailableError

log = logging.getLogger(__name__)

PAUSE_AFTER_FAILURE_S = 1.0
STALLED_AFTER_S = 600.0


class Guarded:
    """No error ends the daemon. It is logged once, and shown until the work next succeeds."""

    def __init__(self, name: str, work: Callable[[], Sequence[Condition] | None], severity: Severity) -> None:
        self.name, self._work, self._severity = name, work, severity
        self._conditions: Sequence[Condition] = ()

    def run(self) -> bool:
        try:
            self._conditions = self._work() or ()
        except Exception as error:
            condition = self._condition(error)
            if condition not in self._conditions and not isinstance(error, PollenmonError):
                log.exception("%s failed", self.name)
            self._conditions = (condition,)
            return False
        return True

    def status(self) -> Status:
        return Status(self._conditions)

    def _condition(self, error: Exception) -> Condition:
        if isinstance(error, DatabaseUnavailableError):
            return database_fault(error)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return Condition(
                "disk_full", "fault", "The disk is full", "Free some space; work resumes by itself.", "disk"
            )
        cause = str(error) if isinstance(error, PollenmonError) else f"{type(error).__name__}: {error}"
        advice = "See the log. It is tried again by itself."
        return Condition(f"{self.name}_failed", self._severity, f"The {self.name} failed: {cause}", advice)


class Loop:
    """A thread that runs its work every `every_s` real seconds, and at once when it is woken."""

    def __init__(self, name: str, work: Callable[[], None], every_s: float) -> None:
        self._guarded, self._every_s = Guarded(name, work, "fault"), every_s
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._beat_s = time.monotonic()

    @property
    def stalled(self) -> bool:
        return time.monotonic() - self._beat_s > STALLED_AFTER_S

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, timeout_s: float) -> None:
        self._stopping.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(timeout_s)

    def status(self) -> Status:
        if not self.stalled:
            return self._guarded.status()
        name = self._guarded.name
        advice = "Restart the daemon; under systemd its watchdog does. Check the disk and the trap's link."
        return Status([Condition(f"{name}_stalled", "fault", f"The {name} has not moved for ten minutes", advice)])

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            self._beat_s = time.monotonic()
            if self._guarded.run():
                self._woken.wait(self._every_s)
            else:
                self._stopping.wait(PAUSE_AFTER_FAILURE_S)
