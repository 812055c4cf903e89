import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from pollenmon.api.rest.routes import changes as route
from pollenmon.api.web.app import stop_streams
from pollenmon.monitor.store.measurements.results import replace_verdicts
from tests.api.rest.serving import all_items, client_for
from tests.monitor.store.filling import HOUR, START, TAXA, add_sample, add_station, particle

EVERYTHING = "alnus,betula,poaceae,unknown,total,allergenic,all_trees,betulaceae"
STREAM = {"Accept": "text/event-stream"}


@pytest.fixture
def client(tmp_path, database_url):
    with client_for(tmp_path, database_url, station={"timezone": "Europe/Zurich"}) as client:
        yield client


class Mirror:
    def __init__(self, client, limit):
        self.client, self.limit, self.cursor, self.values = client, limit, "", {}

    def step(self):
        page = self.client.get("/api/v1/changes", params={"since": self.cursor, "limit": self.limit}).json()
        for item in page["items"]:
            key = tuple(item[name] for name in ("station", "resolution", "zone", "start", "taxon"))
            assert item["revision"] >= self.values.get(key, item)["revision"]
            self.values[key] = item
        self.cursor = page["cursor"]
        return page["more"]

    def check(self, *stations):
        while self.step():
            pass
        served = {}
        for station in stations:
            for resolution, zone in [("sample", ""), ("1h", ""), ("3h", ""), ("1d", "UTC"), ("1d", "Europe/Zurich")]:
                path = (
                    f"/api/v1/concentrations?station={station}&taxon={EVERYTHING}&resolution={resolution}&zone={zone}"
                )
                items = (item for item in all_items(self.client, path) if item["revision"])
                served |= {(station, resolution, zone or None, item["start"], item["taxon"]): item for item in items}
        assert served
        assert self.values.keys() == served.keys()
        assert all(self.values[key].items() >= item.items() for key, item in served.items())


def factor(client, taxon, value):
    body = {"kind": "factor", "taxon": taxon, "value": value, "reason": "comparison"}
    assert client.post("/api/v1/corrections", json=body).status_code == 201


def test_a_mirror_follows_concurrent_writers_corrections_and_reprocessing(client):
    store = client.station.store
    other, mirror = add_station(store, "other", "Europe/Zurich"), Mirror(client, limit=7)

    def measure(station):
        return [add_sample(store, station, START + hour * HOUR, {"betula": hour}, {"alnus": 2}) for hour in range(8)]

    def correct():
        for step in range(1, 5):
            factor(client, "betula", step)
        void = {"kind": "void", "start": "2024-04-08T04:00Z", "end": "2024-04-08T05:00Z", "reason": "inlet"}
        assert client.post("/api/v1/corrections", json=void).status_code == 201

    with ThreadPoolExecutor(3) as threads:
        writers = [threads.submit(measure, client.station.id), threads.submit(measure, other), threads.submit(correct)]
        while not all(writer.done() for writer in writers):
            mirror.step()
    samples, _, _ = (writer.result() for writer in writers)
    mirror.check("station", "other")
    birch = [item["concentration"] for item in all_items(client, "/api/v1/concentrations?taxon=betula")]
    assert birch == pytest.approx([0, 20, 40, 60, None, 100, 120, 140])
    grains = all_items(client, f"/api/v1/grains?sample={samples[2]}")
    with store.write() as db:
        replace_verdicts(db, samples[2], "model-b", TAXA[:2], {grain["id"]: particle("alnus") for grain in grains})
    mirror.check("station", "other")


def test_a_change_is_not_lost_when_its_interval_changes_again_between_pages(client):
    for hour in range(3):
        add_sample(client.station.store, client.station.id, START + hour * HOUR, {"betula": 1, "poaceae": 1})
    mirror = Mirror(client, limit=2)
    mirror.check("station")
    factor(client, "betula", 2)
    mirror.step()
    factor(client, "poaceae", 3)
    mirror.check("station")


def test_only_what_changed_is_sent(client):
    add_sample(client.station.store, client.station.id, START, {"poaceae": 1})
    cursor = client.get("/api/v1/changes").json()["cursor"]
    assert client.get(f"/api/v1/changes?since={cursor}").json()["items"] == []
    factor(client, "poaceae", 2)
    changed = all_items(client, f"/api/v1/changes?since={cursor}&resolution=1h&station=station")
    assert sorted(item["taxon"] for item in changed) == ["allergenic", "poaceae", "total"]


def events(text):
    blocks = (dict(line.split(": ", 1) for line in block.splitlines()) for block in text.split("\n\n"))
    return [block for block in blocks if "event" in block]


def test_the_stream_sends_changes_as_they_happen_and_resumes_from_an_id(client, monkeypatch):
    store, station, polls, poll = client.station.store, client.station.id, [], route._end_of_log
    add_sample(store, station, START, {"betula": 1})

    def measure_between_polls(local):
        polls.append(local)
        if len(polls) == 3:
            add_sample(store, station, START + HOUR, {"betula": 2})
            stop_streams(client.app)
        return poll(local)

    monkeypatch.setattr(route, "_end_of_log", measure_between_polls)
    monkeypatch.setattr(route, "POLL_S", 0.01)
    first, second = events(client.get("/api/v1/stream?resolution=sample", headers=STREAM).text)
    assert (first["event"], second["event"]) == ("heartbeat", "changes")
    assert [item["count"] for item in json.loads(second["data"])["items"] if item["taxon"] == "betula"] == [2]
    resumed = client.get("/api/v1/stream?resolution=sample", headers=STREAM | {"Last-Event-ID": first["id"]})
    assert events(resumed.text) == [second]
