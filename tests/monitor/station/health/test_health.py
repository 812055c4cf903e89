import subprocess
from datetime import timedelta

from pollenmon.clock import ManualClock
from pollenmon.monitor.station.health.announcer import Announcer
from pollenmon.monitor.station.health.vitals import SilenceWatch, outcome_status
from pollenmon.monitor.store.operation.health import SampleOutcome
from tests.api.rest.serving import client_for
from tests.monitor.station.harness import at
from tests.monitor.station.health.reports import LAMP, SLIDES, report
from tests.monitor.store.filling import add_sample
from tests.needs import program


def test_a_condition_that_flickers_or_outlasts_a_restart_is_announced_once(tmp_path, database_url):
    with client_for(tmp_path, database_url) as client:
        for run in ([[LAMP], [], [LAMP], [], [LAMP]], [[LAMP]] + [[]] * 6):
            announcer = Announcer(client.station)
            for conditions in run:
                announcer.observe(conditions)
                announcer.save(report(*conditions), with_readings=True)
                client.station.clock.sleep(60)
        newest = client.get("/api/v1/events?limit=1").json()
        oldest = client.get(newest["next"]).json()
        assert [event["kind"] for event in newest["items"] + oldest["items"]] == ["cleared", "raised"]
        assert oldest["next"] is None
        assert client.get("/api/v1/health/readings?hours=0.25").json()["values"] == {"lamp": [None, 0.1, 0.1, 0.1]}
        assert 0.1 in client.get("/api/v1/health/readings?hours=60").json()["values"]["lamp"]


def test_a_server_tells_a_live_daemon_from_a_silent_one(tmp_path, database_url):
    with client_for(tmp_path, database_url) as client:
        assert client.get("/health").json()["conditions"][0]["message"] == "The daemon has never run"
        Announcer(client.station).save(report(SLIDES, LAMP), with_readings=False)
        health = client.get("/api/v1/health").json()
        assert (health["status"], [c["code"] for c in health["conditions"]]) == ("fault", ["lamp_dead", "slides_low"])
        Announcer(client.station).save(report(age_s=600), with_readings=False)
        health = client.get("/api/v1/health").json()
        assert (health["running"], health["conditions"][0]["code"], health["readings"]) == (False, "daemon_stopped", {})


def test_the_public_sees_the_verdict_and_advice_but_no_internals(tmp_path):
    with client_for(tmp_path) as client:
        Announcer(client.station).save(report(LAMP), with_readings=False)
        assert "pollenmon_lamp{" in client.get("/metrics").text
        del client.headers["Authorization"]
        health = client.get("/api/v1/health")
        assert ("Replace it." in health.text, "ttyS0" in health.text, health.json()["readings"]) == (True, False, {})
        assert "pollenmon_lamp{" not in client.get("/metrics").text
        assert [client.get(f"/api/v1/{path}").status_code for path in ("events", "models", "health/readings")] == [
            401
        ] * 3
        assert client.put("/api/v1/mode", json={"mode": "paused"}).status_code == 401


def test_promtool_accepts_the_metrics(tmp_path):
    with client_for(tmp_path, now=at(1)) as client:
        add_sample(client.station.store, client.station.id, at(0), {"betula": 2})
        Announcer(client.station).save(report(LAMP), with_readings=False)
        text = client.get("/metrics").text
    assert 'pollenmon_concentration_per_m3{simulated="false",station="station",taxon="betula"} 20.0' in text
    assert 'pollenmon_health{simulated="false",station="station"} 2.0' in text
    subprocess.run([program("promtool"), "check", "metrics"], input=text, text=True, check=True)


def outcome(hour, valid=True, unknown=1, flags=()):
    return SampleOutcome(at(hour), at(hour + 1), at(hour + 1.25), valid, [], list(flags), ["m"], 10, unknown, 0)


def test_a_station_to_which_no_sample_comes_is_not_ok():
    clock = ManualClock(at(1))
    watch, seen = SilenceWatch(clock, timedelta(hours=1)), []
    for newest in (0, 0, 0, 3):
        watch.note_samples([outcome(newest)])
        clock.sleep(3600)
        seen.append([condition.code for condition in watch.status().conditions])
    assert seen == [[], [], ["no_samples"], []]


def test_availability_counts_gaps_and_nulls_and_drift_is_a_fault():
    status = outcome_status([outcome(3, False, 7, ["mostly_unknown"]), outcome(1), outcome(0)])
    assert status.readings == {"latency_s": 900, "availability": 0.5, "unknown_share": 0.3}
    assert [(condition.code, condition.severity) for condition in status.conditions] == [("mostly_unknown", "fault")]
