"""A simulated trap. What it collects is a function of the sample's interval and air volume, so it holds no slides."""

import math

from pollenmon.clock import Clock
from pollenmon.drivers.errors import LinkError, NoSlidesError, TrapError
from pollenmon.drivers.mock.faults import TrapFault, active
from pollenmon.drivers.mock.settings import MockTrapSettings

_RIPPLE_PERIOD_S = 1021.0


class MockTrap:
    simulated = True

    def __init__(self, settings: MockTrapSettings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        self._pumping, self._changes = False, 0

    def _faults(self) -> dict[str, TrapFault]:
        faults = active(self._settings.faults, self._clock.now())
        if "link_dropped" in faults:
            raise LinkError("the simulated trap does not answer")
        return faults

    def set_pump(self, on: bool) -> None:
        self._faults()
        self._pumping = on

    def flow_l_min(self) -> float:
        faults = self._faults()
        if not self._pumping or "pump_stop" in faults:
            return 0.0
        ripple = self._settings.flow_ripple * math.sin(2 * math.pi * self._clock.now().timestamp() / _RIPPLE_PERIOD_S)
        share = faults["flow_off_target"].size if "flow_off_target" in faults else 1.0
        return self._settings.flow_l_min * share * (1 + ripple)

    def change_sample(self) -> int:
        if self.slides_left() == 0:
            raise NoSlidesError("the simulated magazine is empty")
        if "changer_jam" in self._faults():
            raise TrapError("the simulated sample changer is jammed")
        self._clock.sleep(self._settings.change_s)
        self._changes += 1
        return self._changes

    def slides_left(self) -> int | None:
        if "no_slides" in self._faults():
            return 0
        return None if self._settings.slides is None else self._settings.slides - self._changes

    def close(self) -> None:
        self._pumping = False
