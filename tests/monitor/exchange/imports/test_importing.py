import re

import numpy as np
import pytest

from tests.api.rest.serving import all_items, client_for
from tests.monitor.exchange.places import EBAS, PLACE
from tests.monitor.store.filling import START, add_sample

TABLE = "date,betula,wind\n2023-04-01,10,1\n2023-04-02,20,1\n"


def stored(client, series="trap"):
    return [
        (item["concentration"], item["revision"])
        for item in all_items(client, f"/api/v1/concentrations?series={series}")
    ]


def test_repeating_an_import_changes_nothing_and_a_corrected_file_revises(tmp_path, database_url):
    with client_for(tmp_path, database_url) as client:
        first, again = (client.post("/api/v1/imports?series=trap", content=TABLE).json() for _ in range(2))
        assert (first["imported"][0]["added"], first["skipped_columns"]) == (2, ["wind"])
        assert (again["imported"][0]["unchanged"], stored(client)) == (2, [(10, 1), (20, 1)])
        client.post("/api/v1/imports?series=trap", content=TABLE.replace(",20,", ",25,"))
        assert stored(client) == [(10, 1), (25, 2)]


def test_withdrawn_values_are_null_for_readers_and_mirrors_until_imported_again(tmp_path, database_url):
    with client_for(tmp_path, database_url) as client:
        client.post("/api/v1/imports?series=trap", content=TABLE)
        cursor = client.get("/api/v1/changes").json()["cursor"]
        answers = [client.post("/api/v1/imports/withdraw?series=trap&start=2023-04-02").json() for _ in range(2)]
        assert ([answer["withdrawn"] for answer in answers], stored(client)) == ([1, 0], [(10, 1), (None, 2)])
        changes = client.get(f"/api/v1/changes?since={cursor}").json()["items"]
        assert {(one["start"][:10], one["concentration"]) for one in changes} == {("2023-04-02", None)}
        assert {one["resolution"] for one in changes if "voided" in one["flags"]} == {"sample", "1d"}
        assert [event["code"] for event in all_items(client, "/api/v1/events")] == ["import_withdrawn"]
        client.post("/api/v1/imports?series=trap", content=TABLE)
        assert stored(client) == [(10, 1), (20, 3)]
        assert not any(item["flags"] for item in all_items(client, "/api/v1/concentrations?series=trap"))


def test_a_series_that_was_withdrawn_whole_is_no_default_until_it_is_imported_again(client):
    client.post("/api/v1/imports", content=TABLE)
    client.post("/api/v1/imports?series=trap", content=TABLE)
    for step, shown in (
        ("/withdraw?series=imported&end=2023-04-02", "imported"),
        ("/withdraw?series=imported&start=2023-04-02", "trap"),
        ("/withdraw?series=trap", "instrument"),
        ("?series=imported", "imported"),
    ):
        client.post(f"/api/v1/imports{step}", content=TABLE).raise_for_status()
        assert client.get("/api/v1/current").json()["series"] == shown


def test_only_an_imported_series_is_withdrawn(client, pollenmon):
    client.post("/api/v1/imports?series=trap", content=TABLE)
    assert pollenmon("withdraw", "--series", "trap", "--json").json == {"series": "trap", "withdrawn": 2}
    assert "void a period of it" in pollenmon("withdraw", "--series", "instrument").err
    assert "no series 'tarp'" in pollenmon("withdraw", "--series", "tarp").err


def test_files_that_name_no_series_make_one_which_is_shown_until_the_instrument_measures(client):
    client.post("/api/v1/imports?series=trap", content=TABLE.replace(",10,", ",99,"))
    for table in (TABLE, "date,betula\n2023-04-02,25\n2023-04-03,30"):
        client.post("/api/v1/imports", content=table)
    assert stored(client, "") == [(10, 1), (25, 2), (30, 1)]
    factor = {"kind": "factor", "taxon": "betula", "value": 2, "reason": "known from the last instrument"}
    assert client.post("/api/v1/corrections", json=factor).is_success
    add_sample(client.station.store, client.station.id, START, {"betula": 1})
    assert client.get("/api/v1/concentrations").json()["series"] != "imported"


