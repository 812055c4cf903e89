"""The tests that every driver passes, here or in another package.

Subclass a contract in a pytest module, and give it a fixture named `microscope` or `trap` that yields a fresh driver:

    class TestMyMicroscope(MicroscopeContract):
        @pytest.fixture
        def microscope(self):
            with closing(MyMicroscope(...)) as driver:
                yield driver

They move the stage between the reference spots, open the shutter, run the pump and use up a slide.
"""

import pickle
import time
from datetime import UTC, datetime, timedelta

import numpy as np

from pollenmon.drivers.errors import OutOfRangeError
from pollenmon.drivers.microscope import Band, Microscope, Window, ZRange
from pollenmon.drivers.trap import Deposit, Trap
from pollenmon.extras import needs_extra

with needs_extra("test", "the contract suite"):
    import pytest

_WINDOW = Window(top=2, left=6, height=16, width=24)


def _go_to_a_spot(microscope: Microscope) -> None:
    microscope.move_to(*microscope.info.layout.spots_um[0])
    microscope.focus_to(microscope.info.layout.focus_um)


def _brightness(microscope: Microscope, is_open: bool) -> float:
    microscope.set_shutter(is_open)
    return float(microscope.snap().voxels.mean())


class MicroscopeContract:
    tolerance_um = 0.5
    """How closely stage and focus drive reach a position."""
    sees_light = True
    """False only for a demonstration camera that ignores its shutter."""

    def test_it_describes_itself(self, microscope: Microscope) -> None:
        info = microscope.info
        assert min(info.pixel_size_um, info.z_step_um, info.saturation, info.exposure_ms, *info.frame_shape) > 0
        assert 0 < info.reference_level < 1
        assert pickle.loads(pickle.dumps(info)) == info

    def test_it_starts_with_the_shutter_closed(self, microscope: Microscope) -> None:
        assert not microscope.shutter_is_open()

    def test_it_accepts_a_deposit_and_the_pollen_band(self, microscope: Microscope) -> None:
        start = datetime(2026, 4, 15, 10, tzinfo=UTC)
        microscope.load(Deposit(start, start + timedelta(hours=1), air_volume_m3=0.6, slot=1))
        microscope.set_band(Band())
        assert not microscope.shutter_is_open()

    def test_it_goes_where_it_is_sent(self, microscope: Microscope) -> None:
        layout = microscope.info.layout
        for step, spot in enumerate(layout.spots_um):
            microscope.move_to(*spot)
            microscope.focus_to(layout.focus_um + step)
            assert microscope.position_um() == pytest.approx((layout.focus_um + step, *spot), abs=self.tolerance_um)

    def test_it_refuses_to_leave_its_limits(self, microscope: Microscope) -> None:
        _go_to_a_spot(microscope)
        limits, before = microscope.info.limits, microscope.position_um()
        for end, beyond in ((0, -1.0), (1, 1.0), (1, float("nan"))):
            with pytest.raises(OutOfRangeError):
                microscope.move_to(limits.y_um[end] + beyond, before[2] + 5)
            with pytest.raises(OutOfRangeError):
                microscope.move_to(before[1] + 5, limits.x_um[end] + beyond)
            with pytest.raises(OutOfRangeError):
                microscope.focus_to(limits.z_um[end] + beyond)
        with pytest.raises(OutOfRangeError):
            microscope.stack(ZRange(limits.z_um[1] - 1, 1.0, 3), _WINDOW)
        assert microscope.position_um() == pytest.approx(before, abs=self.tolerance_um)

    def test_a_plane_says_where_and_how_it_was_taken(self, microscope: Microscope) -> None:
        _go_to_a_spot(microscope)
        info, plane = microscope.info, microscope.snap()
        assert plane.voxels.shape == (1, *info.frame_shape)
        assert plane.voxel_size_um[1:] == pytest.approx((info.pixel_size_um, info.pixel_size_um))
        assert plane.origin_um == pytest.approx(info.origin_um(microscope.position_um(), info.frame), abs=0.1)
        assert (plane.modality, plane.optics, plane.simulated) == (info.modality, info.optics, info.simulated)
        assert plane.voxels.max() <= info.saturation == plane.saturation

    def test_a_stack_covers_its_window_and_range(self, microscope: Microscope) -> None:
        _go_to_a_spot(microscope)
        info, (z, y, x) = microscope.info, microscope.position_um()
        stack = microscope.stack(ZRange(z - 2, 1.5, 4), _WINDOW)
        assert stack.voxels.shape == (4, _WINDOW.height, _WINDOW.width)
        assert stack.voxel_size_um == pytest.approx((1.5, info.pixel_size_um, info.pixel_size_um))
        assert stack.origin_um == pytest.approx(info.origin_um((z - 2, y, x), _WINDOW), abs=self.tolerance_um)
        assert (stack.modality, stack.saturation, stack.simulated) == (info.modality, info.saturation, info.simulated)

    def test_a_window_does_not_outlast_its_picture(self, microscope: Microscope) -> None:
        assert microscope.snap(_WINDOW).voxels.shape == (1, _WINDOW.height, _WINDOW.width)
        assert microscope.snap().voxels.shape == (1, *microscope.info.frame_shape)

    def test_a_picture_is_not_overwritten_by_the_next(self, microscope: Microscope) -> None:
        assert not np.shares_memory(microscope.snap().voxels, microscope.snap().voxels)

    @pytest.mark.parametrize("is_open", [False, True])
    def test_taking_pictures_leaves_the_shutter_alone(self, microscope: Microscope, is_open: bool) -> None:
        _go_to_a_spot(microscope)
        microscope.set_shutter(is_open)
        microscope.snap(_WINDOW)
        microscope.stack(ZRange(microscope.info.layout.focus_um, 1.0, 2), _WINDOW)
        assert microscope.shutter_is_open() == is_open

    def test_light_comes_through_the_open_shutter_in_proportion_to_the_exposure(self, microscope: Microscope) -> None:
        _go_to_a_spot(microscope)
        microscope.set_band(Band())
        light = []
        for share in (0.25, 0.5):
            microscope.set_exposure(microscope.info.exposure_ms * share)
            light.append(_brightness(microscope, is_open=True) - _brightness(microscope, is_open=False))
        if self.sees_light:
            assert light[0] > 0
            assert light[1] == pytest.approx(2 * light[0], rel=0.2)

    def test_it_can_be_closed_twice_with_the_shutter_open(self, microscope: Microscope) -> None:
        microscope.set_shutter(True)
        microscope.close()
        microscope.close()


