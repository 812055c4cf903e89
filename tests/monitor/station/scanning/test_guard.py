import pytest

from pollenmon.drivers.errors import CameraError, HardwareError, OutOfRangeError, StageError
from pollenmon.drivers.microscope import Window, ZRange
from pollenmon.drivers.mock.microscope import MockMicroscope
from tests.monitor.station.scanning.bench import Bench, fault

WINDOW = Window(0, 0, 32, 32)


class Reckless(MockMicroscope):
    """Checks no limits of its own."""

    def move_to(self, *_):
        pytest.fail("the driver was asked to move")

    focus_to = stack = move_to


@pytest.mark.parametrize(
    "move",
    [
        lambda microscope: microscope.move_to((0, 12_001)),
        lambda microscope: microscope.move_to((float("nan"), 0)),
        lambda microscope: microscope.snap(-151, WINDOW, 10),
        lambda microscope: microscope.stack(ZRange(245, 1, 7), WINDOW, 10),
    ],
)
def test_a_move_outside_the_limits_never_reaches_the_driver(move):
    with pytest.raises(OutOfRangeError):
        move(Bench(Reckless).microscope)


@pytest.mark.parametrize("error", [CameraError, ZeroDivisionError, KeyboardInterrupt, SystemExit])
def test_the_shutter_closes_however_a_picture_fails(error):
    class Failing(MockMicroscope):
        def stack(self, *_):
            assert self.shutter_is_open()
            raise error

    bench = Bench(Failing)
    with pytest.raises(error):
        bench.microscope.stack(ZRange(0, 1, 3), WINDOW, 10)
    assert not bench.driver.shutter_is_open()


def test_a_shutter_that_sticks_open_is_an_error():
    class Sticking(MockMicroscope):
        def set_shutter(self, is_open):
            super().set_shutter(is_open or self.shutter_is_open())

    with pytest.raises(HardwareError, match="shutter does not close"):
        Bench(Sticking).microscope.snap(0, WINDOW, 10)


def test_a_stage_that_silently_stays_is_found_out():
    with pytest.raises(StageError, match="500 µm"):
        Bench(faults=[fault("stage_stuck")]).microscope.move_to((300, 400))


def test_a_focus_drive_that_silently_stays_is_found_out():
    class Stuck(MockMicroscope):
        def focus_to(self, z_um):
            pass

    with pytest.raises(StageError, match="focus drive"):
        Bench(Stuck).microscope.snap(10, WINDOW, 10)


def test_a_camera_that_repeats_its_last_picture_is_found_out():
    class Frozen(MockMicroscope):
        def stack(self, *arguments):
            picture = super().stack(*arguments)
            picture.voxels[2:] = picture.voxels[1]
            return picture

    with pytest.raises(CameraError, match="same picture"):
        Bench(Frozen).microscope.stack(ZRange(0, 1, 5), WINDOW, 10)
