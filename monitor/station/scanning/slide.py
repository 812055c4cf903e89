"""Scanning the slide that is under the objective outside any sample, as for a reference of pure pollen."""

import math
from collections.abc import Callable
from functools import partial

from pollenmon.clock import Clock, ManualClock, SystemClock
from pollenmon.drivers.registry import open_microscope
from pollenmon.drivers.trap import Deposit
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.station.configuration.root import Configuration
from pollenmon.monitor.station.context import station_clock
from pollenmon.monitor.station.lock import station_lock
from pollenmon.monitor.station.scanning.loop import ScanJob, ScanProgress, scan
from pollenmon.monitor.station.scanning.process import MicroscopeProcess


def bench_clock(config: Configuration) -> Clock:
    """Work at the bench spends none of a simulated station's own time."""
    return ManualClock(station_clock(config).now()) if config.clock else SystemClock()


def nominal_air_m3(config: Configuration) -> float:
    return config.sampling.flow_l_min * config.sampling.interval_minutes / 1000


def nominal_deposit(config: Configuration, clock: Clock) -> Deposit:
    """Only the mock reads it: there the slide holds the last interval's air."""
    now = clock.now()
    return Deposit(now - config.sampling.interval, now, nominal_air_m3(config))


def bench_process(config: Configuration, clock: Clock) -> MicroscopeProcess:
    if config.microscope is None:
        raise ConfigurationError("this station has no [microscope] to scan with: give the slide's stack files instead")
    opener = partial(open_microscope, config.microscope.driver, config.microscope.settings, clock)
    return MicroscopeProcess(opener, config.scanning)


def scan_slide(config: Configuration, keep: Callable[[Field], bool]) -> None:
    """Give `keep` each checked field, with a stack of every particle of a grain's size, until it returns False.

    There is no time budget. A fault ends the scan with a `ScanFault`, and a running station refuses it.
    """
    clock = bench_clock(config)
    settings = config.scanning.model_copy(update={"target_count": math.inf, "time_budget_minutes": None})
    job = ScanJob("slide", nominal_deposit(config, clock), settings, None, clock, math.inf, clock.elapsed_s())
    with station_lock(config), bench_process(config, clock) as process:
        process.run(partial(scan, job=job, progress=ScanProgress()), lambda step: keep(step.field))
