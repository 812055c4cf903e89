import sqlite3

import pytest

from tests.api.rest.serving import client_for


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with client_for(tmp_path_factory.mktemp("station")) as client:
        yield client


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("concentrations?taxon=betulla_x", 404, "no taxon 'betulla_x'"),
        ("concentrations?start=2024-04-08T10:00", 422, "no UTC offset"),
        ("concentrations?start=08.04.2024", 422, "is no time"),
        ("concentrations?start=0001-01-01", 422, "outside the years"),
        ("concentrations?start=2024-04-09&end=2024-04-08", 422, "after the end"),
        ("concentrations?resolution=2h", 422, "resolution"),
        ("concentrations?zone=Mars/Olympus", 422, "no time zone"),
        ("concentrations?series=hirst", 404, "only instrument"),
        ("current?station=elsewhere", 404, "no station"),
        ("changes?since=yesterday", 422, "no cursor"),
        ("changes?since=abcdef-0-0", 410, "start again"),
        ("stream", 406, "Accept: text/event-stream"),
        ("samples/7", 404, "no sample 7"),
        ("nothing", 404, "Not Found"),
    ],
)
def test_a_refusal_is_a_problem_that_names_its_cause(client, path, status, cause):
    answer = client.get(f"/api/v1/{path}")
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert (answer.json()["status"], cause in answer.json()["detail"]) == (status, True), answer.text


def test_without_a_login_only_concentrations_are_served(client):
    anonymous = {"Authorization": ""}
    public, private = ["current", "concentrations", "changes", "taxa", "stations"], ["samples", "grains", "corrections"]
    statuses = [client.get(f"/api/v1/{path}", headers=anonymous).status_code for path in public + private]
    assert statuses == [200] * 5 + [401] * 3
    assert client.post("/api/v1/corrections", headers=anonymous).status_code == 401


def test_other_sites_may_read_but_not_write(client):
    origin = {"Origin": "https://forecast.example"}
    headers = client.get("/api/v1/current", headers=origin).headers
    assert (headers["access-control-allow-origin"], "access-control-allow-credentials" in headers) == ("*", False)
    assert client.options("/api/v1/corrections", headers=origin | {"Access-Control-Request-Method": "POST"}).is_error


def test_the_description_page_lists_each_route_and_loads_nothing(client):
    page = client.get("/docs").text
    assert all(path in page for path in client.get("/openapi.json").json()["paths"])
    assert "<script" not in page
    assert "//" not in page


def test_a_database_that_cannot_be_used_gives_503_and_no_internals(tmp_path):
    with client_for(tmp_path) as client:
        other = sqlite3.connect(tmp_path / "data" / "pollenmon.sqlite")
        other.execute("ALTER TABLE series RENAME TO gone")
        other.close()
        answer = client.get("/api/v1/current")
    assert (answer.status_code, "series" in answer.text) == (503, False)
