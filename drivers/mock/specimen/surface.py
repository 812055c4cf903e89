"""A closed two-layered wall, described in each direction from its centre."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from pollenmon.drivers.mock.specimen.chance import Chance, Floats, unit

_NODES_PER_UM_OF_RADIUS = 13


@lru_cache(maxsize=32)
def _octahedral_directions(side: int) -> Floats:
    """The sphere unfolded onto a square, which is looked up without trigonometry."""
    u, v = np.meshgrid(*[np.linspace(-1, 1, side)] * 2, indexing="ij")
    w = 1 - np.abs(u) - np.abs(v)
    u, v = np.where(w < 0, [np.copysign(1 - np.abs(v), u), np.copysign(1 - np.abs(u), v)], [u, v])
    return unit(np.stack([w, u, v], -1).reshape(-1, 3)).astype(np.float32)


@dataclass
class Surface:
    """The first axis is the polar one. The inner layer lies under `radius_um`, the outer `lift_um` above it."""

    directions: Floats
    radius_um: Floats
    inner_um: Floats
    inner_glow: Floats
    lift_um: Floats
    outer_um: Floats
    outer_glow: Floats
    gap_um: Floats
    """The dark space between the wall and the content."""

    @classmethod
    def ellipsoid(cls, semi_axes_um: ArrayLike, wall_um: float = 0.0, gap_um: float = 0.0) -> "Surface":
        semi_axes = np.asarray(semi_axes_um, np.float32)
        directions = _octahedral_directions(16 * int(np.ceil(semi_axes.mean() * _NODES_PER_UM_OF_RADIUS / 16)) + 1)
        outside = 1 / np.sqrt(np.square(directions) @ semi_axes**-2)
        layers = (0.4 * wall_um, 1.0, 0.0, 0.6 * wall_um, 1.0, gap_um)
        return cls(directions, outside - 0.6 * wall_um, *(np.full_like(outside, value) for value in layers))

    @property
    def size_um(self) -> float:
        return float(self.radius_um.mean())

    @property
    def outside_um(self) -> Floats:
        return self.radius_um + self.lift_um + self.outer_um

    def along(self, vectors: Floats) -> Floats:
        """The product of every direction with a vector, or with each row of a matrix."""
        return np.asarray(vectors.astype(np.float32) @ self.directions.T)

    def waves(self, chance: Chance, wavelength_um: float, axis: Floats | None = None) -> Floats:
        """Smooth noise with a standard deviation of one. Given an axis, its crests run across it."""
        count = 12
        draws = chance.rng.standard_normal((count, 3))
        headings = unit(draws if axis is None else axis + 0.2 * draws)
        wavenumbers = 2 * np.pi * self.size_um / wavelength_um * chance.rng.uniform(0.7, 1.3, (count, 1))
        phases = chance.rng.uniform(0, 2 * np.pi, (count, 1)).astype(np.float32)
        return np.asarray(np.sin(self.along(headings * wavenumbers) + phases).sum(0) * (2 / count) ** 0.5)

    def roughen(self, chance: Chance, share: float, bumps: float = 2.5) -> None:
        """Make the outline uneven, with about that many bumps around it."""
        self.radius_um *= np.exp(share * self.waves(chance, 2 * np.pi * self.size_um / bumps))

    def open(self, share: Floats) -> None:
        """Take this share of the wall away in each direction."""
        self.inner_glow *= 1 - share
        self.outer_glow *= 1 - share

    def table(self) -> Floats:
        layers = (self.radius_um, self.inner_um, self.inner_glow, self.lift_um, self.outer_um, self.outer_glow)
        side = round(len(self.directions) ** 0.5)
        return np.stack([*layers, self.gap_um], -1, dtype=np.float32).reshape(side, side, -1)


def bump(distance: Floats, width: float) -> Floats:
    return np.asarray(np.exp(-np.minimum(np.square(distance / float(width)), 30)))


def within(distance_um: Floats, edge_um: Floats | float) -> Floats:
    """One inside the edge and zero outside, with a ramp that a pixel cannot resolve."""
    return np.asarray(np.clip((edge_um - distance_um) / 0.4 + 0.5, 0, 1), np.float32)
