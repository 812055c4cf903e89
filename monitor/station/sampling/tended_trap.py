"""A trap whose failures are retried a few times, and then become conditions instead of errors."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pollenmon.clock import Clock
from pollenmon.drivers.errors import HardwareError, NoSlidesError
from pollenmon.drivers.trap import Trap
from pollenmon.monitor.station.configuration.sampling import SamplingSettings
from pollenmon.monitor.station.sampling.collection import SETTLING_S, flow_fault
from pollenmon.monitor.station.status import Condition, Severity, Status

T = TypeVar("T")

ATTEMPTS = 3
RETRY_S = 30.0
"""Station time between tries once the quick attempts have failed."""

_ADVICE = {
    "trap_link": "Check the trap's power and its cable or network, and the address in [trap].",
    "pump_stopped": "Check the pump's power and fuse, and the inlet and hoses for a blockage.",
    "flow_off_target": "Check for a leak or a clogged nozzle or filter, then set the flow again.",
    "no_slides": "Refill the magazine. The present slide goes on collecting until then.",
    "sample_change_failed": "Free the sample changer of a jammed or broken slide.",
    "slides_low": "Refill the magazine soon.",
}


class TendedTrap:
    def __init__(
        self, open_trap: Callable[[], Trap], settings: SamplingSettings, clock: Clock, self_timed: bool = False
    ) -> None:
        self.self_timed = self_timed
        self._open_trap, self._settings, self._clock = open_trap, settings, clock
        self._trap: Trap | None = None
        self._pumping: bool | None = None
        self._off_target_since: float | None = None
        self._retry_at: dict[str, float] = {}
        self._conditions: dict[str, Condition] = {}
        self._readings: dict[str, float] = {}

    def status(self) -> Status:
        return Status(list(self._conditions.copy().values()), self._readings.copy())

    def flow_l_min(self) -> float | None:
        """The flow with the pump switched on, or None if the trap does not answer."""
        restart = "pump_stopped" in self._conditions and self._may_try("pump_stopped")
        if restart:
            self._wait("pump_stopped")
        if restart or not self._pumping:
            self._switch_pump(True)
        flow = self._ask(lambda trap: trap.flow_l_min())
        if flow is None:
            self._readings.pop("flow_l_min", None)
            self._pumping = None  # It may come back from a power cut with its pump off.
        else:
            self._judge_flow(flow)
        return flow

    def rest(self) -> bool:
        """Switch the pump off, and say whether it is."""
        if self._pumping is not False:
            self._switch_pump(False)
            self._readings.pop("flow_l_min", None)
            self._clear("pump_stopped", "flow_off_target")
            self._off_target_since = None
        return self._pumping is False

    @property
    def may_change(self) -> bool:
        return self._may_try("change") and self._may_try("trap_link")

    def change_sample(self) -> int | None:
        """Tried only once: after a failure the slide may have moved. Raises what the trap raised."""
        try:
            slot = self._opened().change_sample()
        except HardwareError as error:
            self._raise("no_slides" if isinstance(error, NoSlidesError) else "sample_change_failed", str(error))
            self._wait("change")
            raise
        self._clear("no_slides", "sample_change_failed")
        self.count_slides()
        return slot

    def count_slides(self) -> None:
        left = self._ask(lambda trap: trap.slides_left())
        if "trap_link" in self._conditions:
            return
        if left is None:
            self._readings.pop("slides_left", None)
        else:
            self._readings["slides_left"] = left
        if left is None or left > self._settings.slides_warning:
            self._clear("slides_low")
        else:
            self._raise("slides_low", f"{left} slides are left", "warning")

    def close(self) -> None:
        if self._trap:
            with suppress(HardwareError):
                self._trap.close()

    def _opened(self) -> Trap:
        self._trap = self._trap or self._open_trap()
        return self._trap

    def _switch_pump(self, on: bool) -> None:
        def switch(trap: Trap) -> None:
            trap.set_pump(on)
            self._pumping = on

        self._ask(switch)

    def _ask(self, question: Callable[[Trap], T]) -> T | None:
        if not self._may_try("trap_link"):
            return None
        for _ in range(1 if "trap_link" in self._conditions else ATTEMPTS):
            try:
                answer = question(self._opened())
            except HardwareError as error:
                cause = str(error)
            else:
                self._clear("trap_link")
                return answer
        self._raise("trap_link", f"The trap fails: {cause}")
        self._wait("trap_link")
        return None

    def _judge_flow(self, flow: float) -> None:
        self._readings["flow_l_min"] = flow
        fault, now_s = flow_fault(flow, self._settings), self._clock.elapsed_s()
        self._clear(*({"pump_stopped", "flow_off_target"} - {fault or ""}))
        if fault is None:
            self._off_target_since = None
        elif self._off_target_since is None:
            self._off_target_since = now_s
        elif now_s - self._off_target_since >= SETTLING_S:
            self._raise(fault, f"The flow is {flow:.1f} L/min instead of {self._settings.flow_l_min:g}")

    def _may_try(self, what: str) -> bool:
        return what not in self._retry_at or self._clock.elapsed_s() >= self._retry_at[what]

    def _wait(self, what: str) -> None:
        self._retry_at[what] = self._clock.elapsed_s() + RETRY_S

    def _raise(self, code: str, message: str, severity: Severity = "fault") -> None:
        self._conditions[code] = Condition(code, severity, message, _ADVICE[code], "trap")

    def _clear(self, *codes: str) -> None:
        for code in codes:
            self._conditions.pop(code, None)