class TrapContract:
    spin_up_s = 0.0
    """How long the flow takes to follow the pump."""

    def _flow_with_pump(self, trap: Trap, on: bool) -> float:
        trap.set_pump(on)
        time.sleep(self.spin_up_s)
        return trap.flow_l_min()

    def test_it_says_whether_it_is_simulated(self, trap: Trap) -> None:
        assert isinstance(trap.simulated, bool)

    def test_air_flows_only_while_the_pump_runs(self, trap: Trap) -> None:
        running = self._flow_with_pump(trap, on=True)
        assert 0.1 < running < 10_000
        assert 0 <= self._flow_with_pump(trap, on=False) < 0.05 * running

    def test_a_change_takes_one_slide(self, trap: Trap) -> None:
        before = trap.slides_left()
        slot = trap.change_sample()
        assert slot is None or isinstance(slot, int)
        assert trap.slides_left() == (None if before is None else before - 1)

    def test_the_pump_keeps_running_across_a_change(self, trap: Trap) -> None:
        running = self._flow_with_pump(trap, on=True)
        trap.change_sample()
        time.sleep(self.spin_up_s)
        assert trap.flow_l_min() == pytest.approx(running, rel=0.2)

    def test_it_can_be_closed_twice_with_the_pump_running(self, trap: Trap) -> None:
        trap.set_pump(True)
        trap.close()
        trap.close()
