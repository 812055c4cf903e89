"""The particles that have no name yet, in groups that a person can label at once."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from pollenmon.monitor.learning.likeness import groups_by_likeness
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.labels.review import awaiting_a_name
from pollenmon.taxa import UNCLASSIFIED, UNKNOWN

_READ, _MOST_GRAIN_LIKE, _MOST_OTHERS = 2000, 600, 300
LARGEST_GROUP = 60
"""As many as a person can check at a glance. The rest come round again."""


@dataclass(frozen=True)
class Group:
    grains: list[int]
    pollen_like: bool
    diameter_um: float


def unnamed_groups(station: Station) -> list[Group]:
    """Those that look like pollen first, then by size. Unclassified particles take precedence over unknown ones."""
    with station.store.read() as db:
        rows = awaiting_a_name(db, station.id, UNCLASSIFIED, _READ)
        rows += awaiting_a_name(db, station.id, UNKNOWN, _READ - len(rows))
    rows = [row for row in rows if row.embedding]
    grain_like, others = [row for row in rows if row.pollen_like], [row for row in rows if not row.pollen_like]
    comparable = defaultdict(list)
    for row in grain_like[:_MOST_GRAIN_LIKE] + others[:_MOST_OTHERS]:
        comparable[row.pollen_like, row.model_id, row.view, len(row.embedding)].append(row)
    groups = []
    for (pollen_like, *_), alike in comparable.items():
        for numbers in groups_by_likeness(np.stack([np.frombuffer(row.embedding, "<f4") for row in alike])):
            members = [alike[number] for number in numbers[:LARGEST_GROUP]]
            diameter_um = float(np.median([row.diameter_um for row in members]))
            groups.append(Group([row.id for row in members], pollen_like, diameter_um))
    return sorted(groups, key=lambda group: (not group.pollen_like, -len(group.grains)))
