from contextlib import closing

import pytest

from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.mock.slide import MountedSlide
from pollenmon.drivers.trap import Deposit
from tests.drivers.micromanager_bench import table_for_the_mock
from tests.drivers.modbus_controller import Controller
from tests.monitor.station.harness import SMALL_STATION, at, running_station

MOCK = {
    "frame_pixels": 512,
    "pixel_size_um": 0.4,
    "z_step_um": 0.8,
    "air": {"grains_m3": {"betula": 40}, "debris_m3": 10},
    "layout": {"deposit_size_um": (800, 800)},
}


def test_a_station_runs_through_micromanager_and_modbus_and_finds_the_grains_on_its_slide(tmp_path):
    with closing(Controller()) as controller:
        controller.flow, controller.slides = 9.7, 500
        tables = SMALL_STATION | {
            "microscope": {"driver": "micromanager", **table_for_the_mock(tmp_path, MOCK)},
            "trap": {"driver": "modbus", **controller.table},
            "scanning": {},
        }
        with running_station(tmp_path, base=tables) as station:
            station.run(hours=1, minutes=10)
            (value,), (sample,) = station.values(), station.get("/api/v1/samples")["items"]
            assert station.get("/api/v1/current")["simulated"]
        assert not controller.pumping

    slide = MountedSlide(MockMicroscopeSettings(**MOCK))
    slide.mount(Deposit(at(0), at(1), sample["air_volume_m3"]))
    assert sample["air_volume_m3"] == pytest.approx(9.7 * 60 / 1000, rel=0.01)
    assert not value["provisional"]
    assert value["count"] >= 8
    assert value["concentration"] == pytest.approx(slide.scatter.count("betula") / sample["air_volume_m3"], rel=0.35)
