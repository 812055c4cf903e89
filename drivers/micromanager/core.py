"""Starting Micro-Manager's core, and putting its errors into our words."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pollenmon.drivers.errors import HardwareError, LinkError
from pollenmon.drivers.micromanager.settings import MicroManagerSettings
from pollenmon.errors import ConfigurationError, PollenmonError
from pollenmon.extras import needs_extra

if TYPE_CHECKING:
    from pymmcore_plus import CMMCorePlus


@contextmanager
def failing_as(kind: type[HardwareError], doing: str) -> Iterator[None]:
    try:
        yield
    except PollenmonError:
        raise
    except (RuntimeError, OSError, ValueError) as error:
        raise kind(f"Micro-Manager could not {doing}: {error}") from error


def _new_core(settings: MicroManagerSettings) -> "CMMCorePlus":
    # On import the library opens a log in the user's home, which a service lacks, and sets the root logger to DEBUG.
    os.environ.setdefault("PYMM_LOG_FILE", os.devnull)
    level = logging.root.level
    with needs_extra("microscope", "the Micro-Manager driver"):
        from pymmcore import CMMCore
        from pymmcore_plus import CMMCorePlus
        from pymmcore_plus.experimental.unicore import UniMMCore
    logging.root.setLevel(level)
    adapters = str(settings.adapters) if settings.adapters else None
    core = UniMMCore(adapters) if settings.python_devices else CMMCorePlus(adapters)
    # Nothing here listens to the core's events, and its thread aborts the process if it delivers one as Python exits.
    CMMCore.registerCallback(core, None)
    return core


def start_core(settings: MicroManagerSettings) -> "CMMCorePlus":
    if not settings.configuration.is_file():
        raise ConfigurationError(f"microscope.configuration: {settings.configuration} does not exist")
    core = _new_core(settings)
    with failing_as(LinkError, f"load {settings.configuration} (its adapters must be of {core.getAPIVersionInfo()})"):
        core.loadSystemConfiguration(settings.configuration)
    return core


def check_devices(core: "CMMCorePlus", settings: MicroManagerSettings) -> None:
    roles = {
        "camera": core.getCameraDevice(),
        "XY stage": core.getXYStageDevice(),
        "focus drive": core.getFocusDevice(),
        "shutter": core.getShutterDevice(),
    }
    if missing := [role for role, label in roles.items() if not label]:
        raise ConfigurationError(f"microscope.configuration: {settings.configuration} has no {', no '.join(missing)}")
    camera = roles["camera"]
    if not settings.simulated and (
        core.getDeviceLibrary(camera) == "DemoCamera" or core.hasProperty(camera, "Simulated")
    ):
        raise ConfigurationError(f"microscope.simulated: {camera!r} is not a real camera, so set this to true")
    for key in ("presets", "survey_presets", "stack_presets"):
        _check_presets(core, key, getattr(settings, key))


def _check_presets(core: "CMMCorePlus", key: str, presets: Mapping[str, str]) -> None:
    for group, preset in presets.items():
        if group not in (groups := core.getAvailableConfigGroups()):
            raise ConfigurationError(f"microscope.{key}: there is no group {group!r}; choose from {', '.join(groups)}")
        if preset not in (known := core.getAvailableConfigs(group)):
            raise ConfigurationError(f"microscope.{key}: {group} has no {preset!r}; choose from {', '.join(known)}")


def apply_presets(core: "CMMCorePlus", presets: Mapping[str, str]) -> None:
    for group, preset in presets.items():
        with failing_as(LinkError, f"set {group} to {preset}"):
            core.setConfig(group, preset)
            core.waitForConfig(group, preset)
