import pytest

from pollenmon.monitor.exchange.exports import tidy_csv
from pollenmon.monitor.station.daemon.export_schedule import ExportSchedule
from pollenmon.monitor.station.daemon.services import build_services
from tests.api.rest.serving import client_for
from tests.monitor.store.filling import HOUR, START, add_sample


@pytest.fixture
def station(tmp_path):
    exports = [
        {"format": "csv", "folder": "latest", "taxa": ["betula"]},
        {"format": "silam", "folder": "hourly", "taxa": ["betula"], "name": "{station}-{time}"},
    ]
    with client_for(tmp_path, now=START + 1.3 * HOUR, exports=exports) as client:
        add_sample(client.station.store, client.station.id, START, {"betula": 1})
        yield client.station


@pytest.fixture
def run(station):
    return next(service.run for service in build_services(station) if service.name == "exports")


def test_a_file_is_dropped_when_it_is_due_and_again_for_a_late_sample(station, run, tmp_path):
    latest = tmp_path / "latest" / "station.csv"
    assert not run() and latest.read_text().count("betula") == 1
    latest.unlink()
    assert not run() and not latest.exists()
    station.clock.sleep(3600)
    assert not run() and latest.read_text().count("betula") == 1
    add_sample(station.store, station.id, START + HOUR, {"betula": 2})
    assert not run() and latest.read_text().count("betula") == 2
    names = sorted(path.name for path in (tmp_path / "hourly").iterdir())
    assert names == ["station-20240408T0100Z_POLLEN_BIRCH.txt", "station-20240408T0200Z_POLLEN_BIRCH.txt"]


def test_an_import_is_not_sent_in_place_of_an_instrument_that_has_yet_to_measure(tmp_path):
    with client_for(tmp_path, exports=[{"format": "csv", "folder": "outbox"}]) as client:
        assert client.post("/api/v1/imports", content="date,betula\n2024-04-08,10").is_success
        assert not ExportSchedule(client.station).run()
    assert not list(tmp_path.glob("outbox/*"))


def test_a_failure_halfway_leaves_the_last_file_whole_and_the_other_exports_going(station, run, tmp_path, monkeypatch):
    def full_disk(values):
        raise OSError("No space left on device")

    run()
    before = (tmp_path / "latest" / "station.csv").read_text()
    station.clock.sleep(3600)
    with monkeypatch.context() as patch:
        patch.setattr(tidy_csv, "_numbers", full_disk)
        (condition,) = run()
    assert "No space left" in condition.message
    assert [path.read_text() for path in (tmp_path / "latest").iterdir()] == [before]
    assert len(list((tmp_path / "hourly").iterdir())) == 2
    assert not run()
