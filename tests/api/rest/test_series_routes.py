from datetime import timedelta

import pytest
from scipy.stats import chi2

from tests.api.rest.serving import all_items, client_for
from tests.monitor.store.filling import HOUR, START, add_sample, add_station, fill_hours


@pytest.fixture
def client(tmp_path, database_url):
    with client_for(tmp_path, database_url, now=START + 1.5 * HOUR, station={"timezone": "Europe/Zurich"}) as client:
        yield client


def add(client, *arguments, **options):
    return add_sample(client.station.store, client.station.id, *arguments, **options)


def betula(current):
    return next(value for value in current["values"] if value["taxon"] == "betula")


def test_current_keeps_its_shape_and_is_always_fresh(client):
    empty = client.get("/api/v1/current").json()
    add(client, START, {"betula": 7, "alnus": 1, "unknown": 2, "debris": 30})
    current = client.get("/api/v1/current").json()
    assert (empty.keys(), empty["stale"], empty["values"]) == (current.keys(), True, [])
    assert (current["start"], current["end"]) == ("2024-04-08T00:00:00Z", "2024-04-08T01:00:00Z")
    assert (current["age_seconds"], current["stale"], current["provisional"]) == (1800, False, False)
    value = betula(current)
    garwood = [chi2.ppf(0.025, 14) / 0.2, chi2.ppf(0.975, 16) / 0.2]
    assert [value["concentration"], value["lower"], value["upper"]] == pytest.approx([70, *garwood])
    assert {value["taxon"]: value["count"] for value in current["values"]} == {"alnus": 1, "betula": 7, "poaceae": 0}
    assert {group["taxon"]: group["count"] for group in current["groups"]}["total"] == 8
    assert current["unknown"]["count"] == 2
    client.station.clock.sleep(2 * 3600)
    assert client.get("/api/v1/current").json()["stale"]


def test_current_shows_an_outage_but_not_a_scan_that_has_only_begun(client):
    add(client, START - 2 * HOUR, {"betula": 7})
    add(client, START, finish=False)
    add(client, START + 500 * HOUR, {"betula": 99})
    assert betula(client.get("/api/v1/current").json())["count"] == 7
    add(client, START - HOUR, flags=["lamp_dead"])
    outage = client.get("/api/v1/current").json()
    assert (betula(outage)["concentration"], "lamp_dead" in outage["flags"]) == (None, True)
    add(client, START, {"betula": 3}, finish=False)
    begun = client.get("/api/v1/current").json()
    assert (betula(begun)["count"], begun["provisional"]) == (3, True)


def test_a_level_judges_the_running_day_and_never_an_hour(client):
    add(client, START, {"betula": 48})
    assert betula(client.get("/api/v1/current").json())["level"] is None
    for hours in range(1, 25):
        add(client, START - hours * HOUR, {"betula": 100 if hours == 24 else 0})
    value = betula(client.get("/api/v1/current").json())
    assert (value["mean_24h"], value["level"]) == (pytest.approx(20), "moderate")
    assert {item["level"] for item in all_items(client, "/api/v1/concentrations?resolution=1h")} == {None}
    day = client.get("/api/v1/concentrations?resolution=1d&taxon=Birke&zone=UTC").json()
    assert (day["level_scheme"], day["items"][0]["level"]) == ("meteoswiss", "moderate")


@pytest.mark.parametrize("resolution", ["sample", "3h", "1d", "1d&zone=Asia/Kolkata&day_start_hour=6"])
def test_pages_join_up_to_the_whole(client, resolution):
    fill_hours(client.station.store, "station", START, 50)
    fill_hours(client.station.store, "station", START + 120 * HOUR, 50)
    path = f"/api/v1/concentrations?taxon=birch,total&taxon=grass&resolution={resolution}"
    whole = client.get(path).json()
    assert whole["next"] is None
    assert all_items(client, f"{path}&limit=11") == whole["items"]
    assert [item["taxon"] for item in whole["items"][:3]] == ["betula", "total", "poaceae"]


def test_a_date_is_a_day_of_the_stations_zone(client):
    fill_hours(client.station.store, "station", START, 72)
    hours = all_items(client, "/api/v1/concentrations?taxon=betula&start=2024-04-09&end=2024-04-10T00:00+02:00")
    assert (len(hours), hours[0]["start"]) == (24, "2024-04-08T22:00:00Z")
    [day] = all_items(client, "/api/v1/concentrations?taxon=betula&start=2024-04-09&end=2024-04-10&resolution=1d")
    assert day["date"] == "2024-04-09"
    assert day["concentration"] == pytest.approx(sum(hour["concentration"] for hour in hours) / 24)


