import itertools
import subprocess
import sys
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from pollenmon.clock import ManualClock
from pollenmon.drivers.contract import MicroscopeContract
from pollenmon.drivers.errors import CalibrationError, LinkError, OutOfRangeError, StageError
from pollenmon.drivers.microscope import Band, Window, ZRange
from pollenmon.drivers.registry import open_microscope
from pollenmon.drivers.trap import Deposit
from pollenmon.errors import ConfigurationError
from tests.drivers.micromanager_bench import DEMO_CONFIGURATION, LIMITS, table_for_the_mock

START = datetime(2026, 4, 15, 10, tzinfo=UTC)
DEPOSIT = Deposit(START, START + timedelta(hours=1), 0.6, slot=2)
MOCK = {"frame_pixels": 96, "pixel_size_um": 0.8}
DEMO = {
    "configuration": str(DEMO_CONFIGURATION),
    "adapters": str(DEMO_CONFIGURATION.parent),
    "modality": "widefield",
    "simulated": True,
    "presets": {"Objective": "20X", "Channel": "FITC"},
    "exposure_ms": 1,
    "limits": LIMITS,
    "layout": {"deposit_size_um": (200, 200)},
}


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda table: stack.enter_context(closing(open_microscope("micromanager", table, ManualClock(START))))


def demo_with(tmp_path, keep=lambda line: True, add=""):
    lines = [line for line in DEMO_CONFIGURATION.read_text().splitlines() if keep(line)]
    (tmp_path / "site.cfg").write_text("\n".join([*lines, add, ""]))
    return DEMO | {"configuration": tmp_path / "site.cfg"}


class TestOnTheDemonstrationDevices(MicroscopeContract):
    sees_light = False

    @pytest.fixture(params=[{}, {"flip_z": True, "swap_xy": True, "modality": "confocal"}], ids=["plain", "turned"])
    def microscope(self, request, opened):
        return opened(DEMO | request.param)


class TestOnTheMocksSpecimen(MicroscopeContract):
    @pytest.fixture
    def microscope(self, opened, tmp_path):
        return opened(table_for_the_mock(tmp_path, MOCK))


def test_presets_choose_the_objective_and_with_it_the_pixel_size(opened):
    assert opened(DEMO).info.pixel_size_um == 0.5
    assert opened(DEMO | {"presets": {"Objective": "40X", "Camera": "LowRes"}}).info.pixel_size_um == 4 * 0.25


def test_an_uncalibrated_objective_is_refused(opened, tmp_path):
    with pytest.raises(CalibrationError, match="no pixel size"):
        opened(demo_with(tmp_path, keep=lambda line: "Res20x" not in line))


def test_an_objective_turned_by_hand_is_noticed(opened):
    microscope = opened(DEMO)
    microscope._core.setConfig("Objective", "10X")
    with pytest.raises(CalibrationError, match="now 1 µm"):
        microscope.snap()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"configuration": "absent.cfg"}, "microscope.configuration: absent.cfg does not exist"),
        ({"simulated": False}, "microscope.simulated"),
        ({"presets": {"Chanel": "FITC"}}, "no group 'Chanel'; choose from .*Channel"),
        ({"presets": {"Channel": "GFP"}}, "no 'GFP'; choose from .*FITC"),
        ({"survey_presets": {"Channel": "DAPI"}}, "same groups"),
        ({"loader": {"device": "LED", "value": "{slide}"}}, "microscope.loader.value"),
        ({"optics": {"numerical_aperture": 1.3}}, "below the immersion"),
    ],
)
def test_a_wrong_setting_is_named(opened, change, message):
    with pytest.raises(ConfigurationError, match=message):
        opened(DEMO | change)


def test_a_configuration_that_does_not_load_or_lacks_a_device_says_so(opened, tmp_path):
    with pytest.raises(LinkError, match="NoSuchAdapter"):
        opened(demo_with(tmp_path, add="Device,Laser,NoSuchAdapter,Laser"))
    with pytest.raises(ConfigurationError, match="no XY stage"):
        opened(demo_with(tmp_path, keep=lambda line: ",XY," not in line))


def test_a_flipped_focus_keeps_the_limits_of_the_drive(opened):
    microscope = opened(DEMO | {"flip_z": True})
    microscope.focus_to(-200)
    assert microscope._core.getPosition() == 200
    with pytest.raises(OutOfRangeError):
        microscope.focus_to(101)


