"""Trying the trap and the microscope."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pollenmon.clock import Clock
from pollenmon.drivers.limits import Point
from pollenmon.drivers.microscope import MicroscopeInfo
from pollenmon.drivers.registry import open_trap
from pollenmon.drivers.trap import Deposit
from pollenmon.monitor.station.configuration.root import Configuration
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.doctor.findings import Finding
from pollenmon.monitor.station.doctor.picture import save_test_picture
from pollenmon.monitor.station.doctor.scale import check_scale
from pollenmon.monitor.station.sampling.collection import SETTLING_S, flow_fault
from pollenmon.monitor.station.sampling.tended_trap import TendedTrap
from pollenmon.monitor.station.scanning.calibration import Calibration, calibrate
from pollenmon.monitor.station.scanning.faults import ScanFault
from pollenmon.monitor.station.scanning.guard import GuardedMicroscope
from pollenmon.monitor.station.scanning.process import describe
from pollenmon.monitor.station.scanning.slide import bench_process, nominal_deposit
from pollenmon.stack import Stack


def check_trap(config: Configuration, clock: Clock) -> list[Finding]:
    """The pump runs until its flow is on target, or has had its time to get there."""
    assert config.trap is not None
    opener = partial(open_trap, config.trap.driver, config.trap.settings, clock)
    with closing(TendedTrap(opener, config.sampling, clock)) as trap:
        for _ in range(int(SETTLING_S) + 2):
            flow = trap.flow_l_min()
            if flow is None or not flow_fault(flow, config.sampling):
                break
            clock.sleep(1)
        trap.count_slides()
        status = trap.status()
    left = status.readings.get("slides_left")
    if left == 0:
        return [Finding("trap", "fault", "no slides are left", "Refill the magazine.")]
    slides = "" if left is None else f"; {left:.0f} slides left"
    problems = [Finding.of("trap", condition) for condition in status.conditions]
    return problems or [Finding("trap", "ok", f"{flow:.1f} L/min{slides}")]


@dataclass(frozen=True)
class _Trial:
    findings: list[Finding]
    pictures: dict[str, Stack]


def _calibration_summary(found: Calibration, info: MicroscopeInfo) -> str:
    along_y, along_x = (1000 * slope for slope in found.focus.slope)
    return (
        f"{len(found.spots)} of {len(info.layout.spots_um)} reference spots are sharp and read "
        f"{found.lamp * info.reference_level:.3g} ({found.lamp:.0%} of reference_level); the focus is at "
        f"{found.focus.z_um:.1f} µm, and rises by {along_y:+.1f} µm a mm in y and {along_x:+.1f} in x"
    )


def _small_move_um(info: MicroscopeInfo) -> tuple[float, float]:
    """From the first spot towards the deposit, so within the limits. Unequal, so that swapped axes show."""
    (y_um, x_um), (to_y_um, to_x_um) = info.layout.spots_um[0], info.layout.deposit_centre_um
    side_um = min(info.frame_shape) * info.pixel_size_um
    return math.copysign(side_um / 12, to_y_um - y_um), math.copysign(side_um / 6, to_x_um - x_um)


def _calibration_trial(microscope: GuardedMicroscope, settings: ScanSettings, deposit: Deposit) -> Iterator[_Trial]:
    """The pictures are taken after a failed calibration too, since that is when they are wanted."""
    info, layout = microscope.info, microscope.info.layout
    microscope.load(deposit)
    spot_um = middle_um = layout.focus_um
    try:
        found = calibrate(microscope, settings)
    except ScanFault as fault:
        findings = [Finding.of("calibration", fault.condition)]
    else:
        spot_um, middle_um = (found.focus.at(point) for point in (layout.spots_um[0], layout.deposit_centre_um))
        findings = [Finding("calibration", "ok", _calibration_summary(found, info))]
        findings += [Finding.of("calibration", condition) for condition in found.status.conditions]

    def picture(point: Point, z_um: float) -> Stack:
        microscope.move_to(point)
        return microscope.snap(z_um, info.frame, info.exposure_ms)

    spot = picture(layout.spots_um[0], spot_um)
    if findings[0].verdict == "ok":
        moved_um = _small_move_um(info)
        y_um, x_um = layout.spots_um[0]
        findings.append(check_scale(spot, picture((y_um + moved_um[0], x_um + moved_um[1]), spot_um), moved_um))
    middle = picture(layout.deposit_centre_um, middle_um + settings.survey_height_um)
    yield _Trial(findings, {"Reference spot": spot, "Middle of the deposit": middle})


def _summary(info: MicroscopeInfo) -> str:
    rows, columns = info.frame_shape
    simulated = ", simulated" if info.simulated else ""
    return (
        f"{info.name} ({info.modality}{simulated}): {columns} × {rows} pixels of {info.pixel_size_um:g} µm, "
        f"planes {info.z_step_um:g} µm apart, a deposit of {info.layout.deposit_area_mm2:.3g} mm²"
    )


def check_microscope(config: Configuration, clock: Clock, picture: Path) -> tuple[list[Finding], MicroscopeInfo | None]:
    info = None
    trial_task = partial(_calibration_trial, settings=config.scanning, deposit=nominal_deposit(config, clock))
    with bench_process(config, clock) as process:
        try:
            info = process.first(describe)
            trial = process.first(trial_task)
        except ScanFault as fault:
            return [Finding.of("microscope", fault.condition)], info
    findings = [Finding("microscope", "ok", _summary(info)), *trial.findings]
    try:
        save_test_picture(trial.pictures, picture)
    except OSError as error:
        return [*findings, Finding("picture", "fault", f"{picture}: {error.strerror}", "Give another --picture.")], info
    return [*findings, Finding("picture", "ok", str(picture))], info
