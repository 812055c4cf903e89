"""Finding, confirming and relabelling particles."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from pollenmon.errors import InputError
from pollenmon.monitor.learning.inspection import active_model
from pollenmon.monitor.learning.vocabulary import vocabulary
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.labels.edits import Edit, record_edit, undo_edit
from pollenmon.monitor.store.labels.review import Filter, Grain, gallery
from pollenmon.taxa import UNCLASSIFIED

MOST_AT_ONCE = 2000


def _resolved(station: Station, name: str) -> str:
    """The model is read only for a class of its own that has not been seen of late."""
    known = vocabulary(station)
    with suppress(InputError):
        return known.resolve(name)
    model = active_model(station)
    return replace(known, others=known.others.union(model.labels if model else ())).resolve(name)


def doubtful_particles(station: Station, wanted: Filter, limit: int, after: int | None = None) -> list[Grain]:
    """The filter's label may be in any spelling."""
    if wanted.label and wanted.label != UNCLASSIFIED:
        wanted = replace(wanted, label=_resolved(station, wanted.label))
    with station.store.read() as db:
        return gallery(db, station.id, wanted, limit, after)


def label_particles(station: Station, ids: Collection[int], name: str | None, operator: str) -> Edit:
    """Without a name, the label that each has now is confirmed."""
    if not 0 < len(ids) <= MOST_AT_ONCE:
        raise InputError(f"an edit takes 1 to {MOST_AT_ONCE} particles, not {len(ids)}")
    label = None if name is None else _resolved(station, name)
    with station.store.write() as db:
        return record_edit(db, station.id, ids, label, operator, station.clock.now())


def undo(station: Station, edit_id: int, operator: str) -> Edit:
    with station.store.write() as db:
        return undo_edit(db, station.id, edit_id, operator, station.clock.now())
