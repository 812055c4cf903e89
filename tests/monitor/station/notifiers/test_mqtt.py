import json
import subprocess
from contextlib import closing, contextmanager

import jinja2
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from benchmarks.waiting import wait_until
from pollenmon.monitor.station.configuration.notifiers import MqttSettings
from pollenmon.monitor.station.notifiers.mqtt import MqttPublisher
from pollenmon.monitor.station.notifiers.retrying import DeliveryError
from tests.monitor.store.filling import HOUR, START, add_sample
from tests.needs import program
from tests.ports import free_port, is_open


@pytest.fixture
def port():
    return free_port()


@contextmanager
def broker(folder, port, anonymous="true"):
    settings = folder / "mosquitto.conf"
    settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous {anonymous}\nlog_dest none\n")
    with subprocess.Popen([program("mosquitto", "/usr/sbin"), "-c", settings]) as process:
        try:
            wait_until(lambda: is_open(port))
            yield
        finally:
            process.kill()


@contextmanager
def listening(port):
    """The last message on each topic."""
    heard, subscribed, listener = {}, [], Client(CallbackAPIVersion.VERSION2)
    listener.on_message = lambda _client, _data, message: heard.update({message.topic: message.payload})
    listener.on_subscribe = lambda *_: subscribed.append(True)
    listener.connect("127.0.0.1", port)
    listener.subscribe("#", qos=1)
    listener.loop_start()
    try:
        wait_until(lambda: subscribed)
        yield heard
    finally:
        listener.disconnect()
        listener.loop_stop()


def shown_state(heard, sensor):
    """What Home Assistant makes of the sensor's topic."""
    message = json.loads(heard.get(sensor["state_topic"], "{}"))
    return jinja2.Template(sensor["value_template"]).render(value_json=message)


def test_home_assistant_finds_a_sensor_that_is_unknown_when_stale_and_offline_at_the_end(client, tmp_path, port):
    station, topic = client.station, "homeassistant/sensor/pollenmon_station/betula/config"
    add_sample(station.store, station.id, START, {"betula": 7})
    publisher = MqttPublisher(station, MqttSettings(host="127.0.0.1", port=port))
    with broker(tmp_path, port):
        publisher.deliver()
        with listening(port) as heard:
            wait_until(lambda: topic in heard)
            sensor = json.loads(heard[topic])
            wait_until(lambda: shown_state(heard, sensor) == "70.0")
            wait_until(lambda: heard.get(sensor["availability_topic"]) == b"online")
            station.clock.sleep(3 * 3600)
            publisher.deliver()
            wait_until(lambda: shown_state(heard, sensor) == "None")
            publisher.close()
            wait_until(lambda: heard[sensor["availability_topic"]] == b"offline")
    assert sensor["unit_of_measurement"] == "grains/m³"


def test_changes_made_while_the_broker_was_down_arrive_afterwards(client, tmp_path, port):
    station = client.station
    with closing(MqttPublisher(station, MqttSettings(host="127.0.0.1", port=port))) as publisher:
        with broker(tmp_path, port):
            publisher.deliver()
        for hour in range(2):
            add_sample(station.store, station.id, START + hour * HOUR, {"betula": 3 + hour})
            with pytest.raises(DeliveryError):
                publisher.deliver()
        with broker(tmp_path, port), listening(port) as heard:
            publisher.deliver()
            wait_until(lambda: "pollenmon/station/status" in heard)
    items = json.loads(heard["pollenmon/station/changes"])["items"]
    assert [item["count"] for item in items if item["taxon"] == "betula"] == [3, 4]


def test_a_refused_login_is_named(client, tmp_path, port):
    publisher = MqttPublisher(client.station, MqttSettings(host="127.0.0.1", port=port))
    with broker(tmp_path, port, "false"), closing(publisher), pytest.raises(DeliveryError, match="Not authorized"):
        publisher.deliver()
