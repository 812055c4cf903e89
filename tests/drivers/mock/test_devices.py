import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from pollenmon.clock import ManualClock
from pollenmon.drivers.contract import MicroscopeContract, TrapContract
from pollenmon.drivers.errors import CameraError, LinkError, NoSlidesError, OutOfRangeError, StageError, TrapError
from pollenmon.drivers.microscope import Band, Window, ZRange
from pollenmon.drivers.mock.specimen.detector import OFFSET
from pollenmon.drivers.registry import open_microscope, open_trap
from pollenmon.drivers.trap import Deposit

START, HOUR = datetime(2026, 4, 15, 10, tzinfo=UTC), timedelta(hours=1)
SMALL = {"frame_pixels": 96, "pixel_size_um": 0.8}
MIDDLE = Window(32, 32, 32, 32)
MODALITIES = ["confocal", "widefield"]


@pytest.fixture
def clock():
    return ManualClock(START)


class TestMicroscope(MicroscopeContract):
    @pytest.fixture(params=MODALITIES)
    def microscope(self, request, clock):
        return open_microscope("mock", SMALL | {"modality": request.param}, clock)


class TestTrap(TrapContract):
    @pytest.fixture
    def trap(self, clock):
        return open_trap("mock", {"slides": 3}, clock)


def fault(kind, **more):
    return {"faults": [{"kind": kind, "start": START + HOUR, "end": START + 4 * HOUR, **more}]}


def on_a_spot(clock, **table):
    microscope = open_microscope("mock", SMALL | table, clock)
    spot = microscope.info.layout.spots_um[0]
    microscope.move_to(*spot)
    microscope.focus_to(microscope.slide.substrate_um(spot))
    microscope.set_shutter(True)
    return microscope


def on_a_grain(clock, **table):
    air = {"grains_m3": {"betula": 50}, "debris_m3": 0}
    microscope = open_microscope("mock", SMALL | {"air": air, "clumped_share": 0} | table, clock)
    microscope.load(Deposit(START - HOUR, START, 0.6))
    truth = microscope.slide.truth(0)
    microscope.move_to(truth.centre_um[1] + 7, truth.centre_um[2] - 11)
    microscope.focus_to(truth.centre_um[0])
    microscope.set_shutter(True)
    return microscope, truth


def level(microscope):
    return microscope.snap(MIDDLE).voxels.mean() - OFFSET


def sharpest_um(microscope):
    planes = microscope.stack(ZRange(-30, 1, 61), MIDDLE).voxels
    return planes.std((1, 2)).argmax() - 30


@pytest.mark.parametrize("modality", MODALITIES)
def test_a_spot_has_the_stated_level_and_is_sharpest_on_the_tilted_substrate(clock, modality):
    microscope = on_a_spot(clock, modality=modality, tilt_um_mm=(2, 3))
    assert level(microscope) == pytest.approx(microscope.info.reference_level * microscope.info.saturation, rel=0.02)
    assert sharpest_um(microscope) == pytest.approx(-2.1 * 2 - 2.1 * 3, abs=1)


def test_a_closed_shutter_is_dark_and_another_band_nearly_so(clock):
    microscope = on_a_spot(clock)
    full = level(microscope)
    for band in (Band((340, 380), 420), Band((530, 560), 590), Band(emission_above_nm=650)):
        microscope.set_band(band)
        assert level(microscope) < 0.02 * full
    microscope.set_band(Band())
    microscope.move_to(0, 0)
    assert 5 < level(microscope) < 0.03 * full
    microscope.set_shutter(False)
    assert level(microscope) == pytest.approx(0, abs=0.5)


def test_a_grain_lies_where_its_truth_says_in_survey_and_stack(clock):
    microscope, truth = on_a_grain(clock)
    survey, stack = microscope.snap(), microscope.stack(ZRange(truth.centre_um[0] - 18, 0.8, 50), Window(5, 20, 80, 70))
    for picture, axes in ((survey, slice(1, 3)), (stack, slice(0, 3))):
        bright = np.argwhere(picture.voxels - 100.0 > 0.2 * (picture.voxels.max() - 100))
        found_um = picture.origin_um + (bright.min(0) + bright.max(0)) / 2 * 0.8
        assert found_um[axes] == pytest.approx(truth.centre_um[axes], abs=1.2)


@pytest.mark.parametrize(("modality", "seconds"), [("confocal", 40), ("widefield", 1.7)])
def test_a_grains_stack_takes_the_time_of_real_hardware(clock, modality, seconds):
    microscope = open_microscope("mock", {"modality": modality}, clock)
    microscope.stack(ZRange(0, 0.4, 85), Window(0, 0, 85, 85))
    assert (clock.now() - START).total_seconds() == pytest.approx(seconds, rel=0.1)


