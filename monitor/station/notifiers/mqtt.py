"""Publishing to an MQTT broker."""

import queue
from contextlib import suppress

import orjson

from pollenmon.extras import needs_extra
from pollenmon.monitor.station.configuration.notifiers import MqttSettings
from pollenmon.monitor.station.configuration.settings import is_loopback
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.notifiers.cursors import ChangeFeed
from pollenmon.monitor.station.notifiers.home_assistant import retained_messages
from pollenmon.monitor.station.notifiers.retrying import DeliveryError
from pollenmon.monitor.store.values.current import CurrentReader
from pollenmon.monitor.store.values.series import find_series

with needs_extra("mqtt", "[mqtt]"):
    from paho.mqtt.client import Client
    from paho.mqtt.enums import CallbackAPIVersion
    from paho.mqtt.reasoncodes import ReasonCode

_TIMEOUT_S = 10


class MqttPublisher:
    def __init__(self, station: Station, settings: MqttSettings) -> None:
        self._station, self._settings = station, settings
        self._base = f"{settings.topic}/{station.code}"
        self._current = CurrentReader(station.store, station.now_for, station.interval_for)
        self._client: Client | None = None
        self._retained: dict[str, bytes] = {}
        self._feed = ChangeFeed(station, f"mqtt {settings.host} {self._base}", settings.resolutions, history=False)

    def deliver(self) -> None:
        self._feed.begin()
        if not (self._client and self._client.is_connected()):
            self.close()
            self._connect()
        self._feed.deliver(lambda message: self._publish({f"{self._base}/changes": orjson.dumps(message)}, False))
        with self._station.store.connect() as db:
            own = find_series(db, self._station.code)
        current = self._current.read(own.station, own.name)
        name = self._station.config.station.name
        messages = retained_messages(current, self._base, self._settings.discovery_topic, name)
        wanted = {topic: orjson.dumps(message) for topic, message in messages.items()}
        wanted[f"{self._base}/status"] = b"online"
        # An empty message withdraws a taxon that the model no longer has.
        changed = dict.fromkeys(self._retained.keys() - wanted.keys(), b"")
        self._publish(
            changed | {topic: body for topic, body in wanted.items() if self._retained.get(topic) != body}, True
        )
        self._retained = wanted

    def close(self) -> None:
        if self._client:
            with suppress(DeliveryError):
                self._publish({f"{self._base}/status": b"offline"}, True)
            self._client.disconnect()
            self._client.loop_stop()
        self._client = None
        # The broker may come back without what it had retained.
        self._retained = dict.fromkeys(self._retained, b"")

    def _failure(self, cause: object) -> DeliveryError:
        return DeliveryError(f"The MQTT broker at {self._settings.host} cannot be used: {cause}.")

    def _connect(self) -> None:
        settings, answers = self._settings, queue.SimpleQueue[ReasonCode]()
        tls = not is_loopback(settings.host) if settings.tls is None else settings.tls
        self._client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.put(reason)
        client.will_set(f"{self._base}/status", "offline", qos=1, retain=True)
        client.username_pw_set(settings.username, settings.password.get_secret_value() if settings.password else None)
        try:
            if tls:
                client.tls_set(str(settings.ca_file) if settings.ca_file else None)
            client.connect(settings.host, settings.port or (8883 if tls else 1883))
            client.loop_start()
            reason = answers.get(timeout=_TIMEOUT_S)
        except (OSError, queue.Empty) as error:
            hint = " (for a broker without TLS, set tls = false)" * tls
            raise self._failure(f"{str(error) or 'no answer'}{hint}") from None
        if reason.is_failure:
            raise self._failure(reason)

    def _publish(self, messages: dict[str, bytes], retain: bool) -> None:
        """Returns once the broker has acknowledged them all."""
        if not (self._client and self._client.is_connected()):
            raise self._failure("the link dropped")
        try:
            for receipt in [self._client.publish(topic, body, 1, retain) for topic, body in messages.items()]:
                receipt.wait_for_publish(_TIMEOUT_S)
                if not receipt.is_published():
                    raise self._failure("it does not acknowledge messages")
        except RuntimeError as error:
            raise self._failure(error) from None
