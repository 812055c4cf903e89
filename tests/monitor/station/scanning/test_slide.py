import pytest

from pollenmon.errors import ConfigurationError
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.scanning.slide import scan_slide
from tests.monitor.station.scanning.bench import NOON, SMALL


def test_a_slide_of_pure_pollen_is_scanned_past_the_target_count_for_as_long_as_is_wanted(tmp_path):
    microscope = {"driver": "mock", "pure": "betula", "pure_per_mm2": 150, **SMALL}
    tables = {"microscope": microscope, "trap": {"driver": "mock"}, "scanning": {"target_count": 1}}
    fields = []

    def keep(field):
        fields.append(field)
        return len(fields) < 5

    scan_slide(parse_configuration(tables | {"clock": {"start": NOON}}, tmp_path / "station.toml"), keep)
    assert len(fields) == 5
    assert sum(len(field.stacks) for field in fields) >= 5


def test_a_station_without_a_microscope_says_so(tmp_path):
    with pytest.raises(ConfigurationError, match=r"no \[microscope\]"):
        scan_slide(parse_configuration({}, tmp_path / "station.toml"), bool)
