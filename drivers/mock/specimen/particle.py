"""One particle as an objective sees it, with the truth about it."""

from dataclasses import dataclass, replace

import numpy as np

from pollenmon.drivers.mock.specimen.body import Body, Condition
from pollenmon.drivers.mock.specimen.chance import Chance, Floats, Variety, generator
from pollenmon.drivers.mock.specimen.debris import DEBRIS, DUST, grow_debris
from pollenmon.drivers.mock.specimen.grains import grow_grain
from pollenmon.drivers.mock.specimen.morphology import MORPHOLOGY, TAXA
from pollenmon.drivers.mock.specimen.optics import Glow, image
from pollenmon.drivers.mock.specimen.raster import rasterise
from pollenmon.errors import InputError
from pollenmon.stack import Modality, Optics

KINDS = (*TAXA, *DEBRIS, DUST)
_FADING_DEPTH_UM = 55.0


@dataclass(frozen=True, eq=False)
class Truth:
    """Places are z, y, x in µm from the centre of the stack's first voxel."""

    kind: str
    condition: Condition
    centre_um: Floats
    """The middle of the bounding box."""
    extent_um: Floats
    """The sides of the bounding box."""
    pores_um: Floats

    @property
    def diameter_um(self) -> float:
        return float(self.extent_um.mean())

    def at(self, centre_um: Floats) -> "Truth":
        return replace(self, centre_um=centre_um, pores_um=self.pores_um + centre_um - self.centre_um)


@dataclass(frozen=True, eq=False)
class Particle:
    truth: Truth
    glow: Glow


def check_kind(kind: str) -> str:
    if kind not in KINDS:
        raise InputError(f"the simulator has no {kind!r}; it has {', '.join(KINDS)}")
    return kind


def _grow(kind: str, chance: Chance, variety: Variety) -> Body:
    if check_kind(kind) in MORPHOLOGY:
        return grow_grain(MORPHOLOGY[kind], chance, variety.damaged_share)
    return grow_debris(kind, chance)


def make_particle(
    kind: str, seed: int | str, variety: Variety, step_um: float, modality: Modality, optics: Optics
) -> Particle:
    """The kind, the seed and the variety fix the particle; the rest only says how it is looked at."""
    chance = Chance(generator("particle", kind, seed), variety.variation)
    body = _grow(kind, chance, variety)
    fading_um = chance.around(_FADING_DEPTH_UM, 0.25)
    fluorescence = rasterise(body, float(step_um), 1.5, chance.rng)
    depth_um = np.arange(len(fluorescence), dtype=np.float32) * step_um
    fluorescence *= (body.glow * np.exp(-depth_um / fading_um))[:, None, None]
    low_um, high_um = body.bounds_um
    truth = Truth(kind, body.condition, (low_um + high_um) / 2, high_um - low_um, body.pores_um)
    return Particle(truth, image(fluorescence, step_um, modality, optics))
