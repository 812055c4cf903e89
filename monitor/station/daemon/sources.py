"""Building the source that a configuration names."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pollenmon.drivers import registry
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.sampling.sampler import Sampler
from pollenmon.monitor.station.sampling.tended_trap import TendedTrap
from pollenmon.monitor.station.scanning.supervisor import MicroscopeScanner
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.watching.folder import WatchedFolder


def build_source(station: Station, spool: Spool, model_path: Callable[[], Path | None]) -> Sampler | WatchedFolder:
    """Its hardware is opened later, and may fail without ending the daemon."""
    config, clock = station.config, station.clock
    if config.folder:
        return WatchedFolder(config.folder, station, spool)
    if not (config.microscope and config.trap):
        raise ConfigurationError("nothing to measure with: add [microscope] and [trap], or [folder]")
    open_microscope = partial(registry.open_microscope, config.microscope.driver, config.microscope.settings, clock)
    open_trap = partial(registry.open_trap, config.trap.driver, config.trap.settings, clock)
    interval_s = config.sampling.interval.total_seconds()
    scanner = MicroscopeScanner(open_microscope, config.scanning, spool, clock, interval_s, model_path)
    journal = station.data_dir / ("sampling-simulated.json" if config.simulated else "sampling.json")
    trap = TendedTrap(open_trap, config.sampling, clock, registry.find_driver("trap", config.trap.driver).self_timed)
    return Sampler(trap, scanner, spool, config.sampling, clock, journal, config.simulated)
