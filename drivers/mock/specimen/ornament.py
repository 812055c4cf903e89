"""The sculpture of a wall's outer layer."""

import numba
import numpy as np

from pollenmon.drivers.mock.specimen.chance import Chance, Floats, unit
from pollenmon.drivers.mock.specimen.morphology import Ornament
from pollenmon.drivers.mock.specimen.surface import Surface, within


def spread_evenly(chance: Chance, count: int, disorder: float) -> Floats:
    """Directions on a Fibonacci lattice, each shifted by `disorder` times their spacing."""
    index = np.arange(count) + 0.5
    height, turn = 1 - 2 * index / count, np.pi * (1 + 5**0.5) * index
    ring = np.sqrt(1 - height**2)
    lattice = np.stack([height, ring * np.cos(turn), ring * np.sin(turn)], -1)
    shifts = chance.rng.standard_normal((count, 3)) * disorder * (4 * np.pi / count) ** 0.5
    return unit(lattice + shifts) @ chance.rotation()


@numba.njit(cache=True, fastmath=True)
def _two_nearest(directions: Floats, sites: Floats, starts: Floats, span: int) -> Floats:
    chords = np.empty((2, len(directions)), np.float32)
    for i in range(len(directions)):
        first = second = np.float32(-1)
        for j in range(max(int(starts[i]) - span, 0), min(int(starts[i]) + span, len(sites))):
            cosine = directions[i, 0] * sites[j, 0] + directions[i, 1] * sites[j, 1] + directions[i, 2] * sites[j, 2]
            second = max(second, min(first, cosine))
            first = max(first, cosine)
        chords[0, i], chords[1, i] = np.sqrt(abs(2 - 2 * first)), np.sqrt(abs(2 - 2 * second))
    return chords


def cells(surface: Surface, chance: Chance, spacing_um: float, disorder: float) -> Floats:
    """The distances in µm to the nearest and the second nearest of evenly strewn points."""
    count = max(int(4 * np.pi * (surface.size_um / spacing_um) ** 2), 8)
    sites = spread_evenly(chance, count, disorder).astype(np.float32)
    # Even points are also evenly spread in height, so once sorted by it only a short run can be near.
    starts = (surface.directions[:, 0] + 1) * (count / 2)
    chords = _two_nearest(surface.directions, sites[np.argsort(sites[:, 0])], starts, int(2.2 * count**0.5) + 4)
    return np.asarray(chords * surface.size_um)


def relief(surface: Surface, chance: Chance, ornament: Ornament, spacing_um: float) -> Floats:
    """The pattern's height: spines rise from zero to one, nets sink from zero to minus one."""
    match ornament:
        case "spines":
            nearest, _ = cells(surface, chance, spacing_um, 0.1)
            return np.asarray(np.clip(1 - nearest / (0.42 * spacing_um), 0, 1) ** 1.3)
        case "net":
            nearest, second = cells(surface, chance, spacing_um, 0.22)
            return within(second - nearest, 0.28 * spacing_um) - 1
        case "warts":
            return np.clip(surface.waves(chance, spacing_um), -0.5, 1)
        case "wrinkles":
            return np.tanh(2 * surface.waves(chance, spacing_um)) * 0.7
        case "stripes":
            return np.tanh(surface.waves(chance, spacing_um, chance.direction()))
        case "grain":
            return 0.7 * surface.waves(chance, spacing_um)


def sculpt(surface: Surface, height_um: Floats) -> None:
    surface.outer_um = np.maximum(surface.outer_um + height_um, 0)
