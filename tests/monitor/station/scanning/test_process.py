import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from benchmarks.waiting import wait_until
from pollenmon.monitor.station.scanning.faults import ScanFault
from pollenmon.monitor.station.scanning.process import Aborted, describe
from tests.monitor.station.scanning.spy import entries, expose, exposing_pid, process_with


@pytest.fixture
def diary(tmp_path):
    before = set(multiprocessing.active_children())
    yield tmp_path / "diary"
    assert set(multiprocessing.active_children()) <= before


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("trick", "code"), [("hang", "driver_hung"), ("crash", "driver_crashed")])
def test_a_lost_driver_gets_a_successor_that_closes_the_shutter_first(diary, trick, code):
    with process_with(diary, trick, timeout_s=2) as process:
        with pytest.raises(ScanFault, match="a picture") as lost:
            process.first(expose)
        first = exposing_pid(diary)
        assert lost.value.condition.code == code
        assert has_ended(first)
        assert [word for pid, word in entries(diary) if pid != first] == ["closed", "band"]
        assert process.first(describe).simulated


def test_a_bug_in_a_driver_is_a_fault_that_names_it(diary):
    with process_with(diary, "bug") as process, pytest.raises(ScanFault, match="ZeroDivisionError"):
        process.first(expose)
    assert entries(diary)[-1] == (exposing_pid(diary), "closed")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_mid_exposure_closes_the_shutter(diary, number):
    with process_with(diary, "slow") as process, ThreadPoolExecutor() as threads:
        running = threads.submit(process.first, expose)
        os.kill(pid := exposing_pid(diary), number)
        assert isinstance(running.exception(), ScanFault)
    assert [word for writer, word in entries(diary) if writer == pid][-2:] == ["exposing", "closed"]


def test_stopping_does_not_wait_for_a_long_exposure(diary):
    with process_with(diary, "slow") as process, ThreadPoolExecutor() as threads:
        running = threads.submit(process.first, expose)
        pid = exposing_pid(diary)
        process.abort()
        assert isinstance(running.exception(), Aborted)
    assert [word for writer, word in entries(diary) if writer == pid][-1] == "closed"


PARENT = """
import pathlib, sys
from tests.monitor.station.scanning.spy import expose, process_with
process_with(pathlib.Path(sys.argv[1]), sys.argv[2], float(sys.argv[3])).first(expose)
"""


@pytest.mark.parametrize(("trick", "timeout_s", "last"), [("slow", 600, "closed"), ("hang", 3, "exposing")])
def test_the_process_ends_with_a_parent_that_is_killed(diary, trick, timeout_s, last):
    command = [sys.executable, "-c", PARENT, diary, trick, str(timeout_s)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[4], stderr=subprocess.DEVNULL) as parent:
        try:
            pid = exposing_pid(diary)
        finally:
            parent.kill()
    wait_until(lambda: has_ended(pid))
    assert entries(diary)[-1] == (pid, last)