def test_another_traps_file_replaces_nothing_unless_the_series_is_named(client):
    days = np.arange("2022-01-01", "2023-01-01", dtype="datetime64[D]")
    first, second = ("date,betula\n" + "".join(f"{day},{value}\n" for day in days) for value in (1, 2))
    client.post("/api/v1/imports", content=first)
    assert "would replace 365 values" in client.post("/api/v1/imports", content=second).json()["detail"]
    assert set(stored(client, "")) == {(1, 1)}
    client.post("/api/v1/imports?series=imported", content=second)
    assert set(stored(client, "")) == {(2, 2)}


def test_a_real_import_keeps_real_time_at_a_station_on_a_simulated_clock(tmp_path):
    mock = {"microscope": {"driver": "mock"}, "trap": {"driver": "mock"}, "clock": {"start": START}}
    with client_for(tmp_path, station=PLACE, ebas=EBAS, **mock) as client:
        client.post("/api/v1/imports", content="date,betula\n2025-04-01,10")
        assert client.get("/api/v1/current").json()["values"][0]["concentration"] == 10
        assert client.get("/api/v1/health").json()["simulated"] and "betula" not in client.get("/metrics").text
        revised = re.search(r"Revision date: +(\d{8})", client.get("/api/v1/export?format=ebas").text)
        assert revised[1] > "20250402"  # EBAS refuses a file that is older than its values


def test_a_value_becomes_current_once_its_interval_begins(client):
    client.post("/api/v1/imports?timezone=UTC", content="date,betula\n2024-04-10,10\n2024-04-11,20")
    for expected in (10, 20):
        assert client.get("/api/v1/current").json()["values"][0]["concentration"] == expected
        client.station.clock.sleep(86400)


def test_a_fault_in_the_last_station_leaves_nothing_of_the_first(client):
    hourly = "end,betula\n2023-04-01T01:00Z,1\n2023-04-01T02:00Z,1"
    assert client.post("/api/v1/imports?series=net-B", content=hourly).status_code == 200
    answer = client.post("/api/v1/imports?series=net", content="site,date,betula\nA,2023-04-01,1\nB,2023-04-01,1")
    assert answer.status_code == 409
    assert client.get("/api/v1/concentrations?series=net-A").status_code == 404


def test_an_import_needs_a_login_and_never_joins_the_instrument(client):
    assert "never merged" in client.post("/api/v1/imports?series=instrument", content=TABLE).json()["detail"]
    del client.headers["Authorization"]
    assert client.post("/api/v1/imports?series=trap", content=TABLE).status_code == 401


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("basel-daily-2023.csv", "2023-01-01T06", "2023-07-06T06"),
        ("meteoswiss-hourly-excerpt.csv", "2026-04-05T23", "2026-04-06T11"),
        ("meteoswiss-birch.atab", "2022-03-18T09", "2022-03-23T09"),
    ],
)
def test_meteoswiss_files_need_no_options(real_data, pollenmon, name, start, end):
    report = pollenmon("import", real_data / "series" / name, "--json").json
    imported = report["imported"][0]
    assert not any(column == "station" or column.startswith("kabetu") for column in report["skipped_columns"])
    assert (imported["start"][:13], imported["end"][:13]) == (start, end)


def test_each_station_of_an_atab_file_is_a_series(real_data, pollenmon, client):
    path = real_data / "series" / "meteoswiss-birch.atab"
    assert len(pollenmon("import", path, "--series", "ch", "--json").json["imported"]) == 9
    assert pollenmon("import", path, "--series", "basel", "--site", "pbs").code == 0
    basel = stored(client, "basel&taxon=betula")
    assert basel == stored(client, "ch-PBS&taxon=betula")
    assert (len(basel), basel[0][0], basel[-1][0]) == (120, 13, 36)
