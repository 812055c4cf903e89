import pickle
from dataclasses import replace

import numpy as np
import pytest

from pollenmon.errors import InputError
from pollenmon.monitor.analysis.analyse import analyse_field, rejudge
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.analysis.labels import taxa_of, weights_by_class
from pollenmon.monitor.recognition.frames import Rectangle, extent_of
from pollenmon.monitor.recognition.plan import plan_field
from pollenmon.monitor.recognition.survey import flattened
from pollenmon.monitor.training.harvest import Harvest
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Example
from pollenmon.monitor.training.train import train
from tests.monitor.analysis.shells import birch, droplet, grass, shell_model, slide_view
from tests.monitor.recognition.phantoms import Shell, field_of

SHELLS = [birch(1035, 2035), grass(1080, 2060), birch(1080, 2086), birch(1012, 2090), droplet(1040, 2080, 6)]


@pytest.fixture(scope="module")
def stack():
    return slide_view(SHELLS, 1000, 2000)


def labels(result):
    return sorted(particle.label for particle in result.particles)


def window(stack, bounds):
    extent = extent_of(stack)
    top, bottom = (round((at - extent.top_um) / 0.6) for at in (bounds.top_um, bounds.bottom_um))
    left, right = (round((at - extent.left_um) / 0.6) for at in (bounds.left_um, bounds.right_um))
    origin_um = tuple(np.add(stack.origin_um, (0, top * 0.6, left * 0.6)))
    return replace(stack, voxels=stack.voxels[:, top:bottom, left:right], origin_um=origin_um)


def test_particles_in_the_frame_are_named_by_their_taxons_id(stack):
    result = pickle.loads(pickle.dumps(analyse_field(Field(stacks=(stack,)), shell_model())))
    assert labels(result) == ["betula", "betula", "poaceae", "unknown"]
    assert [particle.pollen_like for particle in result.particles].count(True) == 3
    assert result.frame.height_um == pytest.approx(120 - shell_model().largest_diameter_um)
    assert result.coverage == pytest.approx(sum(np.pi / 4 * shell.diameter**2 for shell in SHELLS) / 120**2, rel=0.15)


def test_without_a_model_particles_are_kept_unclassified_with_features(stack):
    particles = analyse_field(Field(stacks=(stack,)), None).particles
    assert {particle.label for particle in particles} == {"unclassified"}
    assert all(np.isfinite(particle.embedding).all() and particle.crop.is_volume for particle in particles)
    assert taxa_of(None) == ()


def test_droplets_of_a_grains_size_are_no_sign_of_drift_but_strange_shells_are():
    stack = slide_view([droplet(40, 40), Shell(80, 80, 26, wall=0.6, inside=0, stretch=1.3)])
    particles = analyse_field(Field(stacks=(stack,)), shell_model()).particles
    assert [(one.label, one.pollen_like) for one in particles] == [("unknown", False), ("unknown", True)]


@pytest.mark.parametrize("pre_recognition", [False, True])
def test_a_survey_and_its_planned_stacks_give_what_the_whole_stack_gives(stack, pre_recognition, monkeypatch):
    # From so few examples, a model is never sure enough to settle a grain.
    monkeypatch.setattr("pollenmon.monitor.recognition.model._COUNTED_DOUBT", 1)
    plan = plan_field(stack, shell_model(), pre_recognition)
    field = Field(flattened(stack), tuple(window(stack, region.bounds) for region in plan.regions))
    result = analyse_field(field, shell_model())
    assert labels(result) == ["betula", "betula", "poaceae", "unknown"]
    assert plan.grain_like == 3 and plan.frame == result.frame
    assert sum(particle.crop.is_volume for particle in result.particles) == (2 if pre_recognition else 3)


def test_a_grain_in_several_stacks_is_one_particle(stack):
    bounds = [Rectangle(1055, 2035, 1105, 2105), Rectangle(1060, 2060, 1100, 2110), Rectangle(1000, 2000, 1075, 2075)]
    field = Field(flattened(stack), tuple(window(stack, one) for one in bounds))
    assert labels(analyse_field(field, shell_model())) == ["betula", "betula", "poaceae", "unknown"]


def test_an_empty_field_needs_no_stack_and_gives_nothing():
    empty = slide_view([])
    assert plan_field(empty, shell_model()).regions == ()
    assert analyse_field(Field(flattened(empty)), shell_model()).particles == ()


@pytest.mark.parametrize(
    ("simulated", "change", "cause"),
    [
        (True, {}, "simulated"),
        (False, {"modality": "widefield"}, "widefield"),
        (False, {"voxel_size_um": (1, 3, 3)}, "scale"),
    ],
)
def test_even_an_empty_field_is_refused_if_the_model_cannot_judge_it(simulated, change, cause):
    with pytest.raises(InputError, match=cause):
        analyse_field(Field(stacks=(replace(slide_view([]), **change),)), replace(shell_model(), simulated=simulated))


def test_the_calendar_reaches_classes_under_any_name_and_lets_clear_grains_through(stack):
    assert weights_by_class(shell_model(), {"betula": 0.1}) == {"Birke": 0.1, "Gramineae": 1.0}
    assert labels(analyse_field(Field(stacks=(stack,)), shell_model(), {"betula": 0.1})).count("betula") == 2


def test_a_kept_crop_is_judged_again_as_it_was_in_its_field(stack):
    for particle in analyse_field(Field(stacks=(stack,)), shell_model()).particles:
        again = rejudge(particle.crop, shell_model())
        assert (again.label, again.pollen_like) == (particle.label, particle.pollen_like)


def test_a_grain_with_lobes_is_one_where_the_model_knows_it_whole():
    def pine(y, x, scale):
        return [Shell(y, x + side * 18 * scale, (24 - 6 * abs(side)) * scale, height=16) for side in (-1, 0, 1)]

    scales = np.linspace(0.9, 1.1, 7)
    examples = [Example("pinus", field_of(pine(17, 34, scale), (33, 34, 68))) for scale in scales]
    examples += [Example("betula", field_of([birch(16, 16, scale)], (32, 32, 32))) for scale in scales]
    field = Field(stacks=(field_of([*pine(40, 60, 1.02), birch(80, 48), birch(80, 70)]),))
    assert len(analyse_field(field, None).particles) == 5
    assert labels(analyse_field(field, train(examples, TrainOptions()))) == ["betula", "betula", "pinus"]
    harvest = Harvest(wanted=1, lobes=True)
    assert not harvest.add(field) and harvest.grains[0].found.length_um > 45
