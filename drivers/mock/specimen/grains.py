"""One pollen grain of a taxon, different each time."""

from dataclasses import replace

import numpy as np

from pollenmon.drivers.mock.specimen import apertures
from pollenmon.drivers.mock.specimen.body import Body, Condition, Content, Lobe
from pollenmon.drivers.mock.specimen.chance import Chance, Floats
from pollenmon.drivers.mock.specimen.morphology import Morphology
from pollenmon.drivers.mock.specimen.ornament import relief, sculpt
from pollenmon.drivers.mock.specimen.surface import Surface, bump, within


def grow_grain(form: Morphology, chance: Chance, damaged_share: float) -> Body:
    semi_axes_um = _semi_axes_um(form, chance)
    surface = _wall(form, semi_axes_um, chance)
    sites = apertures.place(form, chance)
    apertures.carve(surface, form, sites, chance)
    lobe = Lobe(surface, _cytoplasm(form, chance), chance.rotation())
    condition: Condition = "intact"
    if chance.happens(damaged_share * (2 if form.has("sheds") else 1)):
        condition = "broken" if chance.happens(0.7 if form.has("sheds") else 0.35) else "folded"
        lobe = fold(lobe, chance) if condition == "folded" else _break(lobe, chance)
    pores = sites if form.pore_um else sites[:0]
    middles_um = (surface.radius_um + surface.lift_um)[surface.along(pores).argmax(1)]
    sacs = [_sac(lobe, semi_axes_um, side, chance) for side in (-1, 1)] if form.has("sacs") else []
    return Body([*sacs, lobe], chance.around(1, 0.25), lobe.place(pores * middles_um[:, None]), condition)


def _semi_axes_um(form: Morphology, chance: Chance) -> Floats:
    """The table's range spans four standard deviations, and a long grain tends to be a wide one."""
    low = np.array([form.polar_min_um, form.equatorial_min_um, form.equatorial_min_um])
    high = np.array([form.polar_max_um, form.equatorial_max_um, form.equatorial_max_um])
    own = np.array([chance.normal(0.45), *[chance.normal(0.45)] * 2])
    spread = np.maximum(np.log(high / low) / 4, 0.035)
    uneven = np.array([0, 1, -1]) * chance.normal(0.012)
    return np.asarray((low + high) / 4 * np.exp(spread * (chance.normal(0.9) + own) + uneven))


def _wall(form: Morphology, semi_axes_um: Floats, chance: Chance) -> Surface:
    surface = Surface.ellipsoid(semi_axes_um, chance.around(form.wall_um, 0.12), chance.around(form.intine_um, 0.2))
    surface.roughen(chance, (0.035 if form.has("irregular") else 0.012) * chance.variation, 3.5)
    if form.has("windows") and chance.happens(0.4):
        height = 2.5 * relief(surface, chance, "net", 9) + relief(surface, chance, "spines", 2)
    else:
        pattern = relief(surface, chance, form.ornament, chance.around(form.spacing_um, 0.12))
        height = pattern * chance.around(form.relief_um, 0.2)
    sculpt(surface, height)
    if form.wall_um >= 2:  # A thick outer layer stands on columns, which leave it partly empty.
        surface.outer_glow *= 0.75
    if form.has("patchy"):
        surface.open(0.8 * np.clip(2 * surface.waves(chance, 4) - chance.around(1.5, 0.4), 0, 1))
    if form.has("irregular"):
        surface.gap_um *= np.exp(0.25 * surface.waves(chance, 14))
    surface.open(0.06 * chance.variation * np.clip(surface.waves(chance, 25), -2, 2))
    return surface


def _cytoplasm(form: Morphology, chance: Chance) -> Content:
    contrast, patch_um = (0.6, 2.2) if form.has("starch") else (0.25, 1.5)
    return Content(chance.around(form.cytoplasm, 0.35), chance.around(contrast, 0.25), chance.around(patch_um, 0.2))


def fold(lobe: Lobe, chance: Chance) -> Lobe:
    """Dent one side, flatten the whole and curl it into a cup or a boat, as a grain does when it dries."""
    surface, frame = lobe.surface, chance.rotation()
    from_dent = np.sqrt(np.abs(2 - 2 * surface.along(lobe.pose.T @ frame[0])))
    surface.radius_um *= 1 - chance.between(0.3, 0.75) * bump(from_dent, chance.between(0.45, 0.8))
    squash = np.eye(3) - chance.between(0.05, 0.3) * np.outer(frame[0], frame[0])
    curls = np.sqrt(np.array([chance.between(0.15, 0.5), chance.between(0, 0.3)]) / surface.size_um)
    return replace(lobe, pose=squash @ lobe.pose, bend=frame * np.array([1, *curls])[:, None])


def _break(lobe: Lobe, chance: Chance) -> Lobe:
    """Split the wall open along a ragged wedge, and let most of the content out."""
    surface = lobe.surface
    mouth, across, _ = surface.along(chance.rotation())
    gape_um = surface.size_um * chance.between(0.15, 0.5) * (mouth - chance.between(-0.2, 0.3))
    surface.open(within(np.abs(across * surface.size_um + 0.5 * surface.waves(chance, 6)), gape_um))
    surface.gap_um += surface.size_um * chance.between(0, 0.5) * np.maximum(mouth, 0)
    return replace(lobe, content=replace(lobe.content, glow=lobe.content.glow * chance.between(0, 0.7)))


def _sac(lobe: Lobe, semi_axes_um: Floats, side: int, chance: Chance) -> Lobe:
    size_um = chance.around(float(semi_axes_um[1]), 0.05)
    surface = Surface.ellipsoid(size_um * np.array([0.62, 0.62, 0.8]), 1.0)
    surface.inner_um += 2.0 * (relief(surface, chance, "net", 4.0) + 1)
    surface.inner_glow *= 0.7
    offset_um = size_um * np.array([0.45 + chance.normal(0.06), 0.9 * side, 0])
    return Lobe(surface, Content(0.02), lobe.pose, lobe.place(offset_um))
