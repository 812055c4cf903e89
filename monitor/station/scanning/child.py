"""The microscope's process: it does one task at a time, and tells its parent before each hardware call."""

import faulthandler
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from pollenmon.drivers.errors import HardwareError
from pollenmon.drivers.microscope import Microscope
from pollenmon.errors import PollenmonError
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.faults import ScanFault, as_fault
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope

Task = Callable[[GuardedMicroscope], Iterator[Any]]
"""Picklable. After each item that it yields, the parent says whether to go on."""

GRACE_S = 3.0
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Heartbeat:
    action: str
    allowance_s: float


@dataclass(frozen=True)
class Done:
    fault: ScanFault | None = None


COMPUTING = Heartbeat("planning and spooling a field", 600.0)
"""Long enough for compiling kernels on a slow computer."""


class _Bench:
    """The driver: opened when first needed, and again after it has failed."""

    def __init__(self, parent: Connection, open_driver: Callable[[], Microscope], settings: ScanSettings) -> None:
        self._parent, self._open_driver, self._settings = parent, open_driver, settings
        self._driver: Microscope | None = None

    def do(self, task: Task) -> Done:
        try:
            with self._watchdog("loading the driver", self._settings.open_timeout_s):
                self._driver = self._driver or self._open_driver()
            for item in task(GuardedMicroscope(self._driver, self._watchdog, self._settings.timeout_s)):
                self._tell(item)
                if not self.listen():
                    break
        except ScanFault as fault:
            return Done(fault)
        except PollenmonError as error:
            return self._failed(error)
        except Exception as error:
            log.exception("the microscope's process met an unforeseen error")
            return self._failed(error)
        return Done()

    def _failed(self, error: Exception) -> Done:
        self._tell(Heartbeat("closing the driver", self._settings.timeout_s))
        self.close()
        return Done(as_fault(error))

    def serve(self) -> None:
        while task := self.listen():
            self._tell(self.do(task))

    def listen(self) -> Any:
        try:
            return self._parent.recv()
        except (EOFError, OSError):
            sys.exit()

    def close(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            with _dead_man(self._settings.timeout_s), suppress(HardwareError):
                driver.close()

    def _tell(self, message: object) -> None:
        try:
            self._parent.send(message)
        except OSError:
            sys.exit()

    @contextmanager
    def _watchdog(self, action: str, allowance_s: float) -> Iterator[None]:
        self._tell(Heartbeat(action, allowance_s))
        with _dead_man(allowance_s):
            yield
        self._tell(COMPUTING)


@contextmanager
def _dead_man(allowance_s: float) -> Iterator[None]:
    """Ends a process that hangs with no parent left to kill it. It needs no Python, so native code cannot block it."""
    faulthandler.dump_traceback_later(allowance_s + GRACE_S, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _leave(*_: object) -> None:
    """Unwind, which closes the shutter. A second signal must not cut that short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        if sys.platform != "win32":  # There this would kill at once; the broken pipe unwinds instead.
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(GRACE_S)
            os._exit(1)


def main(parent: Connection, open_driver: Callable[[], Microscope], settings: ScanSettings) -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, _leave)
    faulthandler.enable()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    bench = _Bench(parent, open_driver, settings)
    try:
        bench.serve()
    finally:
        bench.close()
