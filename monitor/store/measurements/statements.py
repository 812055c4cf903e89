"""What a sample's sample.toml states, which its author may put right after the sample was counted."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, select, update

from pollenmon.monitor.store.measurements.counting import SUPERSEDED, republish
from pollenmon.monitor.store.measurements.samples import lock_sample
from pollenmon.monitor.store.tables.measurements import samples

_s = samples.c


@dataclass(frozen=True)
class Statement:
    air_volume_m3: float
    deposit_area_mm2: float
    collection_efficiency: float
    own_efficiency: bool
    origin: str | None
    read_as: str | None
    flags: list[str]


def statement_of(db: Connection, sample_id: int) -> Statement:
    query = select(*(_s[name] for name in Statement.__dataclass_fields__)).where(_s.id == sample_id)
    return Statement(*db.execute(query).one())


def restate(db: Connection, sample_id: int, statement: Statement) -> list[str]:
    """Publish the sample anew. Those that were counted from the same files are superseded, and their keys given."""
    series_id = lock_sample(db, sample_id).series_id
    db.execute(update(samples).where(_s.id == sample_id).values(asdict(statement)))
    same = select(_s.id, _s.key, _s.flags).where(_s.series_id == series_id, _s.origin == (statement.origin or ""))
    others = [row for row in db.execute(same) if row.id != sample_id and SUPERSEDED not in row.flags]
    for other in others:
        db.execute(update(samples).where(_s.id == other.id).values(flags=sorted([*other.flags, SUPERSEDED])))
    republish(db, [sample_id, *(other.id for other in others)])
    return [other.key for other in others]
