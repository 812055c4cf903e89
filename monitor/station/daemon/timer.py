"""Repeating work at even intervals of real time, whatever is done to the computer's clock."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from pollenmon.clock import SystemClock
from pollenmon.monitor.station.clock_watch import JumpDetector

Repeated = tuple[Callable[[], object], float]
"""Work, and the seconds from one run to the next."""


class _Every(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own interval lists each run that a leap ahead has skipped: billions, for a clock set from 1970."""

    def __init__(self, seconds: float) -> None:
        self._interval = timedelta(seconds=seconds)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self._interval if previous_fire_time else now


class Timer:
    """Each piece of work runs at once, and then repeatedly, on a thread and never twice at a time."""

    def __init__(self, jobs: Sequence[Repeated]) -> None:
        self._jumps = JumpDetector(SystemClock())
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(len(jobs))},
            job_defaults={"misfire_grace_time": None},
        )
        for work, every_s in jobs:
            self._scheduler.add_job(work, _Every(every_s))
        self._scheduler.start()

    def follow_clock(self) -> None:
        """Call it often. After the clock is set back, the scheduler would wait until it has caught up."""
        if self._jumps.jumped_s() < 0:
            for job in self._scheduler.get_jobs():
                job.reschedule(job.trigger)

    def stop(self) -> None:
        self._scheduler.shutdown()
