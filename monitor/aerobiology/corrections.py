"""Corrections to a period, and what they do to a sample."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.values import CHECKED, CORRECTED, VOIDED

Kind = Literal["void", "flow", "area", "efficiency", "checked", "factor"]

_VALUES = {
    "flow": ("the true flow divided by the recorded one", 0.01, 100.0),
    "area": ("the deposit's true area in mm²", 0.0001, 100_000.0),
    "efficiency": ("the true collection efficiency", 0.001, 1.0),
    "factor": ("what the taxon's concentration is multiplied by", 0.001, 1000.0),
}
CHANGES_VOLUME = frozenset({"flow", "area", "efficiency"})


@dataclass(frozen=True)
class Correction:
    """A period that lacks a start or an end is open on that side."""

    kind: Kind
    start: datetime | None = None
    end: datetime | None = None
    taxon: str | None = None
    value: float | None = None

    def check(self) -> None:
        if self.kind in ("void", "checked") and not (self.start and self.end):
            raise InputError(f"a correction of the kind {self.kind} needs a start and an end")
        if self.kind in CHANGES_VOLUME and not (self.start or self.end):
            raise InputError(f"a correction of the kind {self.kind} needs a start, an end or both")
        if self.start and self.end and self.start >= self.end:
            raise InputError("the period must end after it starts")
        if (self.kind == "factor") != (self.taxon is not None):
            raise InputError("a correction factor needs a taxon, and no other kind takes one")
        if self.kind in _VALUES:
            meaning, least, most = _VALUES[self.kind]
            if not least <= (math.nan if self.value is None else self.value) <= most:
                raise InputError(f"the value is {meaning}, from {least:g} to {most:g}")
        elif self.value is not None:
            raise InputError(f"a correction of the kind {self.kind} takes no value")

    def applies_to(self, start: datetime, end: datetime) -> bool:
        """Voiding takes each sample that it touches, a check those wholly inside, the rest those centred inside."""
        first, last = self.start or start, self.end or end
        if self.kind == "void":
            return first < end and start < last
        if self.kind == "checked":
            return first <= start and end <= last
        return first <= start + (end - start) / 2 < last


@dataclass
class Effect:
    flags: set[str] = field(default_factory=set)
    flow_factor: float = 1.0
    deposit_area_mm2: float | None = None
    collection_efficiency: float | None = None
    factors: dict[str, float] = field(default_factory=dict)

    @property
    def voided(self) -> bool:
        return VOIDED in self.flags


def effect_on(start: datetime, end: datetime, corrections: Iterable[Correction]) -> Effect:
    """Of two corrections to the same thing the later holds, so that making one twice does no harm."""
    latest = {(c.kind, c.taxon): c.value for c in corrections if c.applies_to(start, end)}
    flags = {"void": VOIDED, "checked": CHECKED} | dict.fromkeys(CHANGES_VOLUME, CORRECTED)
    return Effect(
        {flags[kind] for kind, _ in latest if kind in flags},
        latest.get(("flow", None)) or 1.0,
        latest.get(("area", None)),
        latest.get(("efficiency", None)),
        {taxon: value for (_, taxon), value in latest.items() if taxon and value},
    )
