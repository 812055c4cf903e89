"""A whole sample as the stacks that a microscope's own software would save."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pollenmon.clock import ManualClock
from pollenmon.drivers.microscope import ZRange
from pollenmon.drivers.mock.microscope import MockMicroscope
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.mock.specimen.chance import generator
from pollenmon.drivers.trap import Deposit
from pollenmon.errors import InputError
from pollenmon.stack import Stack

MAX_FIELD_VOXELS = 2**28
_BELOW_UM, _ABOVE_UM = 3.0, 44.0


@dataclass(frozen=True)
class SimulatedSample:
    settings: MockMicroscopeSettings
    deposit: Deposit
    field_count: int

    @cached_property
    def microscope(self) -> MockMicroscope:
        microscope = MockMicroscope(self.settings, ManualClock(self.deposit.end))
        microscope.load(self.deposit)
        return microscope

    def fields(self) -> Iterator[Stack]:
        """At places drawn from a grid of fields that do not overlap. A sample that cannot be is refused at once."""
        info, layout = self.microscope.info, self.settings.layout
        side_um = info.frame_shape[0] * info.pixel_size_um
        grid = [int(length_um / side_um + 1e-9) for length_um in layout.deposit_size_um]
        planes = math.ceil((_BELOW_UM + _ABOVE_UM) / info.z_step_um)
        if self.field_count > math.prod(grid):
            raise InputError(f"only {math.prod(grid)} fields of {side_um:g} µm fit on {layout.deposit_area_mm2:g} mm²")
        if planes * math.prod(info.frame_shape) > MAX_FIELD_VOXELS:
            raise InputError(f"a simulated field has at most {MAX_FIELD_VOXELS:,} voxels: use fewer pixels or planes")
        chosen = generator("fields", self.settings.seed).choice(math.prod(grid), self.field_count, replace=False)
        cells = np.stack(np.unravel_index(np.sort(chosen), grid), 1)
        places_um = (cells - (np.array(grid) - 1) / 2) * side_um + layout.deposit_centre_um
        return (self._field(y_um, x_um, planes) for y_um, x_um in places_um.tolist())

    def _field(self, y_um: float, x_um: float, planes: int) -> Stack:
        microscope = self.microscope
        microscope.move_to(y_um, x_um)
        microscope.set_shutter(True)
        first_um = microscope.slide.substrate_um((y_um, x_um)) - _BELOW_UM
        stack = microscope.stack(ZRange(first_um, microscope.info.z_step_um, planes))
        microscope.set_shutter(False)
        return stack
