"""Pores, furrows and the thickenings around them."""

import numpy as np

from pollenmon.drivers.mock.specimen.chance import Chance, Floats, unit
from pollenmon.drivers.mock.specimen.morphology import Morphology
from pollenmon.drivers.mock.specimen.ornament import spread_evenly
from pollenmon.drivers.mock.specimen.surface import Surface, bump, within


def _count(form: Morphology, chance: Chance) -> int:
    low, typical, high = form.apertures_min, form.apertures, form.apertures_max
    if form.layout in ("scattered", "hemisphere"):
        return round(chance.rng.triangular(low, typical, high))
    odd_share = 0.45 if low < typical else 0.04
    return int(chance.rng.integers(low, high + 1)) if chance.happens(odd_share * chance.variation) else typical


def place(form: Morphology, chance: Chance) -> Floats:
    """The direction of each aperture."""
    count = _count(form, chance)
    match form.layout:
        case "none":
            return np.empty((0, 3))
        case "scattered":
            return spread_evenly(chance, count, 0.08)
        case "hemisphere":
            sites = spread_evenly(chance, round(count * 1.6), 0.1)
            return sites[np.argsort(sites[:, 0])[:count]]
        case "equator":
            turn = 2 * np.pi * np.arange(count) / count
            sites = np.stack([np.zeros(count), np.cos(turn), np.sin(turn)], -1)
        case "pole":
            sites = np.array([[1.0, 0, 0]])
        case "shoulder":
            sites = np.array([[0.8, 0.6, 0]])
    return unit(sites + 0.04 * chance.variation * chance.rng.standard_normal(sites.shape))


def carve(surface: Surface, form: Morphology, sites: Floats, chance: Chance) -> None:
    if not len(sites):
        return
    distance_um = surface.size_um * np.sqrt(np.abs(2 - 2 * surface.along(sites).max(0)))
    if form.layout == "equator":
        _shape_equator(surface, form, sites, chance)
    if form.pore_um:
        _carve_pores(surface, form, distance_um, chance)
    depth_um = chance.around(form.oncus_um, 0.2)
    surface.gap_um += depth_um * np.sqrt(np.maximum(1 - (distance_um / (form.pore_um / 2 + depth_um + 1)) ** 2, 0))


def _shape_equator(surface: Surface, form: Morphology, sites: Floats, chance: Chance) -> None:
    height = surface.directions[:, 0]
    ring = np.sqrt(np.maximum(1 - height**2, 1e-6))
    turn = np.arccos(np.clip(surface.along(unit(sites * [0, 1, 1])).max(0) / ring, -1, 1))
    between = np.minimum(turn * (len(sites) / np.pi), 1)
    surface.radius_um *= 1 + chance.around(form.corners, 0.3) * ring**2 * (2 * (1 - between) ** 1.6 - 0.77)
    if form.has("tapering"):
        surface.outer_um *= 1 - ring * (0.85 - 1.05 * np.sin(between * (np.pi / 2)))
    if form.has("arci") or form.has("weak_arci"):
        band = bump((np.abs(height) - 0.5 * np.sin(between * (np.pi / 2))) * surface.size_um, 0.9)
        surface.inner_um += band * chance.around(0.8 if form.has("arci") else 0.35, 0.3)
    if form.furrow_length:
        _carve_furrows(surface, form, turn * ring * surface.size_um, np.arcsin(height) / (np.pi / 2), chance)


def _carve_furrows(surface: Surface, form: Morphology, across_um: Floats, along: Floats, chance: Chance) -> None:
    taper = np.maximum(1 - (along / min(chance.around(form.furrow_length, 0.1), 0.95)) ** 2, 0)
    width_um = chance.around(form.furrow_um, 0.25)
    furrow = within(across_um, (width_um / 2 + 0.2) * taper**0.7 - 0.2)
    if form.has("margo"):
        surface.outer_um += (0.6 * form.wall_um - surface.outer_um) * bump(across_um, width_um) * taper
    membrane = np.clip(surface.waves(chance, 1.5), 0, 1) if form.has("studded") else 0
    surface.outer_um *= 1 - furrow * (1 - membrane)
    surface.inner_glow *= 1 - 0.7 * furrow
    # A dry grain draws its furrows in and a swollen one pushes them out.
    surface.radius_um -= (0.4 + chance.normal(0.45)) * bump(across_um, width_um / 2 + 1) * taper
    surface.gap_um += 0.6 * furrow


def _carve_pores(surface: Surface, form: Morphology, distance_um: Floats, chance: Chance) -> None:
    radius_um = chance.around(form.pore_um / 2, 0.12)
    rim = bump(distance_um - radius_um - 0.6, 1.1 + 0.3 * form.annulus)
    thickening_um = chance.around(form.annulus, 0.2) * rim
    surface.inner_um += 0.6 * thickening_um
    surface.outer_um += 0.4 * thickening_um
    surface.radius_um += chance.around(form.aspis_um, 0.2) * bump(distance_um, radius_um + 1.2 + abs(form.aspis_um))
    chamber_um = chance.around(form.vestibule_um, 0.2) * bump(distance_um, radius_um + 1.3)
    surface.radius_um -= 0.7 * chamber_um
    surface.lift_um += chamber_um
    hole = within(distance_um, radius_um)
    if form.has("operculum") and chance.happens(0.8):
        hole -= 0.7 * within(distance_um, 0.45 * radius_um)
    surface.open(0.95 * hole)
