import pytest

from pollenmon.drivers.errors import OutOfRangeError
from pollenmon.drivers.mock.microscope import MockMicroscope
from pollenmon.monitor.station.scanning.calibration import calibrate
from pollenmon.monitor.station.scanning.faults import ScanFault
from tests.monitor.station.scanning.bench import DEPOSIT, Bench, fault

both = pytest.mark.parametrize("modality", ["widefield", "confocal"])


def calibrated(**table):
    bench = Bench(**table)
    bench.microscope.load(DEPOSIT)
    return bench, calibrate(bench.microscope, bench.settings)


def codes(calibration):
    return [condition.code for condition in calibration.status.conditions]


@both
@pytest.mark.parametrize("pixel_size_um", [0.25, 0.4, 0.8, 1.3])
def test_the_focus_map_lies_on_a_tilted_slide(modality, pixel_size_um):
    bench, found = calibrated(modality=modality, pixel_size_um=pixel_size_um, layout={}, tilt_um_mm=(4, -6))
    for point in [(0, 0), (-1900, 1900), (1500, 700)]:
        assert found.focus.at(point) == pytest.approx(bench.driver.slide.substrate_um(point), abs=0.5)
    assert found.lamp == pytest.approx(1, abs=0.1)
    assert found.glow_per_ms > 0
    assert codes(found) == []


@both
def test_exposure_makes_up_for_a_dim_lamp(modality):
    bench, found = calibrated(modality=modality, faults=[fault("lamp_dimming", -3600, strength=0.6)])
    assert found.exposure_ms == pytest.approx(bench.driver.info.exposure_ms / 0.4, rel=0.1)
    assert codes(found) == ["lamp_dimming"]


@both
def test_a_focus_that_has_wandered_is_followed_and_reported(modality):
    bench, found = calibrated(modality=modality, faults=[fault("focus_lost", strength=-40)])
    assert found.focus.at((0, 0)) == pytest.approx(bench.driver.slide.substrate_um((0, 0)) - 40, abs=0.5)
    assert codes(found) == ["focus_drifting"]


@both
@pytest.mark.parametrize(
    ("injected", "code"),
    [
        (fault("lamp_dead"), "lamp_dead"),
        (fault("lamp_dimming", -3600, strength=0.85), "lamp_too_dim"),
        *((fault("focus_lost", strength=away_um), "focus_lost") for away_um in (-1000, -75, 66, 70, 90, 1000)),
    ],
)
def test_a_blind_microscope_is_refused_for_the_right_reason(modality, injected, code):
    with pytest.raises(ScanFault) as refused:
        calibrated(modality=modality, faults=[injected])
    assert refused.value.condition.code == code


@pytest.mark.parametrize("covered", [1, 2])
def test_one_of_four_spots_may_be_lost(covered):
    class Scratched(MockMicroscope):
        def move_to(self, y_um, x_um):
            super().move_to(y_um + 200 * ((y_um, x_um) in self.info.layout.spots_um[:covered]), x_um)
            self.sent = y_um, x_um

        def position_um(self):
            return super().position_um()[0], *self.sent

    if covered == 1:
        assert len(calibrated(driver=Scratched, air={"grains_m3": {}, "debris_m3": 0})[1].spots) == 3
    else:
        with pytest.raises(ScanFault, match="sharp nowhere"):
            calibrated(driver=Scratched, air={"grains_m3": {}, "debris_m3": 0})


def test_limits_that_leave_no_room_for_a_tall_grain_are_refused_before_any_field():
    with pytest.raises(OutOfRangeError, match="focus"):
        calibrated(limits={"x_um": (-999, 999), "y_um": (-999, 999), "z_um": (-30, 40)})
