"""Following a request for reprocessing to its end, from outside the daemon."""

import threading
from contextlib import ExitStack

from pollenmon.errors import ConflictError
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.reprocessing import Reprocessing, list_reprocessing
from pollenmon.monitor.station.dispatch.judge import Judge
from pollenmon.monitor.station.dispatch.reprocessor import Reprocessor
from pollenmon.monitor.station.dispatch.workers import start_workers
from pollenmon.monitor.station.lock import station_lock
from pollenmon.progress import Progress

POLL_S = 0.2


def see_through(station: Station, request: Reprocessing, progress: Progress) -> Reprocessing:
    """Where no daemon runs, or once it has stopped, this process takes its place and does the work."""
    woken, reprocessor = threading.Event(), None
    with ExitStack() as held:
        while request.ended_at is None:
            woken.clear()
            if reprocessor is None and _took_lock(station, held):
                workers = start_workers(station.config)
                held.callback(workers.close)
                reprocessor = Reprocessor(station, workers, Judge(station), woken.set)
            if reprocessor:
                reprocessor.look_for_work()
                reprocessor.step()
                for condition in workers.status().conditions:
                    raise ConflictError(f"{condition.message}. The request stays queued for the daemon.")
            with station.store.read() as db:
                request = next(found for found in list_reprocessing(db, station.id) if found.id == request.id)
            progress("Samples", request.revised + request.kept, request.samples)
            woken.wait(POLL_S)
    return request


def _took_lock(station: Station, held: ExitStack) -> bool:
    try:
        held.enter_context(station_lock(station.config))
    except ConflictError:
        return False
    return True
