"""Running one training at a time, and keeping its record."""

import logging
import threading
import time
from dataclasses import asdict, replace
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from pollenmon.errors import ConflictError, PollenmonError
from pollenmon.monitor.learning.results import Candidate
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.labels.candidates import candidate_rows, start_candidate, update_candidate
from pollenmon.progress import Progress, no_progress

_LISTED = 20
_REPORT_EVERY_S = 1.0
_adapter = TypeAdapter(Candidate)
log = logging.getLogger(__name__)


def _lock(station: Station) -> FileLock:
    """Held for as long as a training runs. The system frees it when a process dies."""
    return FileLock(station.data_dir / "training.lock", thread_local=False)


def _is_training(station: Station) -> bool:
    try:
        with _lock(station).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _recorded(station: Station) -> list[Candidate]:
    with station.store.read() as db:
        return [_adapter.validate_python(dict(row)) for row in candidate_rows(db, station.id, _LISTED)]


def list_candidates(station: Station) -> list[Candidate]:
    """The newest first."""
    before = _recorded(station)
    if not before or before[0].state != "training" or _is_training(station):
        return before
    # It may have ended well since it was read. If not, its process died.
    cut_short = (before[0].id, "training")
    return [
        replace(one, state="interrupted") if (one.id, one.state) == cut_short else one for one in _recorded(station)
    ]


class Training:
    """Making one takes the station's turn to train; `run` or `start` must follow."""

    def __init__(self, station: Station, operator: str) -> None:
        self._station, self._lock, self._reported_s = station, _lock(station), 0.0
        try:
            self._lock.acquire(timeout=0.5)
        except Timeout:
            raise ConflictError("a candidate is being trained already") from None
        try:
            with station.store.write() as db:
                self.id = start_candidate(db, station.id, operator, station.clock.now())
        except BaseException:
            self._lock.release()
            raise

    def _record(self, **values: Any) -> None:
        with self._station.store.write() as db:
            update_candidate(db, self.id, **values)

    def run(self, progress: Progress = no_progress) -> None:
        """The work is done by worker processes, or by the cluster."""

        def report(stage: str, done: int, total: int) -> None:
            progress(stage, done, total)
            if time.monotonic() - self._reported_s > _REPORT_EVERY_S:
                self._reported_s = time.monotonic()
                self._record(remark=stage, progress=done / max(total, 1))

        try:
            from pollenmon.monitor.learning.teaching import teach
            from pollenmon.monitor.station.dispatch.workers import open_executor

            with open_executor(self._station.config) as executor:
                model_id, comparison = teach(self._station, executor, report)
            self._record(state="ready", remark="", progress=1.0, model_id=model_id, comparison=asdict(comparison))
        except Exception as error:
            is_plain = isinstance(error, PollenmonError | OSError)
            self._record(state="failed", remark=str(error) if is_plain else f"{type(error).__name__}: {error}")
            raise
        finally:
            self._lock.release()

    def start(self) -> None:
        """Run in the background. A station that stops does not wait for it."""

        def run_and_log() -> None:
            try:
                self.run()
            except Exception:
                log.exception("candidate %d was not trained", self.id)

        threading.Thread(target=run_and_log, name="training", daemon=True).start()
