"""Making a sample final, with what only the whole of it can show."""

from datetime import datetime

from sqlalchemy import Connection

from pollenmon.monitor.station.dispatch.darkness import went_dark
from pollenmon.monitor.station.source import SampleFinished
from pollenmon.monitor.store.measurements import results, samples
from pollenmon.monitor.store.measurements.counting import INVALID
from pollenmon.monitor.store.operation import jobs

FIELD_SET_ASIDE, FIELDS_DARK = "field_set_aside", "fields_dark"


def _too_many_lost(set_aside: int, fields_with_pollen: int) -> bool:
    """Fields fail in recognition for what they hold, so those that remain give a low count if many do."""
    return set_aside > min(fields_with_pollen, max(1, fields_with_pollen / 4))


def close_sample(db: Connection, sample_id: int, finished: SampleFinished, now: datetime) -> None:
    lost, flags = len(jobs.set_aside_jobs(db, sample_id)), set(finished.flags)
    if lost:
        flags.add(FIELD_SET_ASIDE)
        if _too_many_lost(lost, results.fields_with_pollen(db, sample_id)):
            flags.add(INVALID)
    if (fields := results.backgrounds(db, sample_id)) and went_dark(fields, results.least_lit_noise(db, sample_id)):
        flags |= {FIELDS_DARK, INVALID}
    failed = finished.failed_fields + lost
    samples.finish_sample(db, sample_id, now, flags=flags, target_reached=finished.target_reached, failed_fields=failed)
