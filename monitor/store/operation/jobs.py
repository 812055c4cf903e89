"""The queue of record: one row for each field that waits for recognition, or was given up."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, select, update

from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.tables.operation import jobs

_j = jobs.c


def _job(sample_id: int, number: int) -> ColumnElement[bool]:
    return (_j.sample_id == sample_id) & (_j.number == number)


def add_jobs(db: Connection, sample_id: int, numbers: Collection[int]) -> None:
    if numbers:
        rows = [{"sample_id": sample_id, "number": number} for number in numbers]
        db.execute(upsert(db, jobs).on_conflict_do_nothing(), rows)


def queued_jobs(db: Connection, sample_id: int) -> set[int]:
    return set(db.scalars(select(_j.number).where(_j.sample_id == sample_id, _j.set_aside_at.is_(None))))


def set_aside_jobs(db: Connection, sample_id: int) -> set[int]:
    return set(db.scalars(select(_j.number).where(_j.sample_id == sample_id, _j.set_aside_at.is_not(None))))


def complete_job(db: Connection, sample_id: int, number: int) -> None:
    db.execute(delete(jobs).where(_job(sample_id, number)))


def note_failure(db: Connection, sample_id: int, number: int, error: str) -> int:
    """Gives how often the job has now failed."""
    failed = update(jobs).where(_job(sample_id, number)).values(failures=_j.failures + 1, error=error)
    failures: int = db.execute(failed.returning(_j.failures)).scalar_one()
    return failures


def set_job_aside(db: Connection, sample_id: int, number: int, now: datetime) -> None:
    db.execute(update(jobs).where(_job(sample_id, number)).values(set_aside_at=now))
