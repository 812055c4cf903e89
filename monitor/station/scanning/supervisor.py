"""The scanner as the daemon sees it: it has scans made, retries them after a fault, and says how the microscope is."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pollenmon.clock import Clock
from pollenmon.drivers.microscope import Microscope, MicroscopeInfo
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.faults import ScanFault, as_fault
from pollenmon.monitor.station.scanning.loop import ScanJob, ScanProgress
from pollenmon.monitor.station.scanning.process import Aborted, MicroscopeProcess, describe
from pollenmon.monitor.station.scanning.tasks import SPOOL_FULL, check_up, scan_to_spool
from pollenmon.monitor.station.source import SampleFinished, SampleStarted
from pollenmon.monitor.station.spooling.spool import Spool, SpoolFullError
from pollenmon.monitor.station.status import Status
from pollenmon.monitor.store.measurements.counting import INVALID

FIRST_PAUSE_S = 30
"""Station time before the first retry. It doubles with each."""
CHECK_EVERY_S = 600
"""Between scans, a faulty microscope is tried again this often."""
MIN_GRAINS_CUT_SHORT = 20
"""A scan that is cut short may have failed on the first field that held a grain, and would then always give zero.
With fewer grains than this before it, the sample is null."""
log = logging.getLogger(__name__)


class MicroscopeScanner:
    """A `Scanner`. Its work is done on one thread of its own, so that none of its calls block."""

    def __init__(
        self,
        open_driver: Callable[[], Microscope],
        settings: ScanSettings,
        spool: Spool,
        clock: Clock,
        interval_s: float,
        model_path: Callable[[], Path | None],
    ) -> None:
        """`open_driver` is picklable. `model_path` gives the active model's file, whose content never changes."""
        self._settings, self._spool, self._clock = settings, spool, clock
        self._interval_s, self._model_path = interval_s, model_path
        self._process = MicroscopeProcess(open_driver, settings)
        self._thread = ThreadPoolExecutor(1, "scanner")
        self._work: Future[None] | None = None
        self._interrupted, self._may_begin = threading.Event(), threading.Event()
        self._unwritten: deque[SampleFinished] = deque()
        self._info: MicroscopeInfo | None = None
        self._status = Status()
        self._progress = ScanProgress()
        self._check_due_s: float | None = clock.elapsed_s()

    @property
    def busy(self) -> bool:
        """Also while it checks the microscope, when the slide must not be moved either."""
        return self._work is not None and not self._work.done()

    @property
    def deposit_area_mm2(self) -> float | None:
        return self._info.layout.deposit_area_mm2 if self._info else None

    def status(self) -> Status:
        return self._status

    def poll(self) -> None:
        """Check the microscope at the start, and while it is faulty. This moves the stage."""
        self._may_begin.set()
        if self.busy:
            return
        self._write_finished()
        if self._check_due_s is not None and self._clock.elapsed_s() >= self._check_due_s:
            self._work = self._thread.submit(self._check)

    def scan(self, sample: SampleStarted) -> None:
        """It begins at the next poll. By then the next sample is dated, before a simulated scan runs the clock on."""
        self._interrupted.clear()
        self._may_begin.clear()
        self._work = self._thread.submit(self._scan, sample, self._clock.elapsed_s())

    def interrupt(self) -> None:
        self._interrupted.set()
        self._may_begin.set()

    def close(self) -> None:
        self.interrupt()
        self._process.abort()
        self._thread.shutdown()
        self._process.close()

    def _check(self) -> None:
        try:
            self._info = self._process.first(describe)
            self._show(self._process.first(partial(check_up, settings=self._settings)))
        except Aborted:
            pass
        except Exception as error:  # noqa: BLE001  It is shown in the health, and tried again.
            self._show_fault(as_fault(error))

    def _scan(self, sample: SampleStarted, began_s: float) -> None:
        self._may_begin.wait()
        self._progress = ScanProgress()
        ended_well = False
        try:
            ended_well = self._scan_with_retries(sample, began_s)
        except Aborted:
            self._flag("interrupted")
            # A stop comes whatever the field holds, so it is fair to the scan unless a fault was being retried.
            ended_well = not self._is_faulty
        finally:
            if not ended_well and self._progress.grain_like < MIN_GRAINS_CUT_SHORT:
                self._flag(INVALID)
            progress = self._progress
            reached = progress.grain_like >= self._settings.target_count
            flags = tuple(sorted(progress.flags))
            self._unwritten.append(SampleFinished(sample.key, flags, reached, progress.failed_fields))
            self._write_finished()

    def _scan_with_retries(self, sample: SampleStarted, began_s: float) -> bool:
        """Whether the scan came to its own end, with no field left behind that it had begun."""
        deposit = Deposit(sample.start, sample.end, sample.air_volume_m3, sample.slot)
        for attempt in range(self._settings.retries + 1):
            if attempt and not self._pause(FIRST_PAUSE_S * 2 ** (attempt - 1), began_s):
                break
            try:
                self._info = self._process.first(describe)
                job = ScanJob(
                    sample.key, deposit, self._settings, self._model_path(), self._clock, self._interval_s, began_s
                )
                task = partial(scan_to_spool, job=job, progress=self._progress, spool=self._spool)
                self._process.run(task, self._note)
                return SPOOL_FULL not in self._progress.flags and not self._is_faulty
            except Aborted:
                raise
            except Exception as error:  # noqa: BLE001  It is shown in the health, flagged, and tried again.
                fault = as_fault(error)
                self._show_fault(fault)
                self._flag(fault.condition.code)
                self._progress = replace(self._progress, failed_fields=self._progress.failed_fields + 1)
        return False

    def _pause(self, seconds: int, began_s: float) -> bool:
        """Whether there is still reason and time to try again afterwards."""
        budget_s = self._settings.budget_s(self._interval_s, self._info.modality if self._info else "widefield")
        if self._clock.elapsed_s() + seconds >= began_s + budget_s:
            return False
        for _ in range(seconds):
            if self._interrupted.is_set():
                return False
            self._clock.sleep(1)
        return True

    def _note(self, report: tuple[ScanProgress, Status]) -> bool:
        self._progress, status = report
        self._show(status)
        if self._interrupted.is_set():
            self._flag("interrupted")
            return False
        return True

    def _flag(self, flag: str) -> None:
        self._progress = replace(self._progress, flags=self._progress.flags | {flag})

    @property
    def _is_faulty(self) -> bool:
        return any(condition.severity == "fault" for condition in self._status.conditions)

    def _show(self, status: Status) -> None:
        self._status, self._check_due_s = status, None

    def _show_fault(self, fault: ScanFault) -> None:
        log.warning("microscope fault %s: %s", fault.condition.code, fault.condition.message)
        self._status = Status((fault.condition,), fault.readings)
        self._check_due_s = self._clock.elapsed_s() + CHECK_EVERY_S

    def _write_finished(self) -> None:
        """What a full disk refuses is kept for the next poll."""
        with suppress(SpoolFullError, OSError):
            while self._unwritten:
                self._spool.finish(self._unwritten[0])
                self._unwritten.popleft()
