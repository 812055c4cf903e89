"""Activating, rolling back and reprocessing, over REST and from the command line."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from benchmarks.waiting import wait_until
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.station.control.models import install_model
from pollenmon.monitor.store.files.models import DEMO_MODEL, identified, load_model, save_model
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.measurements.images import drop_images
from pollenmon.monitor.store.tables.measurements import particles
from tests.monitor.station.harness import running_station
from tests.monitor.station.spooling.filling import birch_field, drain, spool_sample, spooled_station

DAY = {"start": "2024-04-14", "end": "2024-04-15"}


@pytest.fixture(scope="module")
def confused():
    """A model that calls birch alder, and alder birch."""
    model, swap = load_model(DEMO_MODEL), {"betula": "alnus", "alnus": "betula"}
    parts = {
        name: replace(part, labels=tuple(swap.get(label, label) for label in part.labels))
        for name in ("volume", "image")
        if (part := getattr(model, name))
    }
    return identified(replace(model, **parts))


def counts(station):
    return [[value["count"] for value in station.values(taxon)] for taxon in ("betula", "alnus", "corylus")]


def measure(station, hour, model_id, fields=2):
    wait_until(lambda: station.health()["model_id"] == model_id)
    spool_sample(station.daemon.spool, hour, [birch_field()] * fields)
    drain(station)


def test_a_model_is_activated_and_rolled_back_without_a_restart(tmp_path, confused):
    with spooled_station(tmp_path) as station:
        first = station.get("/api/v1/models")["active"]
        measure(station, 0, first)
        station.request("POST", f"/api/v1/models/{install_model(station.station, confused)}/activate")
        measure(station, 1, confused.id)
    with spooled_station(tmp_path) as station:
        measure(station, 2, confused.id)
        assert station.request("POST", "/api/v1/models/rollback")["active"] == first
        measure(station, 3, first)
        assert counts(station)[:2] == [[2, 0, 0, 2], [0, 2, 2, 0]]
        assert [value["models"] for value in station.values()] == [[first], [confused.id], [confused.id], [first]]
        assert station.client.post("/api/v1/models/0123456789ab/activate").status_code == 404


def test_reprocessing_keeps_labels_and_the_values_whose_images_are_gone(tmp_path, confused):
    with spooled_station(tmp_path) as station:
        own = station.station
        for hour in range(3):
            measure(station, hour, load_model(DEMO_MODEL).id)
            if hour == 0:
                drop_images(own.store, own.data_dir, own.id, None, max_bytes=0)
        with own.store.write() as db:
            db.execute(update(particles).where(particles.c.id == 6).values(corrected_label="corylus"))
            republish(db, [3])
        station.request("POST", "/api/v1/reprocessing", DAY | {"model_id": install_model(own, confused)})
        (done,) = wait_until(lambda: [r for r in station.get("/api/v1/reprocessing") if r["ended_at"]])
        assert (done["samples"], done["revised"], done["kept"]) == (3, 2, 1)
        assert counts(station) == [[2, 0, 0], [0, 2, 1], [0, 0, 1]]


def test_a_station_without_a_model_keeps_its_particles_for_one_that_comes_later(tmp_path, cli):
    with spooled_station(tmp_path, {"recognition": {"model": None}}) as station:
        measure(station, 0, None)
        assert (station.codes(), station.get("/api/v1/current")["values"]) == ({"no_model"}, [])
    (config := tmp_path / "station.toml").write_text("[measurement]\nmin_analysed_volume_m3 = 0\n")
    period = ("--start", DAY["start"], "--end", DAY["end"], "--config", config)
    assert "no model is active" in cli("reprocess", *period).err
    assert cli("model", "activate", DEMO_MODEL, "--config", config).code == 0
    assert cli("reprocess", *period, "--json").json["revised"] == 1
    assert cli("model", "list", "--json", "--config", config).json["active"] == load_model(DEMO_MODEL).id
    with spooled_station(tmp_path, {"recognition": {"model": None}}) as station:
        assert counts(station)[0] == [2]
    assert cli("model", "rollback", "--config", config).out == "No model is active now.\n"
    assert "nothing to roll back" in cli("model", "rollback", "--config", config).err


def test_a_simulated_model_never_judges_real_data(tmp_path):
    real = Field(stacks=(replace(birch_field().stacks[0], simulated=False),))
    with spooled_station(tmp_path) as station:
        spool_sample(station.daemon.spool, 0, [real], simulated=False)
        spool_sample(station.daemon.spool, 1, [birch_field()], simulated=False)
        drain(station)
        assert station.codes() >= {"model_unusable", "field_set_aside"}
        assert [grain["label"] for grain in station.get("/api/v1/grains")["items"]] == ["unclassified"]


def test_a_damaged_model_is_a_configuration_error(tmp_path, confused):
    save_model(tmp_path / "model.npz", confused)
    (tmp_path / "model.npz").write_bytes((tmp_path / "model.npz").read_bytes()[:999])
    with (
        pytest.raises(ConfigurationError, match=r"recognition\.model"),
        running_station(tmp_path, {"recognition": {"model": "model.npz"}}),
    ):
        pass