def test_a_lamp_left_on_bleaches_grains_and_a_closed_shutter_does_not(clock):
    microscope, _ = on_a_grain(clock, modality="widefield")
    fresh = level(microscope)
    microscope.set_shutter(False)
    clock.sleep(600)
    microscope.set_shutter(True)
    assert level(microscope) == pytest.approx(fresh, rel=0.01)
    clock.sleep(600)
    assert level(microscope) < 0.3 * fresh


def test_confocal_stacks_bleach_a_grain(clock):
    microscope, truth = on_a_grain(clock)
    fresh = level(microscope)
    for _ in range(10):
        microscope.stack(ZRange(truth.centre_um[0], 0.1, 85), Window(38, 58, 8, 8))
    assert 0.5 < level(microscope) / fresh < 0.8


def test_a_bank_reuses_its_particles(clock):
    for bank, different in ((2, 2), (None, 12)):
        slide = on_a_grain(clock, bank=bank)[0].slide
        assert len({slide.truth(index).diameter_um for index in range(12)}) == different


def test_a_window_outside_the_frame_is_refused(clock):
    with pytest.raises(OutOfRangeError, match="frame"):
        on_a_spot(clock).snap(Window(90, 0, 10, 10))


@pytest.mark.parametrize(
    ("kind", "error", "call"),
    [
        ("stage_jam", StageError, lambda microscope: microscope.move_to(0, 0)),
        ("camera_lost", CameraError, lambda microscope: microscope.snap()),
        ("link_dropped", LinkError, lambda microscope: microscope.position_um()),
    ],
)
def test_a_microscope_fault_comes_and_clears_on_time(clock, kind, error, call):
    microscope = on_a_spot(clock, **fault(kind))
    call(microscope)
    clock.sleep(3600)
    with pytest.raises(error):
        call(microscope)
    clock.sleep(3 * 3600)
    call(microscope)


def test_a_stuck_stage_says_nothing_but_reads_back_the_truth(clock):
    microscope = on_a_spot(clock, **fault("stage_stuck"))
    clock.sleep(3600)
    microscope.move_to(0, 0)
    assert microscope.position_um()[1:] == (-2100, -2100)


@pytest.mark.parametrize(("table", "share"), [(fault("lamp_dead"), 0), (fault("lamp_dimming", strength=0.5), 0.25)])
def test_a_failing_lamp_dims_the_spot(clock, table, share):
    microscope = on_a_spot(clock, **table)
    sound = level(microscope)
    clock.sleep(3 * 3600)
    assert level(microscope) / sound == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize("table", [fault("focus_lost", strength=12), fault("focus_drift", strength=6)])
def test_a_focus_fault_moves_the_sharp_plane(clock, table):
    microscope = on_a_spot(clock, tilt_um_mm=(0, 0), **table)
    clock.sleep(3 * 3600)
    assert sharpest_um(microscope) == 12


SNAP = """
from pollenmon.clock import SystemClock
from pollenmon.drivers.registry import open_microscope
import sys
faults = [{"kind": sys.argv[1], "start": "2000-01-01T00:00Z"}]
microscope = open_microscope("mock", {"frame_pixels": 64, "faults": faults}, SystemClock())
print("open", flush=True)
microscope.snap()
"""


def test_a_crash_is_a_segmentation_fault(tmp_path):
    done = subprocess.run([sys.executable, "-c", SNAP, "crash"], cwd=tmp_path, capture_output=True)
    assert (done.stdout, done.returncode) == (b"open\n", -signal.SIGSEGV)


def test_a_hang_does_not_return():
    with subprocess.Popen([sys.executable, "-c", SNAP, "hang"], stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"open\n"
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(3)
        finally:
            child.kill()


@pytest.mark.parametrize(("table", "flow"), [(fault("pump_stop"), 0), (fault("flow_off_target", strength=0.7), 7)])
def test_a_flow_fault_comes_and_clears_on_time(clock, table, flow):
    trap, flows = open_trap("mock", table, clock), []
    trap.set_pump(True)
    for _ in range(3):
        flows.append(trap.flow_l_min())
        clock.sleep(2 * 3600)
    assert flows == pytest.approx([10, flow, 10], rel=0.011)


@pytest.mark.parametrize(
    ("table", "error"),
    [
        ({"slides": 1}, NoSlidesError),
        (fault("no_slides"), NoSlidesError),
        (fault("changer_jam"), TrapError),
        (fault("link_dropped"), LinkError),
    ],
)
def test_a_sample_change_can_fail(clock, table, error):
    trap = open_trap("mock", table, clock)
    trap.change_sample()
    clock.sleep(3600)
    with pytest.raises(error):
        trap.change_sample()
