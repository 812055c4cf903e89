"""Which examples are held out together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.classifiers.common import Indices
from pollenmon.monitor.training.census import Entry

_BLOCKS = 10


@dataclass(frozen=True)
class Split:
    folds: int = 5
    """Stratified, and in the order of the files' names."""
    leave_one_out: bool = False
    """One example at a time, or one slide or recording where those are kept apart."""
    by_slide: bool = False
    by_name: str | None = None
    """A regular expression. Files stay together whose names give the same match, or the same first group."""

    def __post_init__(self) -> None:
        if self.by_slide and self.by_name:
            raise InputError("keep either slides or a name pattern apart, not both")
        if self.folds < 2:
            raise InputError("cross-validation needs at least 2 folds")
        try:
            re.compile(self.by_name or "")
        except re.error as error:
            raise InputError(f"{self.by_name!r} is not a regular expression: {error}") from error

    def recording(self, entry: Entry) -> str:
        place = f"{entry.example.label}/{entry.example.title}"
        if self.by_name is None:
            if not entry.slide:
                raise InputError(f"{place} notes no slide: keep a pattern in the file names apart with --by-name")
            return entry.slide
        if not (match := re.search(self.by_name, entry.example.title)):
            raise InputError(f"the name of {place} does not match {self.by_name!r}")
        return next(filter(None, match.groups()), match[0])


@dataclass(frozen=True, eq=False)
class Plan:
    scheme: str
    blocks: list[list[Indices]]
    """Sets of held-out examples. A block's settings are chosen without any of its sets."""


def _recordings(entries: Sequence[Entry], split: Split) -> Indices:
    names = [split.recording(entry) for entry in entries]
    seen: dict[str, set[str]] = {}
    for entry, name in zip(entries, names, strict=True):
        seen.setdefault(entry.example.label, set()).add(name)
    if single := [label for label, own in seen.items() if len(own) < 2]:
        raise InputError(f"to keep recordings apart each class needs two or more, but {', '.join(single)} has one")
    return np.unique(names, return_inverse=True)[1]


def plan_folds(entries: Sequence[Entry], split: Split) -> Plan:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    classes = np.unique([entry.example.label for entry in entries], return_inverse=True)[1]
    smallest = int(np.bincount(classes).min())
    if split.by_slide or split.by_name:
        recordings, unit = _recordings(entries, split), "slide" if split.by_slide else "recording"
        count = int(recordings.max()) + 1
        if split.leave_one_out or count <= split.folds:
            return Plan(f"leave one {unit} out", [[np.flatnonzero(recordings == one)] for one in range(count)])
        splits = StratifiedGroupKFold(min(split.folds, smallest)).split(classes, classes, recordings)
        blocks = [[held] for _, held in splits if len(held)]
        return Plan(f"{len(blocks)}-fold, {unit}s kept apart", blocks)
    folds = min(_BLOCKS if split.leave_one_out else split.folds, smallest)
    held_out = [held for _, held in StratifiedKFold(folds).split(classes, classes)]
    if split.leave_one_out:
        return Plan("leave-one-out", [list(held[:, None]) for held in held_out])
    return Plan(f"stratified {folds}-fold", [[held] for held in held_out])
