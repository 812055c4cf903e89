import io

import pytest

from pollenmon.monitor.access.accounts import Accounts
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.station.context import open_station
from tests.monitor.store.filling import START, add_sample, field_result, read


@pytest.fixture
def station(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "station.toml").write_text('[learning]\ntaxa = ["Zea mays"]\n')
    with open_station(tmp_path / "station.toml") as station:
        field = field_result({"betula": 3, "alnus": 2})
        add_sample(station.store, station.id, START, field, data_dir=station.data_dir)
        yield station


def birch_count(station):
    return read(station.store, station=station.code).count[0, 0]


def test_particles_are_listed_labelled_and_restored(cli, station):
    alders = [grain["id"] for grain in cli("review", "list", "--label", "Alder", "--json").json]
    edit = cli("review", "label", "Birke", *alders, "--json").json
    assert birch_count(station) == 5
    assert "betula" in cli("review", "trail").out
    assert "betula" in cli("review", "list", "--labelled").out
    assert "18.0 µm" in cli("review", "show", alders[0], "-o", "grain.ome.tif").out
    assert read_stack(station.data_dir.parent / "grain.ome.tif").voxels.shape == (4, 8, 8)

    assert cli("review", "undo", edit["id"]).code == 0
    assert birch_count(station) == 3
    assert cli("review", "label", "zea mays", alders[0], "--json").json["label"] == "zea_mays"
    assert "learning.taxa" in cli("review", "label", "Ginkgo", alders[0]).err


def test_audit_is_drawn_answered_and_scored(cli, station):
    queue = cli("audit", "draw", "--size", 5, "--json").json["grains"]
    assert cli("audit", "queue").out.split() == list(map(str, queue))
    assert "No figures yet" in cli("audit", "scores").err
    cli("review", "confirm", *queue)
    assert "100.0% (29% to 100%, n=3)" in cli("audit", "scores").out


def test_reference_is_exported_only_into_a_new_folder(cli, station, tmp_path):
    assert cli("learn", "groups", "--json").json == []
    cli("review", "confirm", 1, 2, 3)
    assert cli("learn", "reference", "--json").json == [{"label": "betula", "pollen": True, "examples": 3}]
    assert cli("learn", "export", "own").code == 0
    assert len(list(tmp_path.glob("own/betula/*.ome.tif"))) == 3
    assert "not empty" in cli("learn", "export", "own").err
    assert "two labels" in cli("learn", "train").err
    assert "failed" in cli("learn", "candidates").out


def test_logins_and_tokens_are_managed(cli, station, monkeypatch):
    accounts = Accounts(station.data_dir)
    assert accounts.check_password("lab", cli("access", "add", "lab").out.strip())
    monkeypatch.setattr("sys.stdin", io.StringIO("a password from a pipe\n"))
    assert cli("access", "password", "lab", "--choose").out == ""
    assert accounts.check_password("lab", "a password from a pipe")
    assert accounts.find("token", cli("access", "token", "scraper", "--read-only").out.strip()).read_only
    assert accounts.find("link", cli("access", "link", "lab").out.strip().partition("key=")[2]).name == "lab"
    assert [entry["name"] for entry in cli("access", "list", "--json").json] == ["lab", "scraper"]

    cli("access", "remove", "lab")
    cli("access", "revoke", "scraper")
    assert cli("access", "list", "--json").json == []
    assert "no login named" in cli("access", "link").err