def test_an_etag_holds_until_a_value_changes(client):
    add(client, START, {"betula": 1}, finish=False)
    tags = {path: client.get(path).headers["etag"] for path in ("/api/v1/current", "/api/v1/concentrations")}
    client.station.clock.sleep(5)
    assert [client.get(path, headers={"If-None-Match": tags[path]}).status_code for path in tags] == [304, 304]
    add(client, START)
    assert [client.get(path, headers={"If-None-Match": tags[path]}).status_code for path in tags] == [200, 200]


def test_each_station_of_a_network_is_served_by_its_own_rules(client):
    store = client.station.store
    other = add_station(store, "other", levels="pollen.lu", simulated=True)
    add(client, START, {"betula": 1})
    add_sample(store, other, START - 23 * HOUR, {"betula": 6}, length=timedelta(days=1), simulated=True)
    network = client.get("/api/v1/network").json()["items"]
    assert [(c["station"], c["simulated"], betula(c)["count"]) for c in network] == [
        ("other", True, 6),
        ("station", False, 1),
    ]
    assert betula(client.get("/api/v1/current?station=other").json())["level"] == "high"
    listed = client.get("/api/v1/stations").json()["items"]
    assert [(station["id"], station["default_series"]) for station in listed] == [
        ("other", "simulated"),
        ("station", "instrument"),
    ]


def test_samples_and_grains_are_listed_newest_first(client):
    first = add(client, START, {"betula": 3, "debris": 2}, {"betula": 1})
    second = add(client, START + HOUR, {"betula": 2})
    samples = all_items(client, "/api/v1/samples?limit=1")
    assert [sample["id"] for sample in samples] == [second, first]
    assert client.get(f"/api/v1/samples/{first}").json() == samples[1]
    assert (samples[1]["counts"]["betula"], samples[1]["others"], samples[1]["fields"]) == (4, {"debris": 2}, 2)
    grains = all_items(client, "/api/v1/grains?taxon=Birch&limit=4")
    assert [grain["sample_id"] for grain in grains] == [second] * 2 + [first] * 4
    assert len(all_items(client, f"/api/v1/grains?sample={first}")) == 6
    reported = [taxon["id"] for taxon in client.get("/api/v1/taxa").json()["items"] if taxon["reported"]]
    assert reported == ["alnus", "betula", "poaceae"]


def test_a_correction_names_its_maker_and_can_be_reverted(client):
    add(client, START, {"betula": 5})
    body = {"kind": "void", "start": "2024-04-08", "end": "2024-04-09", "reason": "blocked inlet"}
    made = client.post("/api/v1/corrections", json=body).json()
    assert (made["samples"], betula(client.get("/api/v1/current").json())["concentration"]) == (1, None)
    revert = f"/api/v1/corrections/{made['correction']['id']}/revert"
    assert [client.post(revert).status_code for _ in range(2)] == [200, 409]
    assert betula(client.get("/api/v1/current").json())["concentration"] == pytest.approx(50)
    [record] = client.get("/api/v1/corrections").json()["items"]
    assert (record["made_by"], record["reverted_by"], record["reason"]) == ("token:test", "token:test", "blocked inlet")


def test_a_short_first_sample_is_current_until_a_whole_one_has_been_missed(tmp_path):
    devices = {"microscope": {"driver": "mock"}, "trap": {"driver": "mock"}}
    with client_for(tmp_path, now=START + 2 * HOUR, **devices) as client:
        add(client, START, {"betula": 7}, length=timedelta(minutes=5), simulated=True)
        assert not client.get("/api/v1/current").json()["stale"]
        client.station.clock.sleep(1800)
        assert client.get("/api/v1/current").json()["stale"]


def test_the_running_mean_says_that_it_holds_a_lower_bound(client):
    for hour in range(-20, 0):
        flags = ["overloaded"] * (hour == -9)
        add_sample(client.station.store, client.station.id, START + hour * HOUR, {"betula": 1}, flags=flags)
    current = client.get("/api/v1/current").json()
    assert (current["flags"], current["flags_24h"]) == ([], ["overloaded"])
