import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.errors import InputError
from pollenmon.monitor.analysis.tally import CountedField, Sighting, TallyFacts, TallyRules, tally
from pollenmon.monitor.recognition.frames import Rectangle, counting_frame, union_area_um2

FACTS = TallyFacts(air_volume_m3=0.6, deposit_area_mm2=16)
TAXA = ["betula", "alnus"]


def seen(y, x, label="betula", pollen_like=True):
    return Sighting((10, y, x), 24, label, pollen_like)


def field(particles=(), left=0, positioned=True, coverage=0.01):
    return CountedField(Rectangle(0, left, 1000, left + 1000), positioned, coverage, list(particles))


@given(st.lists(st.tuples(*[st.integers(0, 12)] * 4), max_size=8))
def test_union_area_equals_the_painted_cells(boxes):
    painted = np.zeros((24, 24), bool)
    for top, left, height, width in boxes:
        painted[top : top + height, left : left + width] = True
    assert union_area_um2([Rectangle(t, l, t + h, l + w) for t, l, h, w in boxes]) == painted.sum()


def test_the_frame_is_inset_by_half_the_largest_diameter_and_must_exist():
    assert counting_frame(Rectangle(0, 0, 100, 200), 60) == Rectangle(30, 30, 70, 170)
    with pytest.raises(InputError, match="no counting frame"):
        counting_frame(Rectangle(0, 0, 50, 200), 60)


def test_counts_and_volume_follow_the_rules():
    particles = [seen(10, 10), seen(90, 10), seen(200, 10, "unknown"), seen(300, 10, "spore", False)]
    counted = tally([field(particles), field(left=1000)], TAXA, TallyFacts(0.6, 16, collection_efficiency=0.5))
    assert (counted.counts, counted.others) == ({"betula": 2, "alnus": 0}, {"unknown": 1, "spore": 1})
    assert counted.analysed_volume_m3 == pytest.approx(0.6 * 2 / 16 * 0.5)
    assert counted.valid and not counted.flags


@pytest.mark.parametrize(("positioned", "grains", "area_mm2"), [(True, 1, 1.5), (False, 2, 2.0)])
def test_fields_overlap_only_where_stage_positions_say_so(positioned, grains, area_mm2):
    counted = tally([field([seen(50, 700)], 0, positioned), field([seen(51, 702)], 500, positioned)], TAXA, FACTS)
    assert (counted.counts["betula"], counted.analysed_area_mm2) == (grains, area_mm2)


@pytest.mark.parametrize("first_view", [[seen(50, 999)], []])
@pytest.mark.parametrize("second_x", [998, 1002])
def test_a_grain_on_a_frames_edge_counts_once_however_the_views_disagree(first_view, second_x):
    assert tally([field(first_view), field([seen(50, second_x)], 500)], TAXA, FACTS).counts["betula"] == 1


def test_randomly_overlapping_frames_count_what_lies_in_their_union():
    rng = np.random.default_rng(0)
    grains = np.mgrid[:2000:50, :2000:50].reshape(2, -1).T + rng.uniform(0, 20, (1600, 2))
    frames = [Rectangle(y, x, y + 350, x + 350) for y, x in rng.uniform(0, 1600, (40, 2))]
    fields = [CountedField(frame, True, 0, [seen(*at) for at in grains if frame.contains(*at)]) for frame in frames]
    inside = sum(any(frame.contains(*at) for frame in frames) for at in grains)
    assert tally(fields, TAXA, FACTS).counts["betula"] == inside


def test_clean_air_is_a_valid_zero_but_no_field_is_not():
    assert tally([field()], TAXA, FACTS).valid
    assert not tally([], TAXA, FACTS).valid


def test_too_little_volume_is_null_unless_the_target_was_reached():
    rules = TallyRules(min_analysed_volume_m3=0.1)
    assert tally([field()], TAXA, FACTS, rules).flags == {"low_volume"}
    assert tally([field()], TAXA, TallyFacts(0.6, 16, target_reached=True), rules).valid


@pytest.mark.parametrize(
    ("grains", "odd", "pollen_like", "valid"),
    [(5, 20, True, False), (25, 20, True, True), (0, 3, True, True), (0, 200, False, True)],
)
def test_only_many_unknown_grains_void_a_sample(grains, odd, pollen_like, valid):
    particles = [seen(1, 1)] * grains + [seen(1, 1, "unknown", pollen_like)] * odd
    assert tally([field(particles)], TAXA, FACTS).valid == valid


def test_a_crowded_deposit_is_a_valid_lower_bound_unless_that_is_zero():
    counted = tally([field([seen(1, 1)], coverage=0.4)], TAXA, FACTS)
    assert counted.valid and counted.lower_bound
    assert not tally([field(coverage=0.9)], TAXA, FACTS).valid


def test_no_more_air_is_analysed_than_was_sampled():
    assert tally([field()], TAXA, TallyFacts(0.6, 0.9)).analysed_volume_m3 == pytest.approx(0.6)


def test_fields_that_cover_far_more_than_the_deposit_give_no_value():
    assert [tally([field()], TAXA, TallyFacts(0.6, area_mm2)).valid for area_mm2 in (0.9, 0.6)] == [True, False]
