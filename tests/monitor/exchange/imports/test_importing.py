import pytest

from tests.api.rest.serving import all_items, client_for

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
    imported = pollenmon("import", real_data / "series" / name, "--json").json["imported"][0]
    assert (imported["start"][:13], imported["end"][:13]) == (start, end)


def test_each_station_of_an_atab_file_is_a_series(real_data, pollenmon, client):
    path = real_data / "series" / "meteoswiss-birch.atab"
    assert len(pollenmon("import", path, "--series", "ch", "--json").json["imported"]) == 9
    assert pollenmon("import", path, "--series", "basel", "--site", "pbs").code == 0
    basel = stored(client, "basel&taxon=betula")
    assert basel == stored(client, "ch-PBS&taxon=betula")
    assert (len(basel), basel[0][0], basel[-1][0]) == (120, 13, 36)
