from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from pollenmon.drivers.mock.microscope import MockMicroscope
from pollenmon.monitor.recognition.frames import counting_frame, extent_of
from pollenmon.monitor.station.scanning.faults import ScanFault
from tests.monitor.station.scanning.bench import CLEAN_AIR, NOON, Bench, fault

both = pytest.mark.parametrize("modality", ["widefield", "confocal"])


def places(steps):
    return [step.field.survey.origin_um[1:] for step in steps]


def holds(stack, truth):
    first = np.array(stack.origin_um) - np.array(stack.spacing_um)
    last = first + (np.array(stack.voxels.shape) + 1) * stack.spacing_um
    return np.all(first <= truth.centre_um - truth.extent_um / 2) and np.all(
        truth.centre_um + truth.extent_um / 2 <= last
    )


@both
def test_every_grain_in_a_frame_lies_whole_in_a_stack_that_fits_it(modality):
    air = {"grains_m3": {"betula": 60, "urtica": 40, "poaceae": 40, "fagus": 20}, "debris_m3": 0}
    bench = Bench(modality=modality, air=air, tilt_um_mm=(20, -15), dwell_us=1, clumped_share=0)
    steps, slide, seen = list(bench.steps()), bench.driver.slide, 0
    for step in steps:
        frame = counting_frame(extent_of(step.field.survey), None)
        for index in np.flatnonzero(slide.scatter.kinds != "dust"):
            if frame.contains(*slide.scatter.places_um[index]):
                seen += 1
                assert any(holds(stack, slide.truth(index)) for stack in step.field.stacks)
    heights_um = [len(stack.voxels) * stack.spacing_um[0] for step in steps for stack in step.field.stacks]
    assert seen >= 10
    assert min(heights_um) < 30 < 45 < max(heights_um)
    assert (len(steps), steps[-1].progress.failed_fields) == (9, 0)
    assert not bench.driver.shutter_is_open()


@both
def test_clean_air_gives_every_field_unflagged_and_no_stack(modality):
    steps = list(Bench(modality=modality, air=CLEAN_AIR).steps())
    assert [step.field.stacks for step in steps] == [()] * 9
    assert (steps[-1].progress.flags, steps[-1].progress.failed_fields) == (set(), 0)


def test_a_scan_ends_with_the_field_that_reaches_the_target():
    *earlier, last = Bench(scanning={"target_count": 6}).steps()
    assert earlier[-1].progress.grain_like < 6 <= last.progress.grain_like


def test_a_scan_ends_with_the_field_that_passes_the_time_budget():
    bench = Bench(modality="confocal", scanning={"time_budget_minutes": 1.5})
    *earlier, last = [(bench.clock.now() - NOON).total_seconds() for _ in bench.steps()]
    assert max(earlier) < 90 <= last
    assert len(earlier) < 8


def test_a_successor_goes_on_with_the_next_field():
    whole = list(Bench(air=CLEAN_AIR).steps())
    assert places(Bench(air=CLEAN_AIR).steps(whole[3].progress)) == places(whole[4:])


def seconds_until_field(number, **table):
    bench = Bench(**table)
    list(islice(bench.steps(), number))
    return (bench.clock.now() - NOON).total_seconds()


@both
@pytest.mark.parametrize("kind", ["lamp_dead", "focus_lost"])
def test_no_field_comes_once_the_microscope_has_gone_blind(modality, kind):
    table = {"modality": modality, "air": CLEAN_AIR}
    steps = Bench(**table, faults=[fault(kind, seconds_until_field(3, **table))]).steps()
    assert len(list(islice(steps, 3))) == 3
    with pytest.raises(ScanFault) as refused:
        next(steps)
    assert refused.value.condition.code == kind


@both
def test_a_field_during_which_the_focus_slipped_is_taken_again_in_focus(modality):
    table = {"modality": modality, "air": CLEAN_AIR}
    sound = list(Bench(**table).steps())
    steps = list(Bench(**table, faults=[fault("focus_lost", seconds_until_field(3, **table), strength=4)]).steps())
    shifts_um = [
        step.field.survey.origin_um[0] - plain.field.survey.origin_um[0]
        for step, plain in zip(steps, sound, strict=True)
    ]
    assert shifts_um == pytest.approx([0] * 3 + [4] * 6, abs=0.5)
    assert (steps[-1].progress.flags, steps[-1].progress.failed_fields) == ({"focus_drifting"}, 1)


@both
def test_a_lamp_that_fails_only_for_one_survey_does_not_pass_for_clean_air(modality):
    class Flickering(MockMicroscope):
        surveys = 0

        def snap(self, window=None):
            self.surveys += window == self.info.frame
            if window == self.info.frame and self.surveys == 2:
                self.set_shutter(False)
            return super().snap(window)

    table = {"modality": modality, "dwell_us": 1}
    sound, flickered = (list(Bench(driver, **table).steps()) for driver in (MockMicroscope, Flickering))
    assert [len(step.field.stacks) for step in flickered] == [len(step.field.stacks) for step in sound]
    assert "unsteady" in flickered[-1].progress.flags
    assert flickered[-1].progress.failed_fields == 1


def test_a_focus_that_runs_away_ends_the_scan_instead_of_skipping_the_slow_fields():
    bench = Bench(modality="confocal", dwell_us=200, faults=[fault("focus_drift", strength=150)])
    steps = []
    with pytest.raises(ScanFault, match="focus"):
        steps.extend(bench.steps())
    assert places(steps) == places(islice(Bench(air=CLEAN_AIR).steps(), len(steps)))


@both
def test_a_particle_that_clips_is_taken_with_a_shorter_exposure(modality):
    class Shallow(MockMicroscope):
        """Its detector clips where grains are, but not on a reference spot."""

        def stack(self, z_range, window=None):
            picture = super().stack(z_range, window)
            is_spot = (window.height, window.width) == (32, 32)
            return picture if is_spot else replace(picture, voxels=picture.voxels.clip(max=600), saturation=600)

        def snap(self, window=None):
            picture = super().snap(window)
            return replace(picture, saturation=600) if window != self.info.frame else picture

    steps = list(islice(Bench(Shallow, modality=modality, dwell_us=1).steps(), 3))
    stacks = [stack for step in steps for stack in step.field.stacks]
    assert stacks
    assert all(np.mean(stack.voxels.max(axis=0) == 600) <= 0.02 and stack.voxels.max() > 200 for stack in stacks)
    assert "saturated" not in steps[-1].progress.flags


def test_a_field_too_crowded_to_finish_in_the_interval_stays_as_a_lower_bound():
    bench = Bench(modality="confocal", air={"grains_m3": {"betula": 800}, "debris_m3": 0})
    (step,) = bench.steps(interval_s=40)
    assert "overloaded" in step.progress.flags
    assert 0 < len(step.field.stacks) < step.progress.grain_like
