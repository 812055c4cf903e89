"""A database that is locked, full or away, and a disk that is full."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from benchmarks.waiting import wait_until
from pollenmon.errors import ConflictError
from pollenmon.monitor.station.spooling.spool import SpoolFullError
from tests.monitor.station.harness import at, running_station
from tests.monitor.station.spooling.filling import birch_field, drain, spool_sample, spooled_station
from tests.monitor.store.databases import postgres_server

IMPATIENT = {"database": {"lock_timeout_s": 0.3}}


def notices_outage(station, hours=1):
    for hour in range(hours):
        spool_sample(station.daemon.spool, hour, [birch_field()] * 2)
    wait_until(lambda: "database_unavailable" in station.codes())
    station.daemon.record_health()
    assert station.health()["status"] == "fault"
    assert 'code="database_unavailable"' in station.client.get("/metrics").text


def recovers(station):
    drain(station)
    assert station.values()[-1]["count"] == 2
    wait_until(lambda: not station.codes())
    assert [event["kind"] for event in station.events() if event["code"] == "database_unavailable"] == ["raised"]


def test_work_waits_for_a_locked_database(tmp_path):
    with spooled_station(tmp_path, IMPATIENT) as station:
        with closing(sqlite3.connect(tmp_path / "data" / "pollenmon.sqlite", timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            notices_outage(station)
        recovers(station)


def test_nothing_is_written_to_a_database_file_that_has_gone(tmp_path):
    path = tmp_path / "data" / "pollenmon.sqlite"
    with spooled_station(tmp_path) as station:
        path.rename(tmp_path / "elsewhere")
        notices_outage(station)
        (tmp_path / "elsewhere").replace(path)
        recovers(station)


def test_a_result_waits_while_the_database_has_no_room(tmp_path):
    def leave_no_room(connection, *_):
        connection.execute(f"PRAGMA max_page_count={1 if is_full else 10**9}")

    is_full = True
    with spooled_station(tmp_path) as station:
        event.listen(station.station.store.engine, "checkout", leave_no_room)
        notices_outage(station, hours=6)
        assert "full" in station.health()["conditions"][0]["message"]
        is_full = False
        recovers(station)


def test_a_full_disk_is_shown_and_takes_no_more_fields(tmp_path, monkeypatch):
    with spooled_station(tmp_path) as station:
        full = shutil.disk_usage(tmp_path)._replace(free=10**6)
        with monkeypatch.context() as patched:
            patched.setattr(shutil, "disk_usage", lambda _: full)
            with pytest.raises(SpoolFullError):
                spool_sample(station.daemon.spool, 0, [birch_field()])
            wait_until(lambda: station.codes() == {"disk_full"})
        spool_sample(station.daemon.spool, 0, [birch_field()])
        drain(station)
        assert (station.values()[0]["count"], station.codes()) == (1, set())


def test_a_daemon_elsewhere_with_the_same_id_is_refused_until_the_first_has_stopped(tmp_path, database_url):
    shared = {"database": {"url": database_url}}
    with spooled_station(tmp_path / "a", shared) as first:
        with pytest.raises(ConflictError, match="already running at"), spooled_station(tmp_path / "b", shared):
            pass
        with spooled_station(tmp_path / "c", shared | {"station": {"id": "other"}}):
            assert first.get("/api/v1/health", station="other")["running"]
    with spooled_station(tmp_path / "b", shared) as second:
        assert [event["code"] for event in second.events()] == ["started", "model_activated", "stopped", "started"]


def test_a_station_samples_on_while_postgresql_is_down_even_from_its_start(tmp_path):
    with postgres_server() as server, server.database() as url:
        changes = {"database": {"url": url}, "scanning": {"target_count": 3}}
        server.stop()
        try:
            with running_station(tmp_path, changes) as station:
                station.run_until(at(2), queue=False)
                assert station.codes() == {"database_unavailable"}
                assert server.password not in str(station.health())
                server.start()
                station.run_until(at(2.5))
                server.stop()
                station.run_until(at(3), queue=False)
                server.start()
                station.run_until(at(3.5))
                assert [(value["flags"], value["count"] > 0) for value in station.values()] == [([], True)] * 3
        finally:
            if not (server.folder / "data" / "postmaster.pid").exists():
                server.start()
