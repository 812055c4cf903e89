"""The pollen calendar as a soft prior: it tips a doubtful grain, and lets a clear one through."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from pollenmon.errors import InputError

EDGE_WEIGHT = 0.5
"""On the earliest start and the latest end on record."""
LEAST_WEIGHT = 0.1
"""Far from the season. A grain that was 99 % sure stays above 90 %."""
FADE_DAYS = 35
"""From the one to the other. Birch from far away has been measured five weeks before the local flowering."""

_YEAR_DAYS = 366
_FAMILIES = {"abies": "pinaceae", "picea": "pinaceae", "pinus": "pinaceae"}


def day_number(month: int, day: int) -> int:
    """The same for a date in every year."""
    return date(2000, month, day).timetuple().tm_yday


def _outside_weight(days_outside: int, days_on_record: int) -> float:
    if days_outside <= days_on_record:
        return float(EDGE_WEIGHT ** (days_outside / days_on_record))
    faded = min((days_outside - days_on_record) / FADE_DAYS, 1.0)
    return float(EDGE_WEIGHT * (LEAST_WEIGHT / EDGE_WEIGHT) ** faded)


@dataclass(frozen=True)
class Flowering:
    """Four day numbers, which may run through the new year."""

    earliest_start: int
    start: int
    end: int
    latest_end: int

    def __post_init__(self) -> None:
        offsets = [(day - self.earliest_start) % _YEAR_DAYS for day in (self.start, self.end, self.latest_end)]
        if offsets != sorted(offsets):
            raise InputError("the dates must follow each other: earliest start, start, end, latest end")

    def weight(self, day: int) -> float:
        if (day - self.start) % _YEAR_DAYS <= (self.end - self.start) % _YEAR_DAYS:
            return 1.0
        return max(
            _outside_weight((self.start - day) % _YEAR_DAYS, (self.start - self.earliest_start) % _YEAR_DAYS),
            _outside_weight((day - self.end) % _YEAR_DAYS, (self.latest_end - self.end) % _YEAR_DAYS),
        )


@dataclass(frozen=True)
class Calendar:
    flowering: Mapping[str, Flowering]
    """By taxon id."""

    def weights(self, day: date, taxa: Iterable[str] | None = None) -> dict[str, float]:
        """For these taxon ids, or all that it knows. What it does not know, debris included, weighs 1."""
        number = day_number(day.month, day.day)
        known = {taxon: flowering.weight(number) for taxon, flowering in self.flowering.items()}
        known = {genus: known[family] for genus, family in _FAMILIES.items() if family in known} | known
        return known if taxa is None else {taxon: known.get(taxon, 1.0) for taxon in taxa}
