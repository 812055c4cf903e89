"""What a trap must do. The station drives it from its main process."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True)
class Deposit:
    """An exposed slide. The station makes this value at each sample change and hands it to `Microscope.load`.

    Trap and microscope live in different processes, and share nothing else.
    """

    start: datetime
    end: datetime
    air_volume_m3: float
    slot: int | None = None
    """What `Trap.change_sample` returned for it."""


class Trap(Protocol):
    """Every call blocks, has a timeout of its own, and raises a `HardwareError` when it fails.

    After a failure the next call tries again, and reconnects if it has to.
    """

    @property
    def simulated(self) -> bool: ...

    def set_pump(self, on: bool) -> None: ...

    def flow_l_min(self) -> float:
        """The flow as measured now: 0 with the pump at rest."""

    def change_sample(self) -> int | None:
        """Bring the exposed slide to the microscope and a fresh one to the nozzle, and return once both are there.

        Returns the exposed slide's place in the magazine, where there is one. Raises `NoSlidesError` if none is fresh.
        """

    def slides_left(self) -> int | None:
        """How many more changes can be made, or None if the trap cannot tell."""

    def close(self) -> None:
        """Stop the pump and let go of the hardware. May be called twice."""
