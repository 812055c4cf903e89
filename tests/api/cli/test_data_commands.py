import zipfile

import pytest

from pollenmon.monitor.station.configuration.root import load_configuration
from pollenmon.monitor.station.lock import station_lock
from tests.api.rest.serving import client_for
from tests.monitor.store.filling import HOUR, START, add_sample


@pytest.fixture
def client(tmp_path, monkeypatch):
    (tmp_path / "station.toml").write_text("")
    monkeypatch.chdir(tmp_path)
    with client_for(tmp_path) as client:
        for hour in range(3):
            add_sample(client.station.store, client.station.id, START + hour * HOUR, {"betula": 7}, simulated=True)
        yield client


def without_age(answer):
    text = str({key: value for key, value in answer.items() if key not in ("age_seconds", "next")})
    return text.replace("+00:00", "Z")


@pytest.mark.parametrize("name", ["current", "concentrations", "changes", "taxa", "stations", "samples", "grains"])
def test_a_command_gives_what_its_route_gives(cli, client, name):
    assert without_age(cli(name, "--json").json) == without_age(client.get(f"/api/v1/{name}").json())
    assert ("betula" if name == "taxa" else "simulated") in cli(name).out


def test_a_period_is_corrected_listed_and_reverted(cli, client):
    def birch():
        options = ("--taxon", "birch", "--resolution", "3h", "--json")
        return cli("concentrations", *options).json["items"][0]["concentration"]

    made = cli("correct", "add", "flow", "--value", "0.5", "--start", "2024-04-08", "--reason", "[b]meter", "--json")
    assert (made.json["samples"], birch()) == (3, pytest.approx(140))
    assert cli("correct", "revert", made.json["correction"]["id"]).code == 0
    assert ("[b]meter" in cli("correct", "list").out, birch()) == (True, pytest.approx(70))
    refused = cli("correct", "add", "void", "--reason", "inlet")
    assert (refused.code, refused.err.count("\n")) == (1, 1)


def test_backup_and_restore_move_a_station_into_postgresql(cli, client, tmp_path, postgres):
    config = load_configuration(tmp_path)
    with station_lock(config):
        assert cli("backup", "saved.zip", "--json").json["particles"] == 21
        assert "stop it first" in cli("restore", "saved.zip").err
    before = cli("concentrations", "--json").json
    with postgres.database() as url:
        (tmp_path / "station.toml").write_text(f'[database]\nurl = "{url}"')
        assert cli("concentrations", "--json").json["items"] == []
        assert cli("restore", "saved.zip", "--json").json["samples"] == 3
        assert cli("concentrations", "--json").json == before


def test_a_backup_alone_gives_a_new_machine_the_model_that_its_configuration_names(tmp_path, cli):
    old, new, saved = tmp_path / "old", tmp_path / "new", tmp_path / "saved.zip"
    cli("init", old)
    cli("backup", saved, "--config", old / "station.toml")
    with zipfile.ZipFile(saved) as archive:
        archive.extract("station.toml", new)
    assert cli("restore", saved, "--config", new / "station.toml").code == 0
    assert (new / "simulated-model.npz").read_bytes() == (old / "simulated-model.npz").read_bytes()
