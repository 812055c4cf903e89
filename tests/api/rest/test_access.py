import json
import re

import pytest
from fastapi.testclient import TestClient

from pollenmon.monitor.access.accounts import Accounts
from tests.api.rest.serving import client_for

PASSWORD = "a long enough password"
PAUSE = {"url": "/api/v1/mode", "json": {"mode": "paused"}}
PUBLIC = "changes concentrations current export health /metrics network seasons seasons/today stations stream taxa"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with client_for(tmp_path_factory.mktemp("station"), access={"hosts": ["Pollen.example.org"]}) as client:
        client.accounts = Accounts(client.station.data_dir)
        client.accounts.add_operator("operator", PASSWORD)
        yield client


@pytest.fixture
def visitor(served, request):
    """Each test's has an address of its own, and so its own share of failed logins."""
    return TestClient(served.app, base_url="http://localhost", client=(request.node.name, 1), follow_redirects=False)


def log_in(visitor, password=PASSWORD, **options):
    return visitor.post("/login", data={"username": "operator", "password": password}, **options)


def session_of(visitor):
    return json.loads(re.search(r'id="session">(.*?)</script>', visitor.get("/").text)[1])


def test_every_change_answers_401_without_a_login(served, visitor):
    paths = served.get("/openapi.json").json()["paths"]
    changes = [(method, path) for path, methods in paths.items() for method in methods if method != "get"]
    assert len(changes) >= 10
    for method, path in changes:
        for headers in ({}, {"Authorization": "Bearer pm_wrong"}):
            answer = visitor.request(method, re.sub(r"{\w+}", "1", path), content="{", headers=headers)
            assert (answer.status_code, answer.headers["content-type"]) == (401, "application/problem+json"), path


def reads(client):
    return [path for path, methods in client.get("/openapi.json").json()["paths"].items() if "get" in methods]


def answering(visitor, paths):
    return [path for path in paths if visitor.get(re.sub(r"{\w+}", "1", path)).status_code != 401]


def test_concentrations_are_public_and_every_other_route_is_not(served, visitor):
    assert visitor.get("/api/v1/current").status_code == 200
    internals = [path for path in reads(served) if path.removeprefix("/api/v1/") not in PUBLIC.split()]
    assert len(internals) >= 20
    assert answering(visitor, internals) == []


def test_a_private_station_answers_no_route(tmp_path):
    with client_for(tmp_path, access={"public": "nothing"}) as client:
        assert answering(TestClient(client.app, base_url="http://localhost"), [*reads(client), "/health"]) == []


@pytest.mark.parametrize(("public", "statuses"), [("nothing", [303, 401, 401]), ("everything", [200, 200, 200])])
def test_configuration_says_what_is_public(tmp_path, public, statuses):
    with client_for(tmp_path, access={"public": public}) as client:
        visitor = TestClient(client.app, base_url="http://localhost", follow_redirects=False)
        assert [visitor.get(path).status_code for path in ("/", "/api/v1/current", "/api/v1/grains")] == statuses
        assert visitor.put(**PAUSE).status_code == 401


def test_read_only_token_reads_internals_until_it_is_revoked(served, visitor):
    visitor.headers["Authorization"] = f"Bearer {served.accounts.add_token('scraper', read_only=True)}"
    assert visitor.get("/api/v1/samples").status_code == 200
    assert visitor.put(**PAUSE).status_code == 403
    served.accounts.revoke_token("scraper")
    assert visitor.get("/api/v1/samples").status_code == 401


def test_session_changes_the_station_only_from_its_own_page(visitor):
    cookie = log_in(visitor).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=lax" in cookie
    proof = {"X-CSRF-Token": session_of(visitor)["csrf"]}

    assert visitor.put(**PAUSE).status_code == 403
    assert visitor.put(**PAUSE, headers=proof | {"Origin": "http://elsewhere.example"}).status_code == 403
    assert visitor.put(**PAUSE, headers=proof | {"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert visitor.put(**PAUSE, headers=proof | {"Origin": "http://localhost"}).status_code == 200


def test_logging_out_ends_the_session_at_the_station(visitor):
    log_in(visitor)
    kept = dict(visitor.cookies)
    assert visitor.post("/logout", headers={"X-CSRF-Token": session_of(visitor)["csrf"]}).status_code == 204
    visitor.cookies.update(kept)
    assert visitor.get("/api/v1/samples").status_code == 401


def test_login_form_refuses_other_sites_and_large_bodies(visitor):
    assert log_in(visitor, headers={"Origin": "http://elsewhere.example"}).status_code == 403
    assert log_in(visitor, "x" * 5000).status_code == 413
    assert log_in(visitor, headers={"Transfer-Encoding": "chunked"}).status_code == 413
    assert not visitor.cookies


def test_failed_logins_are_limited_even_for_the_right_password(visitor):
    assert [log_in(visitor, "wrong").status_code for _ in range(5)] == [401] * 5
    refused = log_in(visitor)
    assert refused.status_code == 429
    assert 0 < int(refused.headers["retry-after"]) <= 300


def test_link_logs_in_and_a_wrong_one_does_not(served, visitor):
    assert visitor.get("/login?key=pm_wrong").status_code == 401
    assert session_of(visitor)["operator"] is None
    assert visitor.get(served.accounts.login_link("http://localhost")).headers["location"] == "/"
    assert session_of(visitor)["operator"] == "operator"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:8000", 200),
        ("[::1]:8000", 200),
        ("pollen.example.org", 200),
        ("elsewhere.example", 400),
        ("localhost.elsewhere.example:8000", 400),
        ("", 400),
    ],
)
def test_foreign_hosts_are_refused(visitor, host, status):
    assert visitor.get("/api/v1/current", headers={"Host": host}).status_code == status
