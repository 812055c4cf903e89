"""Exports that the daemon drops into folders."""

from collections.abc import Sequence
from datetime import timedelta

from pollenmon.errors import PollenmonError
from pollenmon.monitor.aerobiology.intervals import HOUR_US, from_us, to_us
from pollenmon.monitor.exchange.exports.exporting import ExportRequest, export, write_into
from pollenmon.monitor.exchange.exports.settings import ScheduledExport
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.status import Condition
from pollenmon.monitor.store.values.reading import Selection, read_page
from pollenmon.monitor.store.values.series import find_series

_MINUTE_US = HOUR_US // 60


class ExportSchedule:
    """Writes what is due now, so after a restart or an outage the newest file makes up for those that were missed."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._written: dict[int, object] = {}

    def run(self) -> Sequence[Condition]:
        self._station.prepare()
        conditions = []
        for number, entry in enumerate(self._station.config.exports, 1):
            try:
                self._drop_if_due(number, entry)
            except (PollenmonError, OSError) as error:
                message = f"The {entry.format} export to {entry.folder} failed: {error}"
                advice = f"Check that folder, and table {number} of [[exports]]. It is tried again by itself."
                conditions.append(Condition(f"export_{number}_failed", "warning", message, advice))
        return conditions

    def _drop_if_due(self, number: int, entry: ScheduledExport) -> None:
        station, every_us = self._station, entry.every_minutes * _MINUTE_US
        with station.store.read() as db:
            series = find_series(db, station.code, entry.series)
            now = station.now_for(series)
            end = from_us((to_us(now) - entry.delay_minutes * _MINUTE_US) // every_us * every_us)
            start = end - timedelta(entry.last_days)
            # A sample that is finished late, as after a queue, brings the same file again.
            recent, _ = read_page(db, series, Selection(start=end - timedelta(1), end=end), 1440)
        state = (series.id, end, int((~recent.provisional).sum()))
        if series.stamp and self._written.get(number) != state:
            part = (entry.resolution, entry.taxa, start.isoformat(), end.isoformat())
            request = ExportRequest(entry.format, *part, allow_simulated=entry.allow_simulated)
            name = entry.name.format(station=station.code, time=f"{end:%Y%m%dT%H%MZ}")
            write_into(entry.folder, name, export(station.store, series, request, now, station.config.ebas))
            self._written[number] = state
