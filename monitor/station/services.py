"""Work that the daemon repeats beside measuring."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.status import Condition


@dataclass(frozen=True)
class Service:
    """Runs every `every_s` real seconds on a thread, never twice at once, and reads what is due from the database."""

    name: str
    every_s: float
    run: Callable[[], Sequence[Condition]]
    """Returns what is wrong now. An exception becomes a warning, and the next run tries again."""
    close: Callable[[], None] = lambda: None


def build_services(station: Station) -> list[Service]:
    services: list[Service] = []
    return services
