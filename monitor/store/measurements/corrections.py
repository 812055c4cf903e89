"""Making and reverting corrections to a period. Neither is ever deleted, so the table is their audit trail."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from pollenmon.errors import ConflictError, InputError, NotFoundError
from pollenmon.monitor.aerobiology.corrections import CHANGES_VOLUME, Correction, Kind
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.measurements.samples import last_sample
from pollenmon.monitor.store.tables.measurements import corrections, samples
from pollenmon.monitor.store.values.reading import selected_taxa
from pollenmon.monitor.store.values.series import Series, lock_series
from pollenmon.taxa import is_taxon

MAX_REASON_LENGTH = 1000


@dataclass(frozen=True)
class CorrectionRecord:
    id: int
    kind: Kind
    start: datetime | None
    end: datetime | None
    taxon: str | None
    value: float | None
    reason: str
    made_by: str
    made_at: datetime
    reverted_by: str | None
    reverted_at: datetime | None


@dataclass(frozen=True)
class Outcome:
    """A correction, and the number of samples in its period."""

    correction: CorrectionRecord
    samples: int


_c = corrections.c
_RECORDS = select(*(_c[name] for name in CorrectionRecord.__dataclass_fields__))


def list_corrections(db: Connection, series: Series) -> list[CorrectionRecord]:
    """Oldest first, with those that were reverted."""
    return [CorrectionRecord(*row) for row in db.execute(_RECORDS.where(_c.series_id == series.id).order_by(_c.id))]


def _record(db: Connection, series: Series, correction_id: int) -> CorrectionRecord:
    row = db.execute(_RECORDS.where(_c.id == correction_id, _c.series_id == series.id)).first()
    if row is None:
        raise NotFoundError(f"the series {series.name} of {series.station} has no correction {correction_id}")
    return CorrectionRecord(*row)


def _samples_under(db: Connection, series: Series, correction: Correction) -> list[int]:
    query = select(samples.c.id, samples.c.start, samples.c.end).where(samples.c.series_id == series.id)
    if correction.start:
        reaching = last_sample(db, series.id, before=correction.start)
        query = query.where(samples.c.start >= (reaching.start if reaching else correction.start))
    if correction.end:
        query = query.where(samples.c.start < correction.end)
    return [id_ for id_, start, end in db.execute(query) if correction.applies_to(start, end)]


def _publish_period(db: Connection, series: Series, correction_id: int) -> Outcome:
    record = _record(db, series, correction_id)
    touched = _samples_under(db, series, Correction(record.kind, record.start, record.end))
    republish(db, touched, "volume" if record.kind in CHANGES_VOLUME else "nothing")
    return Outcome(record, len(touched))


def correct(db: Connection, series: Series, correction: Correction, *, reason: str, by: str, now: datetime) -> Outcome:
    """Put a correction in force, for samples yet to come too."""
    correction.check()
    if not 0 < len(reason.strip()) <= MAX_REASON_LENGTH or "\0" in reason:
        raise InputError(f"give a reason for the audit trail, as text of at most {MAX_REASON_LENGTH} characters")
    if series.imported:
        raise ConflictError(f"the series {series.name} is imported: correct its file and import that again")
    if correction.kind == "checked" and correction.start and correction.start >= now:
        raise InputError("a period cannot be signed off before it has passed")
    if correction.kind == "checked" and correction.end:  # Nobody has seen what is still to be measured.
        correction = replace(correction, end=min(correction.end, now))
    series = lock_series(db, series.id)
    if correction.taxon is not None:
        correction = replace(correction, taxon=selected_taxa(series, [correction.taxon])[0])
        if not is_taxon(correction.taxon or ""):
            raise InputError(f"{correction.taxon} is no single taxon: give a factor to each taxon in it")
    row = asdict(correction) | {"series_id": series.id, "reason": reason.strip(), "made_by": by, "made_at": now}
    correction_id = db.execute(insert(corrections).values(row).returning(_c.id)).scalar_one()
    return _publish_period(db, series, correction_id)


def revert(db: Connection, series: Series, correction_id: int, *, by: str, now: datetime) -> Outcome:
    """Take a correction out of force. Values return to what they would be without it, under a new revision."""
    lock_series(db, series.id)
    record = _record(db, series, correction_id)
    if record.reverted_at:
        raise ConflictError(f"correction {correction_id} was already reverted, by {record.reverted_by}")
    db.execute(update(corrections).where(_c.id == correction_id).values(reverted_by=by, reverted_at=now))
    return _publish_period(db, series, correction_id)
