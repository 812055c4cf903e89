"""Real worker processes, on this machine and behind a Dask scheduler."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import trustme

from benchmarks.waiting import wait_until
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.dispatch.cluster import ClusterError
from pollenmon.monitor.station.dispatch.workers import open_executor
from tests.monitor.station.spooling.filling import analyse_poison, birch_field, drain, spool_sample, spooled_station
from tests.ports import free_port

CHECKOUT = Path(__file__).parents[4]


@pytest.fixture(autouse=True)
def poisonable(monkeypatch):
    monkeypatch.setattr("pollenmon.monitor.station.dispatch.dispatcher.analyse", analyse_poison)


def test_a_stack_that_kills_its_worker_is_set_aside_and_the_rest_go_on(tmp_path):
    with spooled_station(tmp_path, {"recognition": {"attempts": 2}}, processes=True) as station:
        spool_sample(station.daemon.spool, 0, [birch_field(), birch_field("crash"), birch_field()])
        drain(station)
        (value,) = station.values()
        assert (value["count"], value["flags"], station.codes()) == (2, ["field_set_aside"], {"field_set_aside"})
        assert [path.name for path in tmp_path.glob("data/set-aside/*/*")] == ["00001.npz"]
        assert any("worker crashed" in event["message"] for event in station.events())


def test_a_stack_that_hangs_its_worker_is_set_aside(tmp_path):
    with spooled_station(tmp_path, {"recognition": {"attempts": 1, "job_timeout_s": 1}}, processes=True) as station:
        spool_sample(station.daemon.spool, 0, [birch_field("hang")])
        drain(station)
        assert "field_set_aside" in station.get("/api/v1/samples")["items"][0]["flags"]
        assert len(list(tmp_path.glob("data/set-aside/*/*"))) == 1


@contextmanager
def dask(folder, role, *arguments):
    tls = ["--tls-ca-file", folder / "ca.pem", "--tls-cert", folder / "node.pem", "--protocol", "tls"]
    loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    variables = {"PYTHONPATH": str(CHECKOUT), "GATE": str(folder / "gate"), "DASK_TEMPORARY_DIRECTORY": str(folder)}
    command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *tls, *loopback]
    process = subprocess.Popen(list(map(str, command)), env=os.environ | variables)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def certificates(folder, name):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / f"{name}.pem")
    return authority


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_dask_over_tls_loses_nothing_to_a_killed_worker_or_a_restarted_scheduler(tmp_path):
    certificates(tmp_path, "node").cert_pem.write_to_path(tmp_path / "ca.pem")
    certificates(tmp_path, "stranger")
    port = free_port()
    cluster = {"scheduler": f"tls://127.0.0.1:{port}", "tls_ca_file": "ca.pem", "tls_cert_file": "node.pem"}
    worker = ("worker", cluster["scheduler"], "--nthreads", 1, "--no-nanny")

    def jobs_held():
        return len(list(tmp_path.glob("gate.*")))

    with ExitStack() as running, spooled_station(tmp_path, {"cluster": cluster}, processes=True) as station:
        spool_sample(station.daemon.spool, 0, [birch_field("held"), birch_field(), birch_field()])
        wait_until(lambda: "workers_down" in station.codes())
        scheduler = running.enter_context(dask(tmp_path, "scheduler", "--port", port))
        with dask(tmp_path, *worker):
            wait_until(lambda: jobs_held() == 1)
        with dask(tmp_path, *worker):
            wait_until(lambda: jobs_held() == 2)
            scheduler.kill()
        (tmp_path / "gate").touch()
        running.enter_context(dask(tmp_path, "scheduler", "--port", port))
        running.enter_context(dask(tmp_path, *worker))
        drain(station)
        assert [(value["count"], value["flags"]) for value in station.values()] == [(3, [])]
        assert station.codes() == set()

        station.request("POST", "/api/v1/reprocessing", {"start": "2024-04-14", "end": "2024-04-15"})
        wait_until(lambda: station.get("/api/v1/reprocessing")[0]["revised"] == 1)
        with open_executor(station.station.config) as executor:
            assert executor.submit(os.getpid).result() != os.getpid()
        stranger = parse_configuration({"cluster": cluster | {"tls_cert_file": "stranger.pem"}}, tmp_path / "s.toml")
        with pytest.raises(ClusterError), open_executor(stranger):
            pass
