"""A particle in space: one or more walled lobes with their content."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from pollenmon.drivers.mock.specimen.chance import Floats
from pollenmon.drivers.mock.specimen.surface import Surface

Condition = Literal["intact", "folded", "broken"]


@dataclass(frozen=True)
class Content:
    """What fills a lobe: a fluorescence, mottled by `contrast` in patches of about `patch_um`."""

    glow: float = 0.0
    contrast: float = 0.0
    patch_um: float = 1.5


@dataclass(frozen=True, eq=False)
class Lobe:
    surface: Surface
    content: Content
    pose: Floats
    """The matrix from the surface's axes to z, y, x. It may also squash."""
    centre_um: Floats = field(default_factory=lambda: np.zeros(3))
    bend: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    """Rows n, a, b at right angles: a point p moves by n ((a·p)² + (b·p)²), which makes a cup or a boat."""

    def place(self, points_um: Floats) -> Floats:
        posed = points_um @ self.pose.T
        sag = np.square(posed @ self.bend[1:].T).sum(-1, keepdims=True)
        return np.asarray(posed + sag * self.bend[0] + self.centre_um)

    @cached_property
    def bounds_um(self) -> Floats:
        """The lowest and the highest corner."""
        outline = self.place(self.surface.directions[::3] * self.surface.outside_um[::3, None]).T.copy()
        return np.stack([outline.min(1), outline.max(1)])


@dataclass(frozen=True, eq=False)
class Body:
    """Later lobes displace earlier ones where they overlap."""

    lobes: list[Lobe]
    glow: float
    pores_um: Floats = field(default_factory=lambda: np.empty((0, 3)))
    condition: Condition = "intact"

    @cached_property
    def bounds_um(self) -> Floats:
        corners = np.concatenate([lobe.bounds_um for lobe in self.lobes])
        return np.stack([corners.min(0), corners.max(0)])
