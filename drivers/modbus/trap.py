"""The `Trap` protocol on a Modbus controller."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from pollenmon.clock import Clock
from pollenmon.drivers.errors import HardwareError, NoSlidesError, TrapError
from pollenmon.drivers.modbus.link import Link
from pollenmon.drivers.modbus.settings import ModbusSettings, Register

_POLL_S = 0.05
_ZERO_DRIFT_SHARE = 0.02
"""Of its range, by which a flow meter at rest may read below zero."""


class ModbusTrap:
    simulated = False

    def __init__(self, settings: ModbusSettings, clock: Clock) -> None:
        self._settings, self._link, self._closed = settings, Link(settings), False

    def set_pump(self, on: bool) -> None:
        self._link.write("pump", self._settings.pump, on)

    def flow_l_min(self) -> float:
        flow, most = self._link.read("flow", self._settings.flow), self._settings.max_flow_l_min
        # A float with its words swapped is most often huge or vanishingly small.
        if not -_ZERO_DRIFT_SHARE * most <= flow <= most or 0 < abs(flow) < 1e-6:
            raise TrapError(
                f"a flow of {flow:.3g} L/min cannot be: check trap.word_order and trap.flow's type and scale"
            )
        return max(flow, 0.0)

    def slides_left(self) -> int | None:
        return self._count("slides_left", self._settings.slides_left)

    def change_sample(self) -> int | None:
        """A change counts only once the controller has shown it: else one slide would be scanned as two samples."""
        settings, before = self._settings, self.slides_left()
        if before == 0:
            raise NoSlidesError("the magazine has no fresh slide")
        deadline_s = time.monotonic() + settings.change_timeout_s
        if settings.changer_busy:
            self._change_until_idle(settings.changer_busy, before, deadline_s)
        else:
            self._change_until_switched_off(deadline_s)
        if fault := self._count("changer_fault", settings.changer_fault):
            raise TrapError(f"the sample changer reports fault {fault}")
        return self._count("slot", settings.slot)

    def _change_until_idle(self, busy: Register, slides_before: int | None, deadline_s: float) -> None:
        def is_idle() -> bool:
            return not self._link.read("changer_busy", busy)

        self._link.write("change", self._settings.change, False)
        self._wait(is_idle, deadline_s, "end its last move")
        self._link.write("change", self._settings.change, True)
        try:
            self._wait(lambda: not is_idle() or self.slides_left() != slides_before, deadline_s, "start")
        finally:
            self._link.write("change", self._settings.change, False)
        self._wait(is_idle, deadline_s, "finish")

    def _change_until_switched_off(self, deadline_s: float) -> None:
        switch = self._settings.change
        echo = Register(table=switch.table, address=switch.address)
        self._link.write("change", switch, True)
        try:
            self._wait(lambda: self._link.read("change", echo) == switch.off, deadline_s, "finish")
        except TrapError:
            self._link.write("change", switch, False)  # Or it would change by itself once it is freed.
            raise

    def _wait(self, is_reached: Callable[[], bool], deadline_s: float, step: str) -> None:
        while not is_reached():
            if time.monotonic() > deadline_s:
                raise TrapError(f"the sample changer did not {step} within {self._settings.change_timeout_s:g} s")
            time.sleep(_POLL_S)

    def _count(self, name: str, register: Register | None) -> int | None:
        if register is None:
            return None
        count = self._link.read(name, register)
        if not 0 <= count < math.inf:
            raise TrapError(f"trap.{name} reads {count:g}: check its type and scale")
        return round(count)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            with suppress(HardwareError):
                self.set_pump(False)
            self._link.close()
