"""The parent's side of the microscope's process: run a task there, and replace the process if it is lost."""

import multiprocessing
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self, TypeVar

from pollenmon.drivers.microscope import Microscope, MicroscopeInfo
from pollenmon.errors import PollenmonError
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning import child
from pollenmon.monitor.station.scanning.faults import ScanFault
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope

T = TypeVar("T")


class Aborted(PollenmonError):
    """The task was cut short because the station is stopping."""


def describe(microscope: GuardedMicroscope) -> Iterator[MicroscopeInfo]:
    """The least task. Like every task, it begins by closing the shutter."""
    yield microscope.info


class MicroscopeProcess:
    """Used by one thread at a time, but for `abort`."""

    def __init__(self, open_driver: Callable[[], Microscope], settings: ScanSettings) -> None:
        self._open_driver, self._settings = open_driver, settings
        self._child: tuple[BaseProcess, Connection] | None = None
        self._aborted = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, task: Callable[[GuardedMicroscope], Iterator[T]], go_on: Callable[[T], bool]) -> None:
        """Give `go_on` each item that the task yields. Raises a `ScanFault`, however the task fails."""
        try:
            done = self._converse(task, go_on)
        except ScanFault:
            self._end_child()
            self._close_shutter()
            raise
        except BaseException:
            self.close()
            raise
        if done.fault:
            raise done.fault

    def first(self, task: Callable[[GuardedMicroscope], Iterator[T]]) -> T:
        items: list[T] = []

        def keep(item: T) -> bool:
            items.append(item)
            return False

        self.run(task, keep)
        return items[0]

    def abort(self) -> None:
        """Make the present task, and any later one, raise `Aborted`."""
        self._aborted.set()

    def close(self) -> None:
        if not self._end_child():
            self._close_shutter()

    def _close_shutter(self) -> None:
        """A process that was lost may have left the light on. Its successor is not cut short by `abort`."""
        successor = MicroscopeProcess(self._open_driver, self._settings)
        with suppress(ScanFault):
            successor._converse(describe, lambda _: False)
        successor._end_child()

    def _end_child(self) -> bool:
        """Whether it went cleanly."""
        if self._child is None:
            return True
        (process, connection), self._child = self._child, None
        connection.close()
        process.join(1.0)
        for end in (process.terminate, process.kill):
            if process.is_alive():
                end()
                process.join(child.GRACE_S)
        return process.exitcode == 0

    def _started(self) -> tuple[BaseProcess, Connection]:
        if self._child is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            arguments = (theirs, self._open_driver, self._settings)
            process = context.Process(target=child.main, args=arguments, name="pollenmon-microscope", daemon=True)
            process.start()
            theirs.close()
            self._child = process, ours
        return self._child

    def _converse(self, task: child.Task, go_on: Callable[[Any], bool]) -> child.Done:
        process, connection = self._started()
        heartbeat = child.Heartbeat("starting", child.COMPUTING.allowance_s)
        self._send(connection, task)
        while True:
            self._await(connection, heartbeat)
            try:
                message = connection.recv()
            except (EOFError, OSError):
                process.join(child.GRACE_S)
                ended = f"the microscope's process ended with code {process.exitcode} during {heartbeat.action}"
                raise ScanFault("driver_crashed", ended) from None
            if isinstance(message, child.Done):
                return message
            if isinstance(message, child.Heartbeat):
                heartbeat = message
            else:
                self._send(connection, go_on(message))

    @staticmethod
    def _send(connection: Connection, message: object) -> None:
        with suppress(OSError):  # The next read finds that the process is gone.
            connection.send(message)

    def _await(self, connection: Connection, heartbeat: child.Heartbeat) -> None:
        """Counts its own waits rather than reading a clock, so that a suspended computer is not taken for a hang."""
        for _ in range(int(heartbeat.allowance_s * 10) + 1):
            if self._aborted.is_set():
                raise Aborted("the station is stopping")
            if connection.poll(0.1):
                return
        raise ScanFault("driver_hung", f"{heartbeat.action} did not end within {heartbeat.allowance_s:g} s")
