"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.connection import wait

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None:
        wait([parent.sentinel])
        os._exit(1)


def _start_worker() -> None:
    from threadpoolctl import threadpool_limits

    # The settings hold libraries that load later; threadpoolctl holds those that already have.
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def process_pool(workers: int | None = None) -> ProcessPoolExecutor:
    """One single-threaded worker per core by default. The workers open no port and end with their parent."""
    return ProcessPoolExecutor(workers or usable_cores(), multiprocessing.get_context("spawn"), _start_worker)
