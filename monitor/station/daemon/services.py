"""Work that the daemon repeats beside measuring."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.daemon.export_schedule import ExportSchedule
from pollenmon.monitor.station.notifiers.alerts import Alerts
from pollenmon.monitor.station.notifiers.retrying import Retrying
from pollenmon.monitor.station.notifiers.webhooks import Webhook
from pollenmon.monitor.station.status import Condition


@dataclass(frozen=True)
class Service:
    """Runs every `every_s` real seconds on a thread, never twice at once, and reads what is due from the database."""

    name: str
    every_s: float
    run: Callable[[], Sequence[Condition]]
    """Returns what is wrong now. An exception becomes a warning, and the next run tries again."""
    close: Callable[[], None] = lambda: None


def _notifier(name: str, deliver: Callable[[], None], close: Callable[[], None] = lambda: None) -> Service:
    return Service(name, 2, Retrying(name, deliver).run, close)


def build_services(station: Station) -> list[Service]:
    services: list[Service] = []
    if station.config.exports:
        services.append(Service("exports", 10, ExportSchedule(station).run))
    for number, webhook in enumerate(station.config.webhooks, 1):
        services.append(_notifier(f"webhook_{number}", Webhook(station, webhook).deliver))
    for number, alerts in enumerate(station.config.alerts, 1):
        services.append(_notifier(f"alerts_{number}", Alerts(station, alerts).deliver))
    if station.config.mqtt:
        from pollenmon.monitor.station.notifiers.mqtt import MqttPublisher

        publisher = MqttPublisher(station, station.config.mqtt)
        services.append(_notifier("mqtt", publisher.deliver, publisher.close))
    return services
