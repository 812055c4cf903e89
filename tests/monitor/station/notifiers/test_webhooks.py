import base64

import pytest
from sqlalchemy import update
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from benchmarks.waiting import wait_until
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.station.configuration.notifiers import AlertSettings, WebhookSettings
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.health.announcer import QUIET_S, Announcer
from pollenmon.monitor.station.health.verdict import database_fault
from pollenmon.monitor.station.notifiers.alerts import Alerts
from pollenmon.monitor.station.notifiers.retrying import DeliveryError, Retrying
from pollenmon.monitor.station.notifiers.webhooks import Webhook
from pollenmon.monitor.store.operation.events import Event, add_events
from pollenmon.monitor.store.tables.values import counter
from tests.monitor.station.harness import at, running_station
from tests.monitor.station.health.reports import LAMP, SLIDES, report
from tests.monitor.store.filling import HOUR, START, add_sample

SECRET = "whsec_" + base64.b64encode(b"a key of twenty bytes").decode()
KEY = ("series", "resolution", "zone", "start", "taxon")


def webhook(station, receiver, **settings):
    return Webhook(station, WebhookSettings(url=receiver.url, secret=SECRET, **settings))


def measure(station, hour, birch):
    add_sample(station.store, station.id, START + hour * HOUR, {"betula": birch})


def mirror(messages):
    return {tuple(item[key] for key in KEY): item for message in messages for item in message["items"]}


def test_the_specifications_own_library_accepts_the_signature(client, receiver):
    measure(client.station, 0, 7)
    webhook(client.station, receiver, history=True).deliver()
    ((headers, body),) = receiver.posts
    items = Verifier(SECRET).verify(body, headers)["items"]
    assert [i["concentration"] for i in items if (i["taxon"], i["resolution"]) == ("betula", "sample")] == [70]
    with pytest.raises(WebhookVerificationError):
        Verifier(SECRET).verify(body.replace(b"betula", b"Betula"), headers)


@pytest.mark.parametrize("status", [503, 302])
def test_an_outage_and_a_restart_lose_nothing(client, receiver, status):
    webhook(client.station, receiver).deliver()
    receiver.status = status
    for hour in range(20):
        measure(client.station, hour, hour)
    with pytest.raises(DeliveryError, match=str(status)):
        webhook(client.station, receiver).deliver()
    receiver.status = 204
    for _ in range(2):
        webhook(client.station, receiver).deliver()
    assert len(receiver.messages) == 2
    assert mirror(receiver.messages) == mirror([client.get("/api/v1/changes").json()])


def test_a_new_receiver_is_spared_the_past_until_a_restore_makes_it_start_again(client, receiver):
    measure(client.station, 0, 7)
    hook = webhook(client.station, receiver)
    hook.deliver()
    assert receiver.messages == []
    with client.station.store.write() as db:
        db.execute(update(counter).values(epoch="abc123"))
    hook.deliver()
    assert [(message["reset"], bool(message["items"])) for message in receiver.messages] == [(True, True)]


def test_a_failing_receiver_becomes_a_warning_that_holds_no_secret(client, receiver):
    measure(client.station, 0, 7)
    receiver.status = 500
    service = Retrying("webhook_1", webhook(client.station, receiver, history=True).deliver, first_wait_s=0)
    first, _, (warning,) = service.run(), service.run(), service.run()
    assert (first, warning.message) == ([], "The webhook at 127.0.0.1 answers with status 500.")
    receiver.status = 204
    assert service.run() == []


def log(station, *events):
    with station.store.write() as db:
        add_events(db, station.id, [Event(START, *event) for event in events])


def test_alerts_come_once_and_together(client, receiver):
    log(client.station, ("raised", "old", "fault", "Before the receiver was set up."))
    alerts = Alerts(client.station, AlertSettings(url=receiver.url))
    alerts.deliver()
    log(client.station, ("raised", "lamp", "fault", "<!channel>"), ("note", "mode", "info", "Paused."))
    log(client.station, ("raised", "flow", "warning", "Low."))
    alerts.deliver()
    log(client.station, ("cleared", "lamp", "fault", "Dark."))
    alerts.deliver()
    assert [[event["code"] for event in message["events"]] for message in receiver.messages] == [["lamp", "flow"]]
    assert "Fault: &lt;!channel&gt;" in receiver.messages[0]["text"]
    Alerts(client.station, AlertSettings(url=receiver.url)).deliver()
    assert [(event["kind"], event["code"]) for event in receiver.messages[1]["events"]] == [("cleared", "lamp")]


def come_and_go(station, alerts, *conditions):
    announcer = Announcer(station)
    for holding in (conditions, ()):
        announcer.observe(holding)
        announcer.save(report(*holding), with_readings=False)
        alerts.deliver()
        station.clock.sleep(QUIET_S)


def test_a_receiver_of_faults_alone_also_hears_that_they_have_cleared(client, receiver):
    alerts = Alerts(client.station, AlertSettings(url=receiver.url, pause_s=0, severity="fault"))
    alerts.deliver()
    come_and_go(client.station, alerts, LAMP, SLIDES)
    told = [(event["kind"], event["code"]) for message in receiver.messages for event in message["events"]]
    assert told == [("raised", "lamp_dead"), ("cleared", "lamp_dead")]


def test_a_lost_database_is_alerted_once_and_without_the_event_log(client, receiver):
    alerts = Alerts(client.station, AlertSettings(url=receiver.url, pause_s=0))
    alerts.deliver()
    database = client.station.data_dir / "pollenmon.sqlite"
    moved = database.rename(database.with_name("moved"))
    for _ in range(4):
        alerts.deliver()
    moved.rename(database)
    come_and_go(client.station, alerts, database_fault(OSError("it is gone")))
    assert [[event["kind"] for event in message["events"]] for message in receiver.messages] == [
        ["raised"],
        ["cleared"],
    ]


def test_a_running_station_posts_its_values_and_its_faults(tmp_path, receiver):
    tables = {
        "webhooks": [{"url": receiver.url, "secret": SECRET}],
        "alerts": [{"url": receiver.url, "pause_s": 0}],
        "microscope": {"faults": [{"kind": "lamp_dead", "start": at(2), "end": at(9)}]},
    }
    with running_station(tmp_path, tables) as station:
        station.run_until(at(2.5))
        expected = mirror([station.get("/api/v1/changes")])
        wait_until(lambda: mirror(m for m in receiver.messages if m["type"] == "changes") == expected)
        wait_until(lambda: any("lamp" in message.get("text", "") for message in receiver.messages))
    assert expected
    assert all(message["simulated"] for message in receiver.messages)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"url": "file:///values", "secret": SECRET}, "webhooks.0.url: give an address"),
        ({"url": "https://example.org", "secret": "short"}, "webhooks.0.secret: a secret needs"),
        ({"url": "https://example.org"}, "webhooks.0.secret: this key is required"),
    ],
)
def test_bad_settings_name_their_key(tmp_path, table, cause):
    with pytest.raises(ConfigurationError, match=cause):
        parse_configuration({"webhooks": [table]}, tmp_path / "station.toml")
