import numpy as np
import psf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, stats

from pollenmon.drivers.mock.specimen import optics
from pollenmon.drivers.mock.specimen.body import Body, Content, Lobe
from pollenmon.drivers.mock.specimen.chance import Chance, Variety, generator
from pollenmon.drivers.mock.specimen.debris import DEBRIS, DEBRIS_KINDS, DUST
from pollenmon.drivers.mock.specimen.detector import OFFSET, SATURATION, Detector, detect
from pollenmon.drivers.mock.specimen.grains import grow_grain
from pollenmon.drivers.mock.specimen.morphology import MORPHOLOGY, PAPER_TAXA, TAXA
from pollenmon.drivers.mock.specimen.ornament import cells, spread_evenly
from pollenmon.drivers.mock.specimen.particle import KINDS
from pollenmon.drivers.mock.specimen.raster import rasterise
from pollenmon.drivers.mock.specimen.render import Imaging, Slide, render_field, render_particle
from pollenmon.drivers.mock.specimen.surface import Surface
from pollenmon.errors import InputError
from pollenmon.taxa import known_id

COARSE = Imaging(voxel_size_um=(1.0, 1.0, 1.0))
INTACT = Variety(damaged_share=0)


def light(stack):
    return stack.voxels.astype(float) - OFFSET


def grains(taxon, count, variation=1.0, damaged=0.0):
    return [grow_grain(MORPHOLOGY[taxon], Chance(generator(seed), variation), damaged) for seed in range(count)]


def diameters_um(bodies):
    return np.array([np.diff(body.bounds_um, axis=0).mean() for body in bodies])


def test_the_taxa_are_the_papers_and_three_more_under_their_usual_ids():
    assert (len(PAPER_TAXA), len(TAXA)) == (26, 29)
    assert [known_id(taxon) for taxon in TAXA] == list(TAXA)
    assert sum(kind.share for kind in DEBRIS_KINDS.values()) == pytest.approx(1)


@pytest.mark.parametrize("kind", [*TAXA, *DEBRIS])
def test_a_particle_shines_where_its_truth_says(kind):
    stack, truth = render_particle(kind, 3, COARSE)
    bright = np.argwhere(light(stack) > max(0.12 * light(stack).max(), 70))
    assert (bright.min(0) + bright.max(0)) / 2 == pytest.approx(truth.centre_um, abs=2)
    assert np.ptp(bright, axis=0) == pytest.approx(truth.extent_um, abs=3.5, rel=0.1)
    assert stack.simulated
    assert truth.kind == kind


def test_dust_gives_no_light():
    assert light(render_particle(DUST, 1, COARSE).stack).mean() == pytest.approx(
        light(render_field([], 1, (8, 32, 32), COARSE).stack).mean(), abs=1
    )


@settings(max_examples=60)
@given(st.sampled_from(KINDS), st.integers(), st.floats(0, 3))
def test_any_kind_seed_and_variation_renders(kind, seed, variation):
    stack, truth = render_particle(kind, seed, Imaging(voxel_size_um=(2, 2, 2)), Variety(variation, 0.5))
    assert 0 < truth.extent_um.min() <= truth.extent_um.max() < 250
    assert stack.voxels.min() > OFFSET - 30
    assert (np.abs(truth.pores_um - truth.centre_um) <= truth.extent_um / 2 + 0.5).all()


def test_a_seed_fixes_the_particle_under_any_optics():
    first, again, other = (render_particle("alnus", seed, COARSE) for seed in (1, 1, 2))
    widefield = render_particle("alnus", 1, Imaging("widefield", (2.0, 0.8, 0.8))).truth
    assert np.array_equal(first.stack.voxels, again.stack.voxels)
    assert not np.allclose(first.truth.extent_um, other.truth.extent_um)
    assert widefield.pores_um - widefield.centre_um == pytest.approx(first.truth.pores_um - first.truth.centre_um)


@pytest.mark.parametrize(("taxon", "low", "high"), [("urtica", 11, 16), ("betula", 21, 27), ("fagus", 41, 52)])
def test_sizes_are_those_of_the_literature(taxon, low, high):
    assert low < np.median(diameters_um(grains(taxon, 12))) < high


def test_twice_the_variation_is_twice_the_spread():
    assert diameters_um(grains("urtica", 30, 2)).std() == pytest.approx(
        2 * diameters_um(grains("urtica", 30)).std(), 0.2
    )


@pytest.mark.parametrize(("taxon", "usual"), [("betula", 3), ("alnus", 5), ("poaceae", 1), ("fraxinus", 0)])
def test_most_grains_have_their_taxons_number_of_pores(taxon, usual):
    assert stats.mode([len(body.pores_um) for body in grains(taxon, 15)]).mode == usual


def test_some_grains_are_folded_and_some_broken():
    assert {body.condition for body in grains("urtica", 20, damaged=0.5)} == {"intact", "folded", "broken"}


