"""What else lands on a slide. Several kinds are of a grain's size, and some are hollow and sculpted like one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pollenmon.drivers.mock.specimen.body import Body, Content, Lobe
from pollenmon.drivers.mock.specimen.chance import Chance, Floats, unit
from pollenmon.drivers.mock.specimen.grains import fold
from pollenmon.drivers.mock.specimen.ornament import relief, sculpt
from pollenmon.drivers.mock.specimen.surface import Surface, bump, within

_FLAT = np.array([0.15, 1, 1])


def _lying(chance: Chance) -> Floats:
    """A pose whose polar axis lies nearly in the slide, as a long thing comes to rest."""
    axis = unit(chance.direction() * _FLAT)
    side = unit(np.cross(axis, chance.direction()))
    return np.stack([axis, side, np.cross(axis, side)], 1)


def _path(chance: Chance, steps: int, step_um: float, curl: float) -> list[tuple[Floats, Floats]]:
    """The pose and place of each link of a winding chain."""
    links: list[tuple[Floats, Floats]] = []
    pose, place = _lying(chance), np.zeros(3)
    for _ in range(steps):
        links.append((pose, place))
        axis = unit((pose[:, 0] + curl * chance.rng.standard_normal(3)) * [0.6, 1, 1])
        side = unit(np.cross(pose[:, 2], axis))
        place = place + step_um * (axis + pose[:, 0]) / 2
        pose = np.stack([axis, side, np.cross(axis, side)], 1)
    return links


def _lump(chance: Chance, radius_um: float) -> list[Lobe]:
    surface = Surface.ellipsoid(radius_um * chance.rng.uniform(0.6, 1.3, 3))
    surface.roughen(chance, chance.between(0.05, 0.18), chance.between(3, 7))
    return [Lobe(surface, Content(0.7, chance.between(0.1, 0.7), chance.between(1.5, 5)), chance.rotation())]


def _speck(chance: Chance) -> list[Lobe]:
    return _lump(chance, chance.between(1, 4))


def _clod(chance: Chance) -> list[Lobe]:
    return _lump(chance, chance.between(5, 15))


def _droplet(chance: Chance) -> list[Lobe]:
    radius_um = min(1.5 + chance.rng.exponential(3.5), 16)
    surface = Surface.ellipsoid(radius_um * np.array([chance.between(0.6, 1), 1, 1]))
    return [Lobe(surface, Content(0.6, 0.02), np.eye(3))]


def _spore_chain(chance: Chance) -> list[Lobe]:
    """Like Cladosporium."""
    half_um = chance.between(2.5, 5)
    surface = Surface.ellipsoid([half_um, *[chance.between(1.4, 2.4)] * 2], 0.5)
    links = _path(chance, int(chance.rng.integers(1, 5)), 1.8 * half_um, 0.35)
    return [Lobe(surface, Content(0.4, 0.3), *link) for link in links]


def _club_spore(chance: Chance) -> list[Lobe]:
    """Like Alternaria: a row of cells that narrows into a beak."""
    width_um, cells = chance.between(4, 7.5), int(chance.rng.integers(4, 8))
    radii_um = width_um * np.interp(np.linspace(0, 1, cells), [0, 0.25, 0.6, 1], [0.7, 1, 0.75, 0.3])
    links = _path(chance, cells, 0.85 * width_um, 0.06)
    return [
        Lobe(Surface.ellipsoid([0.7 * width_um, radius, radius], 0.8), Content(0.3, 0.3), *link)
        for radius, link in zip(radii_um, links, strict=True)
    ]


def _round_spore(chance: Chance) -> list[Lobe]:
    """Like Epicoccum and the smuts: warty, dense, and divided by cross walls if it is large."""
    radius_um = chance.between(3.5, 12)
    surface = Surface.ellipsoid(radius_um * chance.rng.uniform(0.9, 1.1, 3), chance.between(0.8, 1.8))
    sculpt(surface, chance.between(0.3, 0.9) * relief(surface, chance, "warts", chance.between(1.2, 2.5)))
    content = Content(chance.between(0.4, 0.9), 0.3, 3)
    cell = Surface.ellipsoid([0.45 * radius_um] * 3, 0.7)
    cells = [Lobe(cell, content, np.eye(3), 0.42 * radius_um * chance.direction()) for _ in range(5)]
    return [Lobe(surface, content, chance.rotation()), *(cells if radius_um > 7 else [])]


def _rust_spore(chance: Chance) -> list[Lobe]:
    """An egg with fine spines and a dense content."""
    radius_um = chance.between(7.5, 11)
    surface = Surface.ellipsoid([radius_um * chance.between(1.25, 1.7), radius_um, radius_um], chance.between(1, 2))
    surface.radius_um *= 1 + 0.15 * surface.directions[:, 0] * (1 - surface.directions[:, 0] ** 2)
    sculpt(surface, 0.8 * relief(surface, chance, "spines", chance.between(1.8, 2.8)))
    return [Lobe(surface, Content(chance.between(0.4, 0.9), 0.4, 2.5), _lying(chance))]


def _fern_spore(chance: Chance) -> list[Lobe]:
    """A wrinkled bean with one scar."""
    radius_um = chance.between(10, 14)
    surface = Surface.ellipsoid([radius_um * chance.between(1.4, 1.7), radius_um, 0.9 * radius_um], 1.5, 0.4)
    sculpt(surface, chance.between(0.3, 1.5) * relief(surface, chance, "wrinkles", chance.between(4, 8)))
    along, up, across = surface.directions.T
    surface.outer_um += 1.2 * bump(across * radius_um, 0.8) * (up > 0) * (np.abs(along) < 0.7)
    pose = _lying(chance)
    bend = np.stack([pose[:, 1], pose[:, 0] * (0.17 / radius_um) ** 0.5, np.zeros(3)])
    return [Lobe(surface, Content(chance.between(0.1, 0.4), 0.4, 3), pose, bend=bend)]


def _fibre(chance: Chance) -> list[Lobe]:
    radius_um = chance.between(1, 4)
    surface = Surface.ellipsoid([3 * radius_um, radius_um, radius_um * chance.between(0.6, 1)])
    links = _path(chance, int(chance.between(20, 70) / (1.5 * radius_um)), 1.5 * radius_um, 0.08)
    return [Lobe(surface, Content(0.8, 0.1, 3), *link) for link in links]


def _hypha(chance: Chance) -> list[Lobe]:
    radius_um = chance.between(1.5, 3)
    surface = Surface.ellipsoid([3 * radius_um, radius_um, radius_um], 0.6)
    branches = (_path(chance, int(chance.rng.integers(2, 5)), 4 * radius_um, 0.2) for _ in range(2))
    return [Lobe(surface, Content(0.2, 0.5), *link) for branch in branches for link in branch]


def _aggregate(chance: Chance) -> list[Lobe]:
    radius_um, places = chance.between(1.2, 3.5), [np.zeros(3)]
    for _ in range(chance.rng.integers(4, 30)):
        places.append(places[chance.rng.integers(len(places))] + 1.6 * radius_um * chance.direction())
    surface = Surface.ellipsoid(radius_um * chance.rng.uniform(0.8, 1.2, 3), chance.between(0, 0.6))
    return [Lobe(surface, Content(chance.between(0.3, 1), 0.2), chance.rotation(), place) for place in places]


def _flake(chance: Chance) -> list[Lobe]:
    """A scrap of plant tissue or skin."""
    surface = Surface.ellipsoid(chance.between(6, 18) * chance.rng.uniform(0.7, 1.2, 3))
    surface.roughen(chance, 0.15, 6)
    squash = np.diag([chance.between(0.1, 0.3), 1, 1])
    bend = np.diag([1, chance.between(0, 0.17), chance.between(0, 0.1)])
    return [Lobe(surface, Content(0.6, 0.6, chance.between(3, 8)), squash @ chance.rotation(), bend=bend)]


def _husk(chance: Chance) -> list[Lobe]:
    """An empty, crumpled piece of some wall."""
    surface = Surface.ellipsoid(chance.between(7, 15) * chance.rng.uniform(0.7, 1.3, 3), chance.between(0.6, 2))
    surface.roughen(chance, 0.1, 6)
    height = surface.directions[:, 0] + 0.2 * surface.waves(chance, 15)
    surface.open(within(-height * surface.size_um, surface.size_um * chance.between(-0.3, 0.3)))
    return [fold(Lobe(surface, Content(), chance.rotation()), chance)]


def _crystal(chance: Chance) -> list[Lobe]:
    half_um = chance.between(3, 10)
    surface = Surface.ellipsoid([half_um] * 3)
    faces = np.concatenate([np.eye(3), [chance.direction() for _ in range(3)]])
    surface.radius_um = half_um / np.abs(surface.along(faces * chance.rng.uniform(0.8, 1.5, (6, 1)))).max(0)
    return [Lobe(surface, Content(0.5, 0.15, 6), chance.rotation())]


def _bubble(chance: Chance) -> list[Lobe]:
    """Air in the adhesive, lined with a thin fluorescent film."""
    radius_um = chance.between(4, 16)
    surface = Surface.ellipsoid(radius_um * np.array([chance.between(0.8, 1), 1, 1]), chance.between(0.2, 0.5))
    return [Lobe(surface, Content(), np.eye(3))]


@dataclass(frozen=True)
class DebrisKind:
    grow: Callable[[Chance], list[Lobe]]
    share: float
    """Of the fluorescent debris in the air."""
    radius_um: float
    """Of a large one."""


DEBRIS_KINDS = {
    "speck": DebrisKind(_speck, 0.2, 4),
    "spore_chain": DebrisKind(_spore_chain, 0.2, 12),
    "droplet": DebrisKind(_droplet, 0.12, 9),
    "clod": DebrisKind(_clod, 0.07, 15),
    "aggregate": DebrisKind(_aggregate, 0.07, 13),
    "round_spore": DebrisKind(_round_spore, 0.07, 12),
    "club_spore": DebrisKind(_club_spore, 0.05, 20),
    "fibre": DebrisKind(_fibre, 0.05, 32),
    "flake": DebrisKind(_flake, 0.04, 19),
    "husk": DebrisKind(_husk, 0.03, 16),
    "fern_spore": DebrisKind(_fern_spore, 0.01, 22),
    "rust_spore": DebrisKind(_rust_spore, 0.025, 17),
    "hypha": DebrisKind(_hypha, 0.025, 24),
    "crystal": DebrisKind(_crystal, 0.025, 12),
    "bubble": DebrisKind(_bubble, 0.015, 15),
}
DEBRIS = tuple(DEBRIS_KINDS)
HELD_OUT_DEBRIS = ("rust_spore", "hypha", "crystal", "bubble")
"""In the air but in no simulated reference, since no real reference knows everything that lands."""
REFERENCE_DEBRIS = tuple(kind for kind in DEBRIS if kind not in HELD_OUT_DEBRIS)
DUST = "dust"
"""Mineral dust, which does not fluoresce."""


def grow_debris(kind: str, chance: Chance) -> Body:
    if kind == DUST:
        return Body(_lump(chance, chance.between(1, 8)), glow=0.0)
    return Body(DEBRIS_KINDS[kind].grow(chance), glow=float(np.exp(np.clip(chance.rng.normal(-0.1, 0.55), -1.2, 1.3))))


def draw_debris(rng: np.random.Generator, count: int, kinds: tuple[str, ...] = DEBRIS) -> list[str]:
    """Kinds of debris, as common as each is in the air."""
    shares = np.array([DEBRIS_KINDS[kind].share for kind in kinds])
    return [kinds[index] for index in rng.choice(len(kinds), count, p=shares / shares.sum())]
