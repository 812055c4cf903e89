"""What the daemon has the microscope's process do."""

from collections.abc import Iterator
from dataclasses import replace

from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.calibration import calibrate
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.monitor.station.scanning.loop import ScanJob, ScanProgress, scan
from pollenmon.monitor.station.spooling.spool import Spool, SpoolFullError
from pollenmon.monitor.station.status import Status

SPOOL_FULL = "spool_full"


def check_up(microscope: GuardedMicroscope, settings: ScanSettings) -> Iterator[Status]:
    yield calibrate(microscope, settings).status


def scan_to_spool(
    microscope: GuardedMicroscope, job: ScanJob, progress: ScanProgress, spool: Spool
) -> Iterator[tuple[ScanProgress, Status]]:
    """A field reaches the spool only once it has passed its checks, so whatever is found there may be counted."""
    for step in scan(microscope, job, progress):
        try:
            spool.add_field(job.key, progress.fields, step.field)
        except SpoolFullError:
            yield replace(progress, flags=progress.flags | {SPOOL_FULL}), step.status
            return
        progress = step.progress
        yield progress, step.status
