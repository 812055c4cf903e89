"""One verdict on a station, with its reasons and what to do."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from pydantic import TypeAdapter
from sqlalchemy import Connection

from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.logs import redact
from pollenmon.monitor.station.status import Condition, Mode, Report
from pollenmon.monitor.store.database import DatabaseUnavailableError
from pollenmon.monitor.store.operation.health import saved_report
from pollenmon.monitor.store.values.series import find_series
from pollenmon.monitor.store.values.stations import list_stations

SILENT_AFTER_S = 60.0
Verdict = Literal["ok", "warning", "fault"]
report_adapter = TypeAdapter(Report)


@dataclass(frozen=True)
class Health:
    station: str
    status: Verdict
    """The worst of its conditions."""
    mode: Mode
    running: bool
    """Whether its daemon is."""
    simulated: bool
    model_id: str | None
    conditions: list[Condition]
    """Faults first."""
    readings: dict[str, float]


def database_fault(error: Exception) -> Condition:
    advice = "Start the database, end what locks it, or free its disk. Samples wait in the spool meanwhile."
    return Condition("database_unavailable", "fault", redact(str(error)), advice, "database")


def _health(code: str, report: Report) -> Health:
    conditions = sorted(report.conditions, key=lambda condition: (condition.severity != "fault", condition.code))
    status: Verdict = conditions[0].severity if conditions else "ok"
    return Health(
        code, status, report.mode, report.running, report.simulated, report.model_id, conditions, report.readings
    )


def _absent(last: Report | None, simulated: bool, why: Condition) -> Report:
    last = last or Report(datetime.now(UTC), "", False, simulated, "running", None, [], {})
    return replace(last, running=False, conditions=[why], readings={})


def is_alive(report: Report) -> bool:
    return report.running and abs((datetime.now(UTC) - report.written_at).total_seconds()) < SILENT_AFTER_S


def _as_of_now(last: Report | None, simulated: bool) -> Report:
    if last and is_alive(last):
        return last
    message = "The daemon has never run"
    if last:
        message = f"The daemon {'was last heard of' if last.running else 'stopped'} at {last.written_at:%F %R} UTC"
    advice = "Start it with `pollenmon run`, or see its log for why it ended."
    return _absent(last, simulated, Condition("daemon_stopped", "fault", message, advice))


def _stored_report(db: Connection, code: str) -> Report:
    series = find_series(db, code)
    saved = saved_report(db, series.station_id)
    return _as_of_now(saved and report_adapter.validate_python(saved), series.simulated)


def _network_report(db: Connection, codes: list[str]) -> Report:
    reports = {code: _stored_report(db, code) for code in codes}
    conditions = [
        replace(condition, message=f"{code}: {condition.message}")
        for code, report in reports.items()
        for condition in report.conditions
    ]
    running = any(report.running for report in reports.values())
    simulated = any(report.simulated for report in reports.values())
    return Report(datetime.now(UTC), "", running, simulated, "running", None, conditions, {})


def read_health(station: Station, code: str | None = None) -> Health:
    """Of this station, or of another in its database. A daemon answers for itself, also with no database.

    A network's server is no station itself, and answers with the conditions of all.
    """
    code = code or station.code
    is_own = code == station.code
    if station.live_report and is_own:
        return _health(code, station.live_report())
    try:
        with station.store.read() as db:
            codes = (
                [facts.code for facts in list_stations(db).values()]
                if is_own and not station.config.has_source
                else [code]
            )
            return _health(code, _stored_report(db, code) if code in codes else _network_report(db, codes))
    except DatabaseUnavailableError as error:
        return _health(code, _absent(None, station.config.simulated, database_fault(error)))
