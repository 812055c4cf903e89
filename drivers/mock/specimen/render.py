"""Stacks of one particle or of a whole field, with the truth beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pollenmon.drivers.mock.specimen.chance import Floats, Variety, generator
from pollenmon.drivers.mock.specimen.detector import DETECTORS, SATURATION, detect
from pollenmon.drivers.mock.specimen.optics import OBJECTIVE
from pollenmon.drivers.mock.specimen.particle import Particle, Truth, make_particle
from pollenmon.drivers.mock.specimen.scene import Scene
from pollenmon.errors import InputError
from pollenmon.stack import Modality, Optics, Stack, Vector

_MARGIN_UM = 4.0


@dataclass(frozen=True)
class Imaging:
    modality: Modality = "confocal"
    voxel_size_um: Vector = (0.4, 0.4, 0.4)
    brightness: float = 1.0
    """Multiplies the photons caught. At 0.15 a stack is dim and noisy."""
    optics: Optics = OBJECTIVE

    def __post_init__(self) -> None:
        z, y, x = self.voxel_size_um
        if y != x or not (0.15 <= x <= 4 and 0.1 <= z <= 10):
            raise InputError("the simulator needs square pixels of 0.15 to 4 µm, and a z step of 0.1 to 10 µm")

    def particle(self, kind: str, seed: int | str, variety: Variety) -> Particle:
        return make_particle(kind, seed, variety, self.voxel_size_um[2], self.modality, self.optics)

    def scene(self, shape: Sequence[int]) -> Scene:
        z_um, pixel_um, _ = self.voxel_size_um
        return Scene(np.arange(shape[0]) * z_um, shape[1], shape[2], pixel_um, DETECTORS[self.modality].background)

    def record(self, light: Floats, rng: np.random.Generator) -> Stack:
        voxels = detect(light, DETECTORS[self.modality], self.brightness, rng)
        return Stack(voxels, self.voxel_size_um, None, self.modality, self.optics, True, SATURATION)

    def on_a_pixel(self, place_um: Floats) -> Floats:
        pixel_um = self.voxel_size_um[2]
        return np.array([place_um[0], *np.round(place_um[1:] / pixel_um) * pixel_um])


@dataclass(frozen=True)
class Slide:
    """How particles lie in a field, and what else spoils it."""

    clumped_share: float = 0.0
    """The share of particles that touch an earlier one. The others keep apart where there is room."""
    inset_um: float | None = None
    """How far centres keep from the border. By default each particle is whole; at 0 some are cut."""
    unevenness: float = 0.0
    """A smooth background that rises to this share of a wall's fluorescence."""
    hot_pixels: int = 0


class Rendered(NamedTuple):
    stack: Stack
    truth: Truth


class RenderedField(NamedTuple):
    stack: Stack
    truths: list[Truth]


_IMAGING, _VARIETY, _SLIDE = Imaging(), Variety(), Slide()


def render_particle(
    kind: str, seed: int | str, imaging: Imaging = _IMAGING, variety: Variety = _VARIETY, margin_um: float = _MARGIN_UM
) -> Rendered:
    """One particle, a little off the centre of its stack. A seed gives the same particle under any imaging."""
    rng = generator("crop", kind, seed)
    particle = imaging.particle(kind, seed, variety)
    shape = np.ceil((particle.truth.extent_um + 2 * margin_um) / imaging.voxel_size_um).astype(int) + 1
    centre_um = imaging.on_a_pixel((shape - 1) / 2 * imaging.voxel_size_um + rng.uniform(-0.2, 0.2, 3) * margin_um)
    scene = imaging.scene(shape.tolist())
    scene.add(particle.glow, centre_um)
    return Rendered(imaging.record(scene.light(), rng), particle.truth.at(centre_um))


def render_field(
    kinds: Sequence[str],
    seed: int | str,
    shape: tuple[int | None, int, int] = (None, 512, 512),
    imaging: Imaging = _IMAGING,
    variety: Variety = _VARIETY,
    slide: Slide = _SLIDE,
) -> RenderedField:
    """One particle for each of `kinds`, resting on the slide. With no number of planes, the tallest just fits."""
    rng = generator("field", seed)
    particles = [imaging.particle(kind, f"{seed}/{index}", variety) for index, kind in enumerate(kinds)]
    tallest_um = max((particle.truth.extent_um[0] for particle in particles), default=20.0)
    sides = (shape[0] or int((tallest_um + 2 * _MARGIN_UM) / imaging.voxel_size_um[0]) + 1, *shape[1:])
    size_um = (np.array(sides) - 1) * imaging.voxel_size_um
    scene = imaging.scene(sides)
    truths: list[Truth] = []
    for particle in particles:
        truths.append(particle.truth.at(imaging.on_a_pixel(_find_room(particle.truth, truths, size_um, slide, rng))))
        scene.add(particle.glow, truths[-1].centre_um)
    light = scene.light()
    if slide.unevenness:
        rows, columns = (np.cos(np.linspace(0, rng.uniform(2, 4), n) + rng.uniform(0, np.pi)) ** 2 for n in sides[1:])
        light += (slide.unevenness * np.outer(rows, columns)).astype(np.float32)
    stack = imaging.record(light, rng)
    stack.voxels[:, rng.integers(sides[1], size=slide.hot_pixels), rng.integers(sides[2], size=slide.hot_pixels)] = (
        SATURATION
    )
    return RenderedField(stack, truths)


def _find_room(new: Truth, placed: list[Truth], size_um: Floats, slide: Slide, rng: np.random.Generator) -> Floats:
    tries = 200
    inset_um = np.minimum(new.extent_um / 2 + 2 if slide.inset_um is None else slide.inset_um, size_um / 2)
    places = rng.uniform(inset_um, size_um - inset_um, (tries, 3))
    places[:, 0] = min(_MARGIN_UM + new.extent_um[0] / 2, size_um[0] / 2)
    if not placed:
        return np.asarray(places[0])
    centres = np.array([truth.centre_um for truth in placed])
    contact_um = np.array([truth.extent_um[1:].mean() + new.extent_um[1:].mean() for truth in placed]) / 2
    wanted_um = 6.0
    if rng.random() < slide.clumped_share:
        host, turn, wanted_um = rng.integers(len(placed), size=tries), rng.uniform(0, 2 * np.pi, tries), -0.01
        apart_um = np.sqrt(np.maximum(contact_um[host] ** 2 - (centres[host, 0] - places[:, 0]) ** 2, 0))
        places[:, 1:] = centres[host, 1:] + apart_um[:, None] * np.stack([np.cos(turn), np.sin(turn)], 1)
        places[:, 1:] = np.clip(places[:, 1:], inset_um[1:], (size_um - inset_um)[1:])
    clearance_um = (np.linalg.norm(places[:, None] - centres, axis=2) - contact_um).min(1)
    return np.asarray(places[np.minimum(clearance_um, wanted_um).argmax()])
