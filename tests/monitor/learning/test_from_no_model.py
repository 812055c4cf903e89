from benchmarks.waiting import wait_until
from pollenmon.monitor.learning.candidates import Training, list_candidates
from pollenmon.monitor.station.control.models import model_path, read_model
from tests.api.rest.serving import client_for
from tests.monitor.learning.person import AIR, NEW_STATION, name_of, sort_out
from tests.monitor.station.harness import at, running_station


def trained(client):
    assert client.post("/api/v1/learning/candidates").status_code == 202
    wait_until(lambda: list_candidates(client.station)[0].state != "training", "the training", every_s=0.2)
    return client.get("/api/v1/learning/candidates").json()["items"][0]


def label_groups(s):
    groups = s.get("/api/v1/learning/groups")["items"]
    strays = 0
    for group in groups:
        name, left_out = sort_out(s.station, group["grains"])
        strays += len(left_out)
        s.request("POST", "/api/v1/labels", {"grains": list({*group["grains"]} - {*left_out}), "label": name})
    particles = sum(len(group["grains"]) for group in groups)
    assert len(groups) < particles / 2.5
    assert strays < particles / 8


def test_labelling_alone_takes_a_station_from_no_model_to_published_taxa(tmp_path):
    with running_station(tmp_path, NEW_STATION) as s:
        s.client.station = s.station
        s.run_until(at(3.5))
        assert s.get("/api/v1/current")["values"] == []

        label_groups(s)
        first = trained(s.client)
        assert (first["state"], first["comparison"]["gained"]) == ("ready", sorted(AIR)), first["remark"]
        s.request("POST", f"/api/v1/models/{first['model_id']}/activate")
        s.request("POST", "/api/v1/reprocessing", {"start": at(0).isoformat(), "end": at(1).isoformat()})
        s.run_until(at(6.5))

        for taxon, in_air in AIR.items():
            values = [item for item in s.values(taxon) if item["models"] == [first["model_id"]]]
            assert len(values) == 4
            mean = sum(item["concentration"] for item in values) / len(values)
            assert in_air / 2 < mean < in_air * 1.6

        for grain in s.request("POST", "/api/v1/audits", {"size": 40})["grains"]:
            s.request("POST", "/api/v1/labels", {"grains": [grain], "label": name_of(s.station, grain)})
        second = trained(s.client)
        comparison = second["comparison"]

        learnt = read_model(model_path(s.station, second["model_id"])).provenance["slides"]
        assert len(learnt) == 5, "one of the three samples that the first model never saw is held back"
        assert 0 < comparison["audited"] < 20
        assert comparison["current_id"] == first["model_id"]
        assert comparison["candidate_accuracy"]["value"] > 0.7
        assert all(0.7 < row["step"]["factor"] < 1.5 for row in comparison["taxa"])


def test_training_says_why_it_failed_and_one_runs_at_a_time(tmp_path):
    with client_for(tmp_path) as client:
        training = Training(client.station, "operator")
        assert client.post("/api/v1/learning/candidates").status_code == 409
        assert list_candidates(client.station)[0].state == "training"

        training._lock.release()  # As the system does when its process dies.
        assert list_candidates(client.station)[0].state == "interrupted"

        failed = trained(client)
        assert (failed["state"], "two labels" in failed["remark"]) == ("failed", True)
