"""Finding, confirming and relabelling particles."""

from collections.abc import Collection
from dataclasses import replace

from pollenmon.errors import InputError
from pollenmon.monitor.learning.vocabulary import vocabulary
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.edits import Edit, record_edit, undo_edit
from pollenmon.monitor.store.review import Filter, Grain, gallery
from pollenmon.taxa import UNCLASSIFIED

MOST_AT_ONCE = 2000


def doubtful_particles(station: Station, wanted: Filter, limit: int, after: int | None = None) -> list[Grain]:
    """The filter's label may be in any spelling."""
    if wanted.label and wanted.label != UNCLASSIFIED:
        wanted = replace(wanted, label=vocabulary(station).resolve(wanted.label))
    with station.store.read() as db:
        return gallery(db, station.id, wanted, limit, after)


def label_particles(station: Station, ids: Collection[int], name: str | None, operator: str) -> Edit:
    """Without a name, the label that each has now is confirmed."""
    if not 0 < len(ids) <= MOST_AT_ONCE:
        raise InputError(f"an edit takes 1 to {MOST_AT_ONCE} particles, not {len(ids)}")
    label = None if name is None else vocabulary(station).resolve(name)
    with station.store.write() as db:
        return record_edit(db, station.id, ids, label, operator, station.clock.now())


def undo(station: Station, edit_id: int, operator: str) -> Edit:
    with station.store.write() as db:
        return undo_edit(db, station.id, edit_id, operator, station.clock.now())
