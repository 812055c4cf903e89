"""Workers on a Dask cluster. They share no disk with the station, so each job carries its data."""

import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import Any

from pollenmon.errors import ConfigurationError, PollenmonError
from pollenmon.extras import needs_extra
from pollenmon.monitor.station.configuration.recognition import ClusterSettings
from pollenmon.monitor.station.dispatch.work import Parcel, report_ready
from pollenmon.monitor.station.status import Condition, Status

with needs_extra("cluster", "[cluster]"):
    from distributed import Client, Security
    from distributed.comm.core import CommClosedError

CONNECT_TIMEOUT_S = 5.0
CHECK_EVERY_S = 2.0
JOBS_PER_THREAD = 2
"""One runs while the next is on its way."""

# Dask takes a field's bytes for a mistake.
warnings.filterwarnings("ignore", "Sending large graph")


class ClusterError(PollenmonError):
    """The scheduler cannot be reached."""


def _security(settings: ClusterSettings) -> Security | None:
    if not settings.scheduler.startswith("tls://"):
        return None
    for key in ("tls_ca_file", "tls_cert_file", "tls_key_file"):
        if (path := getattr(settings, key)) and not path.is_file():
            raise ConfigurationError(f"cluster.{key}: {path} does not exist")
    return Security(
        tls_ca_file=str(settings.tls_ca_file),
        tls_client_cert=str(settings.tls_cert_file),
        tls_client_key=settings.tls_key_file and str(settings.tls_key_file),
        require_encryption=True,
    )


def connect(settings: ClusterSettings) -> Client:
    security = _security(settings)
    try:
        return Client(settings.scheduler, security=security, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except OSError as error:
        cause = error.__cause__ or error
        raise ClusterError(f"The Dask scheduler at {settings.scheduler} cannot be reached: {cause}") from error


class ClusterWorkers:
    def __init__(self, settings: ClusterSettings) -> None:
        _security(settings)
        self._settings = settings
        self._client: Client | None = None
        self._running: list[Future[Any]] = []
        self._trial: Future[str] | None = None
        self._threads = 0
        self._checked_s = -CHECK_EVERY_S
        self._problem: str | None = None

    def free(self) -> int:
        if time.monotonic() - self._checked_s >= CHECK_EVERY_S:
            self._check()
            self._checked_s = time.monotonic()
        self._running = [future for future in self._running if not future.done()]
        return max(self._threads * JOBS_PER_THREAD - len(self._running), 0)

    def parcel(self, path: Path) -> Parcel:
        return path.read_bytes()

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        if self._client and self._client.status == "running":
            future = self._client.get_executor(pure=False).submit(work, *arguments)
        else:
            future.cancel()
            self._threads = 0
        self._running.append(future)
        return future

    def is_jobs_fault(self, error: BaseException) -> bool:
        return not isinstance(error, CancelledError | CommClosedError | ConnectionError)

    def status(self) -> Status:
        advice = "Start the Dask scheduler and its workers, or check [cluster]. Fields wait in the spool."
        conditions = [Condition("workers_down", "fault", self._problem, advice, "recognition")] if self._problem else []
        return Status(conditions, {"workers": self._threads})

    def close(self) -> None:
        for future in self._running:
            with suppress(InvalidStateError):
                future.cancel()
        if self._client:
            with suppress(OSError):
                self._client.close(timeout=CONNECT_TIMEOUT_S)
        self._client, self._trial, self._threads = None, None, 0

    def _check(self) -> None:
        try:
            if self._client is None or self._client.status != "running":
                self.close()
                self._client = connect(self._settings)
            scheduler: Any = self._client.scheduler
            threads = self._client.sync(scheduler.ncores, callback_timeout=CONNECT_TIMEOUT_S)
        except (OSError, RuntimeError, ClusterError) as error:
            self.close()
            self._problem = str(error) or "The Dask scheduler does not answer"
        else:
            self._problem = self._try_out() if threads else "The Dask cluster has no workers"
            self._threads = sum(threads.values()) if self._trial and self._trial.done() and not self._problem else 0

    def _try_out(self) -> str | None:
        """No field goes to a cluster on which every one would fail."""
        trial = self._trial = self._trial or self.submit(report_ready)
        if not trial.done():
            return None
        found = "no answer" if trial.cancelled() else trial.exception() or trial.result()
        if found == report_ready():
            return None
        self._trial = None
        return f"The Dask scheduler and its workers need pollenmon {report_ready()}, and gave: {found}"
