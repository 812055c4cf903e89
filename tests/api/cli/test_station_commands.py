"""`demo`, `run` and `serve` as processes of their own, and the commands that steer them."""

import json
import socket
import tempfile
from pathlib import Path

from benchmarks.endurance.running import Command
from benchmarks.waiting import wait_until
from pollenmon.monitor.store.database import open_store
from tests.monitor.store.filling import add_station


def birch(command):
    return command.get("/api/v1/concentrations?taxon=betula&resolution=sample")["items"]


def test_the_demo_measures_follows_commands_stops_cleanly_and_resumes(tmp_path, cli):
    folder, config = tmp_path / "demo", ("--config", tmp_path / "demo" / "station.toml")
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(notify := str(Path(short, "notify")))
        systemd.settimeout(120)
        with Command(tmp_path / "first.log", "demo", "--data-dir", folder, NOTIFY_SOCKET=notify) as demo:
            heard = set()
            wait_until(
                lambda: heard.add(systemd.recv(99)) or heard >= {b"READY=1", b"WATCHDOG=1"}, "systemd", every_s=0
            )
            systemd.close()
            wait_until(
                lambda: any(value["concentration"] for value in demo.get("/api/v1/current")["values"]), "a value"
            )
            assert demo.get("/api/v1/current")["simulated"]
            assert "already running" in cli("run", *config, "--port", 0).err
            assert cli("maintenance", *config, "--reason", "a new lamp").code == 0
            wait_until(lambda: cli("status", *config, "--json").json["mode"] == "maintenance", "maintenance")
            first = birch(demo)[0]
            assert demo.stop() == 0
    lines = demo.log.read_text().splitlines()
    assert any("/login?key=" in line for line in lines)
    logged = [json.loads(line) for line in lines if line.startswith("{")]
    assert (logged[-1]["message"], "key=" in str(logged)) == ("the daemon has stopped", False)
    assert "daemon stopped at" in cli("status", *config).out
    assert "Maintenance began: a new lamp" in cli("events", *config).out

    assert cli("resume", *config).code == 0
    with Command(tmp_path / "second.log", "demo", "--data-dir", folder) as demo:
        wait_until(lambda: not birch(demo)[0]["provisional"], "the first sample's end")
        again = birch(demo)[0]
        assert (again["start"], again["count"] >= first["count"]) == (first["start"], True)
        assert demo.stop() == 0


def test_serve_answers_without_measuring_and_a_taken_port_is_named(tmp_path, cli):
    (config := tmp_path / "station.toml").write_text("[folder]\n")
    with Command(tmp_path / "log", "serve", "--config", config) as server:
        assert server.get("/api/v1/health")["conditions"][0]["code"] == "daemon_stopped"
        assert server.get("/api/v1/current")["values"] == []
        assert "cannot listen on" in cli("serve", "--config", config, "--port", server.address().rpartition(":")[2]).err
        assert server.stop() == 0


def test_a_networks_server_adds_no_station_of_its_own(tmp_path, cli, postgres):
    with postgres.database() as url, open_store(url) as store:
        add_station(store, "basel")
        (config := tmp_path / "station.toml").write_text(f'[database]\nurl = "{url}"\n')
        assert cli("current", "--config", config, "--station", "basel", "--json").json["station"] == "basel"
        (condition,) = cli("status", "--config", config, "--json").json["conditions"]
        assert condition["message"] == "basel: The daemon has never run"
        assert "name one such as basel" in cli("current", "--config", config).err
        assert [one["id"] for one in cli("stations", "--config", config, "--json").json["items"]] == ["basel"]
