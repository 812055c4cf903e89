"""Noticing that someone has set the clock."""

from pollenmon.clock import Clock

JUMP_S = 30.0
"""A smaller step is a time server's ordinary correction."""


class JumpDetector:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._offset_s = self._read_offset_s()

    def jumped_s(self) -> float:
        """How far the clock was set since the last call, or 0."""
        before, self._offset_s = self._offset_s, self._read_offset_s()
        return self._offset_s - before if abs(self._offset_s - before) > JUMP_S else 0.0

    def _read_offset_s(self) -> float:
        # Time may pass between two looks at the clock, and that is no jump.
        while True:
            elapsed_s = self._clock.elapsed_s()
            offset_s = self._clock.now().timestamp() - elapsed_s
            if self._clock.elapsed_s() - elapsed_s < 1:
                return offset_s
