"""Handing waiting fields to the workers, and their results to the ledger."""

import logging
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pollenmon.errors import InputError
from pollenmon.monitor.station.dispatch.judge import Judge
from pollenmon.monitor.station.dispatch.ledger import Job, Ledger
from pollenmon.monitor.station.dispatch.work import Analysed, analyse, within
from pollenmon.monitor.station.dispatch.workers import Workers
from pollenmon.monitor.store.database import DatabaseUnavailableError

log = logging.getLogger(__name__)

MAX_UNRECORDED = 8
"""Results that may wait in memory for the database."""


@dataclass(frozen=True)
class _Running:
    future: Future[Analysed]
    taxa: tuple[str, ...]


def failure_of(future: Future[Any]) -> BaseException | None:
    return CancelledError() if future.cancelled() else future.exception()


def describe_failure(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
        return "its worker crashed, or took longer than recognition.job_timeout_s"
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


class Dispatcher:
    def __init__(
        self, ledger: Ledger, workers: Workers, judge: Judge, timeout_s: float, wake: Callable[[], None]
    ) -> None:
        self._ledger, self._workers, self._judge = ledger, workers, judge
        self._timeout_s, self._wake = timeout_s, wake
        self._running: dict[Job, _Running] = {}

    def step(self) -> None:
        """Workers are fed before each commit, so that they do not wait for the disk."""
        self._submit()
        for job, running in list(self._running.items()):
            if running.future.done():
                self._settle(job, running)
                del self._running[job]
                self._submit()
        self._ledger.finish_ready()

    def _submit(self) -> None:
        free = self._workers.free()
        if not free or sum(running.future.done() for running in self._running.values()) >= MAX_UNRECORDED:
            return
        for job in list(islice((job for job in self._ledger.waiting_jobs() if job not in self._running), free)):
            if not job.path.exists():
                self._ledger.fail(job, "its file has gone from the spool", final=True)
                continue
            model, prior = self._judge.model_for(job.started.simulated), self._judge.prior_at(job.started.start)
            parcels = self._workers.parcel(job.path), model and self._workers.parcel(model.path)
            future = self._workers.submit(within, self._timeout_s, analyse, *parcels, prior)
            future.add_done_callback(lambda _: self._wake())
            self._running[job] = _Running(future, model.taxa if model else ())

    def _settle(self, job: Job, running: _Running) -> None:
        if error := failure_of(running.future):
            if self._workers.is_jobs_fault(error):
                self._ledger.fail(job, describe_failure(error), final=isinstance(error, InputError))
        elif running.future.result().result.simulated and not job.started.simulated:
            self._ledger.fail(job, "the field is simulated, but its sample is marked as real", final=True)
        else:
            self._record(job, running)

    def _record(self, job: Job, running: _Running) -> None:
        """A result that cannot be stored holds up no other, unless it is the disk or the database that fails."""
        try:
            self._ledger.record(job, running.future.result(), running.taxa)
        except (DatabaseUnavailableError, OSError):
            raise
        except Exception as error:
            log.exception("a result could not be stored")
            self._ledger.fail(job, describe_failure(error), final=False)
