"""Where particles land on a slide."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from pollenmon.drivers.mock.specimen.chance import Floats
from pollenmon.drivers.mock.specimen.debris import DEBRIS_KINDS
from pollenmon.drivers.mock.specimen.morphology import MORPHOLOGY
from pollenmon.errors import InputError

MAX_PARTICLES = 2_000_000
_THROWS = 6
_CROWDED_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Scatter:
    kinds: NDArray[np.str_]
    places_um: Floats
    """y, x of each centre."""
    radii_um: Floats
    """How far a large particle of that kind reaches."""

    def count(self, kind: str) -> int:
        return int(np.count_nonzero(self.kinds == kind))


def _radius_um(kind: str) -> float:
    if form := MORPHOLOGY.get(kind):
        return max(form.polar_max_um, form.equatorial_max_um) / 2 * (1.5 if form.has("sacs") else 1)
    return DEBRIS_KINDS[kind].radius_um if kind in DEBRIS_KINDS else 0.0


def scatter(
    expected: Mapping[str, float], size_um: tuple[float, float], clumped_share: float, rng: np.random.Generator
) -> Scatter:
    """A Poisson number of each kind, spread evenly over a rectangle about the origin."""
    if sum(expected.values()) > MAX_PARTICLES:
        raise InputError(
            f"a simulated slide holds at most {MAX_PARTICLES:,} particles: thin the air or shorten the sample"
        )
    names = np.array(sorted(expected), np.str_)
    which = np.repeat(np.arange(len(names)), rng.poisson([expected[name] for name in names]))
    radii_um = np.array([_radius_um(name) for name in names])[which]
    half_um = np.array(size_um) / 2
    places_um = rng.uniform(-half_um, half_um, (len(which), 2))
    if np.pi * np.square(radii_um).sum() < _CROWDED_SHARE * np.prod(size_um):
        for _ in range(_THROWS):
            again = _colliding(places_um, radii_um)
            places_um[again] = rng.uniform(-half_um, half_um, (len(again), 2))
    follows_its_like = (np.diff(which, prepend=-1) == 0) & np.isin(names, list(MORPHOLOGY))[which]
    for index in np.flatnonzero(follows_its_like & (rng.random(len(which)) < clumped_share)):
        form, turn = MORPHOLOGY[names[which[index]]], rng.uniform(0, 2 * np.pi)
        apart_um = (form.equatorial_min_um + form.equatorial_max_um) / 2
        beside_um = places_um[index - 1] + apart_um * np.array([np.cos(turn), np.sin(turn)])
        places_um[index] = (beside_um + half_um) % size_um - half_um
    return Scatter(names[which], places_um, radii_um)


def _colliding(places_um: Floats, radii_um: Floats) -> NDArray[np.intp]:
    """One particle of each pair that would share a place."""
    solid = np.flatnonzero(radii_um)
    if len(solid) < 2:
        return solid[:0]
    pairs = solid[KDTree(places_um[solid]).query_pairs(2 * radii_um.max(), output_type="ndarray")]
    apart_um = np.linalg.norm(places_um[pairs[:, 0]] - places_um[pairs[:, 1]], axis=1)
    return np.unique(pairs[apart_um < radii_um[pairs].sum(1), 1])
