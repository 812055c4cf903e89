"""Drivers by name: ours, and those that other packages announce as entry points."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import BaseModel, ValidationError

from pollenmon.clock import Clock
from pollenmon.drivers.microscope import Microscope
from pollenmon.drivers.trap import Trap
from pollenmon.errors import ConfigurationError

Role = Literal["microscope", "trap"]


@dataclass(frozen=True)
class Driver:
    """What an entry point in the group `pollenmon.microscopes` or `pollenmon.traps` names."""

    settings: type[BaseModel]
    """Checks the driver's table in the configuration."""
    build: str
    """`module:name` of what takes the settings and the clock, and opens the device.

    It is a name, so that a maker's library is loaded only by the process that drives the hardware.
    """
    simulated: bool = False
    self_timed: bool = False
    """For a trap that changes its slides by its own timer, so that only whole intervals have a known air volume."""


_BUILT_IN: dict[Role, dict[str, str]] = {
    "microscope": {
        "mock": "pollenmon.drivers.mock.settings:MICROSCOPE",
        "micromanager": "pollenmon.drivers.micromanager.settings:DRIVER",
    },
    "trap": {
        "mock": "pollenmon.drivers.mock.settings:TRAP",
        "modbus": "pollenmon.drivers.modbus.settings:DRIVER",
        "fixed_flow": "pollenmon.drivers.fixed_flow:DRIVER",
    },
}


def _homes(role: Role) -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=f"pollenmon.{role}s")} | _BUILT_IN[role]


def driver_names(role: Role) -> list[str]:
    return sorted(_homes(role))


def find_driver(role: Role, name: str) -> Driver:
    home = _BUILT_IN[role].get(name) or _homes(role).get(name)
    if home is None:
        raise ConfigurationError(f"{role}.driver: there is no {name!r}; choose from {', '.join(driver_names(role))}")
    driver = _load(role, home)
    if not isinstance(driver, Driver):
        raise ConfigurationError(f"{role}.driver: {home} is not a pollenmon.drivers.registry.Driver")
    return driver


def _load(role: Role, home: str) -> Any:
    try:
        return pkgutil.resolve_name(home)
    except (ImportError, AttributeError) as error:
        raise ConfigurationError(f"{role}.driver: {home} cannot be loaded: {error}") from error


def driver_settings(role: Role, name: str, table: Mapping[str, Any] | BaseModel, folder: Path = Path()) -> BaseModel:
    """The checked settings, with no hardware touched. Relative paths start at `folder`."""
    try:
        return find_driver(role, name).settings.model_validate(table, context={"folder": folder})
    except ValidationError as error:
        causes = {"missing": "this key is required", "extra_forbidden": "unknown key"}
        problems = (
            f"{'.'.join(map(str, (role, *problem['loc'])))}: "
            f"{causes.get(problem['type'], problem['msg'].removeprefix('Value error, '))}"
            for problem in error.errors()
        )
        raise ConfigurationError("; ".join(problems)) from None


def _open(role: Role, name: str, table: Mapping[str, Any] | BaseModel, clock: Clock, folder: Path) -> Any:
    settings = driver_settings(role, name, table, folder)
    return _load(role, find_driver(role, name).build)(settings, clock)


def open_microscope(name: str, table: Mapping[str, Any] | BaseModel, clock: Clock, folder: Path = Path()) -> Microscope:
    return cast(Microscope, _open("microscope", name, table, clock, folder))


def open_trap(name: str, table: Mapping[str, Any] | BaseModel, clock: Clock, folder: Path = Path()) -> Trap:
    return cast(Trap, _open("trap", name, table, clock, folder))
