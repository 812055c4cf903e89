"""The daemon: a source fills the spool, workers judge its fields, and this process alone commits them."""

import logging
import threading
import time
from contextlib import ExitStack, suppress
from datetime import datetime
from typing import Self

from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.models import active_model_id, adopt_configured_model, configured_model
from pollenmon.monitor.station.control.modes import current_mode
from pollenmon.monitor.station.daemon import systemd
from pollenmon.monitor.station.daemon.housekeeping import Housekeeper, remove_partial_files
from pollenmon.monitor.station.daemon.loops import Guarded, Loop
from pollenmon.monitor.station.daemon.services import Service, build_services
from pollenmon.monitor.station.daemon.sources import build_source
from pollenmon.monitor.station.daemon.stepping import Pacer
from pollenmon.monitor.station.daemon.timer import Repeated, Timer
from pollenmon.monitor.station.dispatch.dispatcher import Dispatcher
from pollenmon.monitor.station.dispatch.judge import Judge
from pollenmon.monitor.station.dispatch.ledger import Ledger
from pollenmon.monitor.station.dispatch.reprocessor import Reprocessor
from pollenmon.monitor.station.dispatch.workers import Workers, start_workers
from pollenmon.monitor.station.health.reporter import Reporter
from pollenmon.monitor.station.sampling.sampler import Sampler
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.status import Mode, Status
from pollenmon.monitor.store.database import DatabaseUnavailableError

log = logging.getLogger(__name__)

POLL_S, STEPPED_POLL_S = 0.25, 0.03
ORDERS_EVERY_S = 0.5
REPORT_EVERY_S = 1.0
HOUSEKEEPING_EVERY_S = 60.0
STOP_TIMEOUT_S = 20.0


class Daemon:
    """It runs on threads of its own while its `with` block lasts, for which its caller holds the station's lock.

    Unless it is `paced`, the caller also steps a simulated station's clock.
    """

    def __init__(self, station: Station, paced: bool = True, workers: Workers | None = None) -> None:
        self.station, config = station, station.config
        self._paced, self._given_workers = paced, workers
        retention, folder = config.retention, station.data_dir / "spool"
        self.spool = Spool(folder, retention.spool_gb * 1e9, retention.min_free_gb * 1e9)
        self._new_model = configured_model(config)
        self._judge, self._ledger = Judge(station), Ledger(station, self.spool)
        self._reporter = Reporter(station, self.spool)
        self._poll_s = STEPPED_POLL_S if config.clock else POLL_S
        self._sampling = Loop("source", self._poll_source, self._poll_s)
        self._measuring = Loop("dispatch", self._measure, self._poll_s)
        self._reporting = Guarded("report", self._reporter.record, "warning")
        self._housekeeper = Housekeeper(station, self._ledger.stored_bytes)
        self._housekeeping = Guarded("housekeeping", self._housekeeper.run, "warning")
        self._reporting_lock = threading.Lock()
        self._orders_s = self._adopted_s = -float("inf")
        self._polled: tuple[datetime, Mode] | None = None
        self._parts = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as parts:
            self._start(parts)
            self._parts = parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    @property
    def source_is_idle(self) -> bool:
        """Whether the source has seen the present station time and mode, and has nothing in hand."""
        return self._polled == (self.station.clock.now(), self._reporter.mode) and self._source.idle

    @property
    def is_idle(self) -> bool:
        return self.source_is_idle and not self.spool.sample_folders()

    def wake(self) -> None:
        """Look at the clock and the commands now, instead of at the next poll."""
        self._orders_s = -float("inf")
        self._sampling.wake()
        self._measuring.wake()

    def record_health(self) -> None:
        with self._reporting_lock:
            self._reporting.run()

    def _start(self, parts: ExitStack) -> None:
        station, config = self.station, self.station.config
        self.spool.tidy()
        remove_partial_files(station)
        self._source = build_source(station, self.spool, self._judge.path_for_scanning)
        parts.callback(self._sign_off)
        parts.callback(self._source.close)
        if isinstance(self._source, Sampler):
            self._reporter.mode = self._source.mode
        with suppress(DatabaseUnavailableError):  # Sampling does not wait for it.
            self._reporter.sign_on()
        workers = self._given_workers or start_workers(config)
        parts.callback(workers.close)
        wake = self._measuring.wake
        self._dispatcher = Dispatcher(self._ledger, workers, self._judge, config.recognition.job_timeout_s, wake)
        self._reprocessor = Reprocessor(station, workers, self._judge, wake)
        self._reporter.parts += [self._source.status, workers.status, self._judge.status, self._queue_status]
        self._reporter.parts += [self._sampling.status, self._measuring.status, self._reporting.status]
        self._reporter.parts += [self._housekeeping.status]
        # A station that was paused must know it before anything moves.
        Guarded("dispatch", self._follow_orders, "fault").run()
        loops = [self._sampling, self._measuring]
        if config.clock and self._paced:
            pacer = Pacer(station.clock, config.sampling.interval, config.clock.rate, lambda: self.is_idle)
            loops.append(Loop("clock", pacer.step, self._poll_s))
        self._schedule(parts, build_services(station))
        for loop in loops:
            loop.start()
            parts.callback(loop.stop, STOP_TIMEOUT_S)
        if not isinstance(self._source, Sampler):
            parts.callback(self._source.close)  # Cuts a long sample short, so that its loop can stop.
        station.live_report = self._reporter.report

    def _schedule(self, parts: ExitStack, services: list[Service]) -> None:
        jobs: list[Repeated] = [
            (self.record_health, REPORT_EVERY_S),
            (self._feed_watchdog, REPORT_EVERY_S),
            (self._housekeeping.run, HOUSEKEEPING_EVERY_S),
        ]
        for service in services:
            guarded = Guarded(service.name, service.run, "warning")
            self._reporter.parts.append(guarded.status)
            jobs.append((guarded.run, service.every_s))
            parts.callback(service.close)
        self._timer = Timer(jobs)
        parts.callback(self._timer.stop)

    def _poll_source(self) -> None:
        now, mode = self.station.clock.now(), self._reporter.mode
        if isinstance(self._source, Sampler):
            self._source.mode = mode
            self._source.poll()
        elif mode == "running":
            self._source.poll()
        self._polled = now, mode

    def _measure(self) -> None:
        self._timer.follow_clock()
        self.station.prepare()
        if time.monotonic() - self._orders_s >= ORDERS_EVERY_S:
            self._follow_orders()
        if time.monotonic() - self._adopted_s >= self._poll_s:
            self._ledger.adopt()
            self._adopted_s = time.monotonic()
        self._dispatcher.step()
        if self._housekeeper.is_overdue:
            self._housekeeping.run()
        self._reprocessor.step()

    def _follow_orders(self) -> None:
        self._reporter.sign_on()
        station, station_id = self.station, self.station.id
        if self._new_model:
            adopt_configured_model(station, self._new_model)
            self._new_model = None
        with station.store.read() as db:
            self._reporter.mode, self._reporter.model_id = current_mode(db, station_id), active_model_id(db, station_id)
        self._judge.follow(self._reporter.model_id)
        self._reprocessor.look_for_work()
        self._orders_s = time.monotonic()

    def _queue_status(self) -> Status:
        return Status((), {"queued_fields": self._ledger.queued})

    def _feed_watchdog(self) -> None:
        if not (self._sampling.stalled or self._measuring.stalled):
            systemd.notify("WATCHDOG=1")

    def _sign_off(self) -> None:
        self.station.live_report = None
        Guarded("report", self._reporter.sign_off, "warning").run()
        log.info("the daemon has stopped")
