"""Passing exposed slides on: to the spool as samples, and to the scanner."""

from dataclasses import replace

from pollenmon.monitor.station.source import SampleFinished, SampleStarted, Scanner
from pollenmon.monitor.station.spooling.spool import Spool, SpoolFullError


class Handover:
    """A sample waits here while the disk is full, or until the microscope has said how large a deposit is."""

    def __init__(self, spool: Spool, scanner: Scanner) -> None:
        self._spool, self._scanner = spool, scanner
        self._to_scan: SampleStarted | None = None
        self._unscanned: list[SampleStarted] = []
        self._cut_off = [sample.started.key for sample in spool.samples() if sample.finished is None]

    def add(self, sample: SampleStarted, under_objective: bool) -> None:
        if under_objective:
            self._to_scan = sample
        else:
            self._unscanned.append(sample)
        self.flush()

    def give_up_slide(self) -> None:
        """The slide under the objective is about to go, scanned or not."""
        if self._to_scan:
            faults = (condition.code for condition in self._scanner.status().conditions)
            self._unscanned.append(replace(self._to_scan, flags=(*self._to_scan.flags, *faults)))
            self._to_scan = None

    def flush(self) -> None:
        try:
            while self._cut_off:
                self._spool.finish(SampleFinished(self._cut_off[0], ("interrupted",)))
                self._cut_off.pop(0)
            while self._unscanned:
                self._spool.start(self._unscanned[0])
                self._spool.finish(SampleFinished(self._unscanned[0].key, ("not_scanned",)))
                self._unscanned.pop(0)
            if self._to_scan and not self._scanner.busy and (area_mm2 := self._scanner.deposit_area_mm2):
                sample = replace(self._to_scan, deposit_area_mm2=area_mm2)
                self._spool.start(sample)
                self._scanner.scan(sample)
                self._to_scan = None
        except SpoolFullError:
            return  # Health reports the disk, and the next poll tries again.