@pytest.mark.parametrize("taxon", ["betula", "alnus", "artemisia"])
@pytest.mark.parametrize("damaged", [0, 1])
def test_a_pore_is_a_dark_hole_in_a_bright_wall(taxon, damaged):
    stack, truth = render_particle(taxon, 1, variety=Variety(damaged_share=damaged))
    places = (truth.pores_um / 0.4).T
    in_the_hole = ndimage.map_coordinates(ndimage.gaussian_filter(light(stack), 0.7), places, order=1)
    beside_it = ndimage.map_coordinates(ndimage.maximum_filter(light(stack), 13), places, order=1)
    assert np.median(in_the_hole / beside_it) < 0.3


def test_a_grain_is_a_bright_shell_that_fades_with_depth():
    stack, truth = render_particle("poaceae", 2, variety=INTACT)
    z, y, x = np.round(truth.centre_um / 0.4).astype(int)
    column = light(stack)[:, y - 3 : y + 4, x - 3 : x + 4].mean((1, 2))
    assert column[:z].max() > 1.2 * column[z:].max() > 2 * column[z - 10 : z + 10].mean()


@pytest.mark.parametrize("step_um", [0.3, 1.0])
def test_a_shells_fluorescence_is_its_volume_however_it_is_sampled_or_bent(step_um):
    surface = Surface.ellipsoid([10, 10, 10], wall_um=0.5)
    body = Body([Lobe(surface, Content(), np.eye(3), bend=np.diag([1, 0.15, 0.1]))], 1.0)
    total = rasterise(body, step_um, 2, generator(0)).sum() * step_um**3
    assert total == pytest.approx(4 / 3 * np.pi * (10**3 - 9.5**3), rel=0.02)


def test_cells_find_the_nearest_of_all_sites():
    surface = Surface.ellipsoid([8, 8, 8])
    sites = spread_evenly(Chance(generator(1), 1), int(4 * np.pi * (surface.size_um / 1.5) ** 2), 0.22)
    by_brute_force = 8 * np.linalg.norm(surface.directions[:, None] - sites, axis=2).min(1)
    assert cells(surface, Chance(generator(1), 1), 1.5, 0.22)[0] == pytest.approx(by_brute_force, abs=0.02)


def test_the_widefield_psf_agrees_with_another_programs():
    theirs = psf.PSF(
        psf.ISOTROPIC | psf.EMISSION,
        shape=(32, 64),
        dims=(3.1, 6.3),
        em_wavelen=540,
        num_aperture=1.0,
        refr_index=1.515,
    ).data
    ours = optics._debye_intensity(optics.OBJECTIVE, np.arange(32) * 0.1, np.arange(128) * 0.05)[:, ::2]
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.98


def test_widefield_keeps_a_grains_light_out_of_focus_and_confocal_does_not():
    totals = {}
    for modality in ("confocal", "widefield"):
        imaging = Imaging(modality, (1.0, 0.8, 0.8))
        scene = imaging.scene((25, 160, 160))
        scene.sharp[:] = 0
        scene.add(imaging.particle("urtica", 1, INTACT).glow, np.array([0, 64, 64]))
        totals[modality] = scene.light().sum((1, 2))
    assert totals["widefield"][:18] == pytest.approx(totals["widefield"][0], rel=0.12)
    assert totals["confocal"][12:].max() == 0 < totals["confocal"][0]


@pytest.mark.parametrize("photons", [3.0, 200.0])
def test_noise_has_the_moments_of_poisson_and_read_noise(photons):
    gray = detect(np.ones(200_000, np.float32), Detector(photons, 6, 4, 0), 1, generator(1)).astype(float)
    variance = 36 * photons + 16
    assert (gray.mean() - OFFSET, gray.var()) == pytest.approx((6 * photons, variance), rel=0.03)
    assert stats.skew(gray) == pytest.approx(216 * photons / variance**1.5, abs=0.08)
    assert abs(np.corrcoef(gray[1:], gray[:-1])[0, 1]) < 0.01


def test_too_much_light_saturates():
    assert render_particle("betula", 1, Imaging("confocal", (1, 1, 1), 20)).stack.voxels.max() == SATURATION


@pytest.mark.parametrize(("clumped", "low", "high"), [(0, 4, 200), (1, -2, 2)])
def test_particles_in_a_field_keep_apart_or_touch(clumped, low, high):
    stack, (first, second) = render_field(["betula"] * 2, 4, (None, 150, 150), COARSE, INTACT, Slide(clumped))
    assert (
        low < np.linalg.norm(first.centre_um - second.centre_um) - (first.diameter_um + second.diameter_um) / 2 < high
    )
    assert light(stack).max(0)[tuple(second.centre_um[1:].astype(int))] > 200


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(InputError, match="no 'baobab'"):
        render_particle("baobab", 1)
    with pytest.raises(InputError, match="square pixels"):
        Imaging(voxel_size_um=(1, 0.4, 0.5))
