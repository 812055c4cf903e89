"""A trap that the station neither controls nor measures."""

from pydantic import Field

from pollenmon.clock import Clock
from pollenmon.drivers.registry import Driver
from pollenmon.section import Section


class FixedFlowSettings(Section):
    """A pump with a regulated flow, and a changer with its own timer. The station cannot notice that either stops."""

    flow_l_min: float = Field(10.0, gt=0.1, lt=10_000, description="The flow, as last measured at the inlet.")


class FixedFlowTrap:
    simulated = False

    def __init__(self, settings: FixedFlowSettings, clock: Clock) -> None:
        self._flow_l_min, self._sampling = settings.flow_l_min, False

    def set_pump(self, on: bool) -> None:
        self._sampling = on

    def flow_l_min(self) -> float:
        return self._flow_l_min if self._sampling else 0.0

    def change_sample(self) -> None:
        """The trap's own timer does it."""

    def slides_left(self) -> None:
        """The trap cannot tell."""

    def close(self) -> None:
        self._sampling = False


DRIVER = Driver(FixedFlowSettings, "pollenmon.drivers.fixed_flow:FixedFlowTrap", self_timed=True)
