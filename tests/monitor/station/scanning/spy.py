"""A mock microscope that writes what its shutter does to a file, and can misbehave with the light on."""

import ctypes
import os
import signal
import time
from functools import partial

from benchmarks.waiting import wait_until
from pollenmon.clock import ManualClock
from pollenmon.drivers.mock.microscope import MockMicroscope
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.process import MicroscopeProcess
from tests.monitor.station.scanning.bench import NOON, SMALL


def hang():
    """In C, holding the interpreter's lock, and deaf to requests."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    ctypes.PyDLL(None).sleep(600)


TRICKS = {
    "slow": lambda: time.sleep(600),
    "hang": hang,
    "crash": lambda: os._exit(139),
    "bug": lambda: 1 / 0,
}


class Spy(MockMicroscope):
    def __init__(self, diary, trick):
        super().__init__(MockMicroscopeSettings(**SMALL), ManualClock(NOON))
        self._diary, self._trick = diary, trick

    def _write(self, word):
        with self._diary.open("a") as file:
            print(os.getpid(), word, file=file)

    def set_shutter(self, is_open):
        super().set_shutter(is_open)
        self._write("open" if is_open else "closed")

    def set_band(self, band):
        self._write("band")

    def snap(self, window=None):
        self._write("exposing")
        TRICKS[self._trick]()


def process_with(diary, trick, timeout_s=600):
    return MicroscopeProcess(partial(Spy, diary, trick), ScanSettings(timeout_s=timeout_s))


def entries(diary):
    lines = diary.read_text().splitlines() if diary.exists() else []
    return [(int(pid), word) for pid, word in map(str.split, lines)]


def expose(microscope):
    yield microscope.snap(0, microscope.info.frame, 10)


def exposing_pid(diary):
    return wait_until(lambda: next((pid for pid, word in entries(diary) if word == "exposing"), None))
