"""Where jobs run: processes on this machine, or a Dask cluster."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from pollenmon.monitor.station.configuration.root import Configuration
from pollenmon.monitor.station.dispatch.work import Parcel, report_ready
from pollenmon.monitor.station.status import Condition, Status
from pollenmon.pool import process_pool, usable_cores

RESTART_PAUSE_S = 5.0


class Workers(Protocol):
    def free(self) -> int:
        """How many more jobs can start now. Workers that were lost are replaced here."""

    def parcel(self, path: Path) -> Parcel: ...

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def is_jobs_fault(self, error: BaseException) -> bool:
        """Whether this failure counts against the job, and not against the way to the worker."""

    def status(self) -> Status: ...

    def close(self) -> None: ...


class _Process:
    """A pool of one, so that a job which kills its worker takes no other job with it."""

    def __init__(self) -> None:
        self.pool = process_pool(1)
        self.started_s = time.monotonic()
        self.loading: Future[Any] = self.pool.submit(report_ready)
        self.latest = self.loading

    @property
    def failure(self) -> BaseException | None:
        return self.loading.exception() if self.loading.done() else None

    @property
    def lost(self) -> bool:
        if self.failure:
            return time.monotonic() - self.started_s > RESTART_PAUSE_S
        return bool(self.pool._broken) and self.latest.done()

    @property
    def free(self) -> bool:
        return self.latest.done() and not self.failure

    def kill(self) -> None:
        # The executor has no public way to end a running job before Python 3.14.
        for process in list((self.pool._processes or {}).values()):
            process.kill()
        self.pool.shutdown(cancel_futures=True)


class LocalWorkers:
    def __init__(self, count: int) -> None:
        self._processes = [_Process() for _ in range(count)]
        self._failure: BaseException | None = None

    def free(self) -> int:
        for number, process in enumerate(self._processes):
            if process.loading.done():
                self._failure = process.failure
            if process.lost:
                process.kill()
                self._processes[number] = _Process()
        return sum(process.free for process in self._processes)

    def parcel(self, path: Path) -> Parcel:
        return path

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        process = next(process for process in self._processes if process.free)
        try:
            process.latest = process.pool.submit(work, *arguments)
        except BrokenExecutor:
            process.latest = Future()
            process.latest.set_exception(ConnectionError("the worker had already ended"))
        return process.latest

    def is_jobs_fault(self, error: BaseException) -> bool:
        return not isinstance(error, ConnectionError)

    def status(self) -> Status:
        readings = {"workers": float(sum(not process.failure for process in self._processes))}
        if self._failure is None:
            return Status((), readings)
        advice = "Check the installation and the free memory. Fields wait in the spool."
        return Status(
            [Condition("workers_down", "fault", f"A worker cannot start: {self._failure}", advice, "recognition")],
            readings,
        )

    def close(self) -> None:
        for process in self._processes:
            process.kill()


def worker_count(config: Configuration) -> int:
    """One core is left to the scan and the API."""
    return config.recognition.workers or max(usable_cores() - 1, 1)


def start_workers(config: Configuration) -> Workers:
    if config.cluster is None:
        return LocalWorkers(worker_count(config))
    from pollenmon.monitor.station.dispatch.cluster import ClusterWorkers

    return ClusterWorkers(config.cluster)


@contextmanager
def open_executor(config: Configuration) -> Iterator[Executor]:
    """For one long task such as training: the station's cluster if it has one, or else a local pool."""
    if config.cluster is None:
        with process_pool(worker_count(config)) as pool:
            yield pool
        return
    from pollenmon.monitor.station.dispatch.cluster import connect

    with connect(config.cluster) as client, client.get_executor(pure=False) as executor:
        yield executor