def test_surveys_and_stacks_each_get_their_presets_and_a_slide_its_slot(opened):
    presets = {"survey_presets": {"LightPath": "Camera-left"}, "stack_presets": {"LightPath": "Camera-right"}}
    microscope = opened(DEMO | presets | {"loader": {"device": "LED"}})
    microscope.load(DEPOSIT)
    microscope.snap()
    assert microscope._core.getCurrentConfig("LightPath") == "Camera-left"
    microscope.stack(ZRange(0, 1, 2))
    assert microscope._core.getCurrentConfig("LightPath") == "Camera-right"
    assert microscope._core.getState("LED") == 2
    with pytest.raises(OutOfRangeError):
        microscope.set_band(Band((340, 380), 420))


def test_a_preset_that_chooses_another_shutter_leaves_none_open(opened, tmp_path):
    shutters = {"survey": "LED Shutter", "stack": "White Light Shutter"}
    group = "\n".join(f"ConfigGroup,Light,{use},Core,Shutter,{label}" for use, label in shutters.items())
    microscope = opened(demo_with(tmp_path, add=group) | {f"{use}_presets": {"Light": use} for use in shutters})
    microscope.set_shutter(True)
    microscope.snap()
    assert [microscope._core.getShutterOpen(label) for label in shutters.values()] == [True, False]
    microscope.set_shutter(False)
    assert not any(microscope._core.getShutterOpen(label) for label in shutters.values())


def test_a_stage_that_stays_busy_times_out(opened):
    microscope = opened(DEMO | {"timeout_s": 0.2})
    microscope._core.setProperty("XY", "Velocity", 0.1)
    with pytest.raises(StageError, match="move the stage"):
        microscope.move_to(2900, 2900)


def test_a_focus_drive_that_does_not_follow_spoils_no_stack(opened, monkeypatch):
    microscope = opened(DEMO)
    monkeypatch.setattr(microscope._core, "setPosition", lambda z_um: None)
    with pytest.raises(StageError, match=r"moved 0\.0 µm"):
        microscope.stack(ZRange(0, 1, 4))


@pytest.mark.parametrize(("swap", "flip_y", "flip_x"), list(itertools.product([False, True], repeat=3)))
def test_a_window_is_the_same_part_of_the_turned_frame(opened, tmp_path, swap, flip_y, flip_x):
    table = table_for_the_mock(tmp_path, MOCK | {"modality": "widefield"})
    pictures, window = [], Window(10, 30, 40, 56)
    for turn in ({}, {"swap_xy": swap, "flip_y": flip_y, "flip_x": flip_x}):
        microscope = opened(table | turn)
        microscope.move_to(-2090, -2080)
        microscope.set_shutter(True)
        pictures.append(microscope.snap(window if turn else None).voxels[0])
    expected = np.flip(pictures[0].T if swap else pictures[0], [0] * flip_y + [1] * flip_x)[window.slices]
    assert np.corrcoef(expected.ravel(), pictures[1].ravel())[0, 1] > 0.97


@pytest.mark.parametrize("habit", ["rounds", "refuses"])
def test_a_camera_that_does_not_take_a_region_as_given_still_gives_the_window(opened, tmp_path, monkeypatch, habit):
    microscope = opened(table_for_the_mock(tmp_path, MOCK | {"modality": "widefield"}))
    set_region = microscope._core.setROI

    def stubborn(*region):
        if habit == "refuses":
            raise RuntimeError("too small")
        set_region(*(side // 16 * 16 for side in region))

    monkeypatch.setattr(microscope._core, "setROI", stubborn)
    microscope.move_to(-2090, -2080)
    microscope.set_shutter(True)
    window = Window(10, 30, 40, 56)
    whole, part = microscope.snap().voxels[0], microscope.snap(window).voxels[0]
    assert np.corrcoef(whole[window.slices].ravel(), part.ravel())[0, 1] > 0.97


def test_closing_shuts_the_shutter(opened, tmp_path):
    microscope = opened(table_for_the_mock(tmp_path, MOCK))
    from pollenmon.drivers.mock.micromanager_devices import Shutter

    microscope.set_shutter(True)
    assert Shutter().get_open()
    microscope.close()
    assert not Shutter().get_open()


def test_a_process_that_used_the_core_ends_cleanly_with_its_log_level_and_home_folder_untouched(tmp_path):
    program = f"""
import logging
from pollenmon.drivers.registry import open_microscope
microscope = open_microscope("micromanager", {DEMO!r}, None)
for z_um in range(50):
    microscope.focus_to(z_um)
microscope.close()
print(logging.root.level)
"""
    done = subprocess.run([sys.executable, "-c", program], env={"HOME": str(tmp_path), "PATH": ""}, capture_output=True)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"30", b"")
    assert not list(tmp_path.iterdir())
