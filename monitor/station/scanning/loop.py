"""The scan of one slide, from calibration to the last field. It runs in the microscope's process."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from pollenmon.clock import Clock
from pollenmon.drivers.limits import Point
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.recognition.plan import plan_field
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning import quality
from pollenmon.monitor.station.scanning.acquisition import FieldTaker, TakenField
from pollenmon.monitor.station.scanning.calibration import Calibration, calibrate
from pollenmon.monitor.station.scanning.faults import ScanFault, warning
from pollenmon.monitor.station.scanning.grid import field_positions, frame_size_um
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.monitor.station.status import Condition, Status
from pollenmon.monitor.store.files.models import load_model
from pollenmon.stack import Modality

_RETAKES = 2
_LAST_STACK = 0.95
"""The share of the interval after which no stack is begun: the next slide is about to come."""


@dataclass(frozen=True)
class ScanJob:
    key: str
    deposit: Deposit
    settings: ScanSettings
    model_path: Path | None
    clock: Clock
    interval_s: float
    began_s: float
    """On `Clock.elapsed_s`."""

    @property
    def spent_s(self) -> float:
        return self.clock.elapsed_s() - self.began_s

    def is_over(self, grain_like: int, modality: Modality) -> bool:
        """Asked only between fields: a field that is begun counts, whatever it holds and however long it takes."""
        settings = self.settings
        return grain_like >= settings.target_count or self.spent_s >= settings.budget_s(self.interval_s, modality)


@dataclass(frozen=True)
class ScanProgress:
    """All that a successor needs to go on."""

    fields: int = 0
    grain_like: int = 0
    failed_fields: int = 0
    flags: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Step:
    """One field that passed its checks, and the state of the scan with it."""

    field: Field
    progress: ScanProgress
    status: Status


_cached_model: Callable[[Path], Model] = lru_cache(maxsize=1)(load_model)


def scan(microscope: GuardedMicroscope, job: ScanJob, progress: ScanProgress) -> Iterator[Step]:
    """A field is never skipped, since the slow, full ones fail most: it is taken again, or the scan ends there."""
    model = _cached_model(job.model_path) if job.model_path else None
    info = microscope.info
    points = field_positions(info.layout, frame_size_um(info, model.largest_diameter_um if model else None), job.key)
    microscope.load(job.deposit)
    scanner = _CheckedFields(microscope, job, model)
    for point in points[progress.fields :]:
        if job.is_over(progress.grain_like, info.modality):
            return
        taken, failures = scanner.take(point)
        status = scanner.status()
        progress = ScanProgress(
            progress.fields + 1,
            progress.grain_like + taken.grain_like,
            progress.failed_fields + failures,
            progress.flags | taken.flags | {condition.code for condition in status.conditions},
        )
        yield Step(taken.field, progress, status)


class _CheckedFields:
    def __init__(self, microscope: GuardedMicroscope, job: ScanJob, model: Model | None) -> None:
        self._microscope, self._job = microscope, job
        self._plan = partial(plan_field, model=model, pre_recognition=job.settings.pre_recognition)
        self._calibration = calibrate(microscope, job.settings)
        self._changes: dict[str, Condition] = {}
        self._contrast = 1.0

    def take(self, point: Point) -> tuple[TakenField, int]:
        """The field, and how many takes of it were thrown away."""
        for failures in range(_RETAKES + 1):
            taker = FieldTaker(self._microscope, self._calibration, self._job.settings)
            taken = taker.take(point, self._plan, self._out_of_time)
            steadiness = quality.steadiness(self._calibration, point)
            if steadiness.holds and not taken.dark:
                self._contrast = steadiness.contrast / steadiness.light
                return taken, failures
            before, self._calibration = self._calibration, calibrate(self._microscope, self._job.settings)
            change = _what_changed(before, self._calibration, point)
            self._changes[change.code] = change
            if self._out_of_time():
                break
        raise ScanFault(change.code, f"lamp or focus did not hold for one field: {change.message}")

    def status(self) -> Status:
        calibrated = self._calibration.status
        conditions = self._changes | {condition.code: condition for condition in calibrated.conditions}
        return replace(
            calibrated, conditions=tuple(conditions.values()), readings={**calibrated.readings, "focus": self._contrast}
        )

    def _out_of_time(self) -> bool:
        return self._job.spent_s >= _LAST_STACK * self._job.interval_s


def _what_changed(before: Calibration, after: Calibration, point: Point) -> Condition:
    moved_um = after.focus.at(point) - before.focus.at(point)
    if abs(moved_um) > 1:
        return warning("focus_drifting", f"the focus moved by {moved_um:+.1f} µm during a scan")
    if after.lamp < 0.85 * before.lamp:
        return warning("lamp_dimming", f"the lamp fell from {before.lamp:.0%} to {after.lamp:.0%} during a scan")
    return warning("unsteady", "a field was dark, or the reference spot changed while it was taken")
