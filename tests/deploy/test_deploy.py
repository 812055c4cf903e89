"""The files in deploy/, checked by the programs that read them."""

import re
import ssl
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
import trustme
import yaml

from benchmarks.waiting import wait_until
from pollenmon.monitor.access.accounts import Accounts
from pollenmon.monitor.station.configuration.root import load_configuration
from tests.monitor.station.harness import at, running_station
from tests.needs import program
from tests.ports import free_port, is_open

DEPLOY = Path(__file__).parents[2] / "deploy"
RULES = DEPLOY / "prometheus" / "rules.yml"


def check(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    return done.returncode, done.stdout + done.stderr


@contextmanager
def started(port, *command):
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: is_open(port) or process.poll() is not None)
            yield
        finally:
            process.terminate()


def test_systemd_accepts_the_unit_and_would_not_accept_a_misspelt_one(tmp_path):
    text = (DEPLOY / "systemd" / "pollenmon.service").read_text().replace("/opt/pollenmon", sys.prefix)
    unit, verify = tmp_path / "pollenmon.service", (program("systemd-analyze"), "verify", "--recursive-errors=no")
    unit.write_text(text)
    assert check(*verify, unit) == (0, "")
    unit.write_text(text.replace("WatchdogSec", "WatchdogSecs"))
    assert check(*verify, unit)[0] != 0


def test_promtool_accepts_the_rules_and_they_fire_when_they_should():
    promtool = program("promtool")
    for command in (
        ("check", "rules", RULES),
        ("check", "config", "--syntax-only", RULES.with_name("prometheus.yml")),
        ("test", "rules", Path(__file__).with_name("rules_test.yml")),
    ):
        code, output = check(promtool, *command)
        assert code == 0, output


def test_the_rules_use_only_metrics_that_a_station_gives(tmp_path):
    faults = [{"kind": "lamp_dead", "start": at(2), "end": at(9)}]
    with running_station(tmp_path, {"microscope": {"faults": faults}}) as station:
        station.run_until(at(2.5))
        metrics = station.client.get("/metrics").text
    assert set(re.findall(r"pollenmon_\w+", RULES.read_text())) <= set(re.findall(r"^\w+", metrics, re.M))
    assert check(program("promtool"), "check", "metrics", input=metrics) == (0, "")


def test_the_docs_explain_each_alert():
    guide = (DEPLOY.parent / "docs" / "deployment.md").read_text()
    alerts = [rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]]
    assert [alert for alert in alerts if f"`{alert}`" not in guide] == []


@pytest.mark.parametrize("path", sorted(DEPLOY.rglob("*.toml")), ids=lambda path: path.name)
def test_each_example_is_a_valid_station(path):
    assert load_configuration(path).has_source


def test_a_login_works_through_the_proxy_over_tls(tmp_path):
    nginx, inner, outer, authority = program("nginx", "/usr/sbin"), free_port(), free_port(), trustme.CA()
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(tmp_path / "key.pem")
    site = re.sub(r"/etc/letsencrypt/\S+pem", str(tmp_path / "key.pem"), (DEPLOY / "nginx/pollenmon.conf").read_text())
    site = site.replace("listen 443", f"listen 127.0.0.1:{outer}").replace(":8000", f":{inner}")
    scratch = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = tmp_path / "nginx.conf"
    settings.write_text(f"daemon off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {scratch}\n{site} }}")
    (tmp_path / "station.toml").write_text("")
    login = Accounts(tmp_path / "data").create_first_login()
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    with (
        started(inner, sys.executable, "-m", "pollenmon", "serve", "--config", tmp_path, "--port", str(inner)),
        started(outer, nginx, "-e", "stderr", "-c", settings),
        httpx2.Client(base_url=f"https://localhost:{outer}", verify=trust, trust_env=False, timeout=60) as browser,
    ):
        assert browser.get("/api/v1/grains").status_code == 401
        form = {"username": login.name, "password": login.password}
        answer = browser.post("/login", data=form, headers={"Origin": f"https://localhost:{outer}"})
        assert "secure" in answer.headers["set-cookie"].lower()
        assert browser.get("/api/v1/grains").status_code != 401
