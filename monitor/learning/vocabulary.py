"""The labels that a person can give. The list is closed, so that a typing error never becomes a taxon."""

import difflib
from collections import Counter
from dataclasses import dataclass

from pollenmon.errors import InputError
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.labels.review import recent_labels, recognised_taxa
from pollenmon.taxa import ALLERGENIC, TAXA, UNCLASSIFIED, UNKNOWN, taxon_id

DEBRIS = "debris"
NOT_POLLEN = (DEBRIS, "spore", "fibre", "droplet", "dust")
_RECENT_SAMPLES = 48
_FIRST_TAXA = 7


@dataclass(frozen=True)
class Label:
    id: str
    english: str
    pollen: bool


@dataclass(frozen=True)
class Vocabulary:
    taxa: frozenset[str]
    others: frozenset[str]
    uses: Counter[str]

    def resolve(self, name: str) -> str:
        """The label that a person means by this name, in any case or by a synonym."""
        # A model's own class keeps the spelling of its folder.
        by_id = {
            taxon_id(label): label for label in (*sorted(self.others, reverse=True), *sorted(self.taxa, reverse=True))
        }
        if taxon_id(name) in by_id:
            return by_id[taxon_id(name)]
        close = difflib.get_close_matches(taxon_id(name), by_id, n=1, cutoff=0.75)
        advice = f"did you mean {close[0]}?" if close else "a new taxon must be listed in learning.taxa first"
        raise InputError(f"{name!r} is not a label: {advice}")

    def pooled(self, label: str) -> str:
        """For scoring: which kind of debris something is makes no difference to a concentration."""
        return label if label in self.taxa or label == UNKNOWN else DEBRIS

    def labels(self) -> list[Label]:
        """The taxa most in use, debris and unknown come first: the dashboard gives those nine a key each."""
        by_use = sorted(self.taxa, key=lambda taxon: (-self.uses[taxon], taxon not in ALLERGENIC, taxon))
        ordered = dict.fromkeys([*sorted(by_use[:_FIRST_TAXA]), DEBRIS, UNKNOWN, *sorted(self.taxa | self.others)])
        return [Label(id_, TAXA[id_].english if id_ in TAXA else "", id_ in self.taxa) for id_ in ordered]


def known_taxa(station: Station) -> frozenset[str]:
    """The labels that mean pollen."""
    with station.store.connect() as db:
        return frozenset({*TAXA, *recognised_taxa(db), *map(taxon_id, station.config.learning.taxa)})


def vocabulary(station: Station) -> Vocabulary:
    taxa = known_taxa(station)
    with station.store.read() as db:
        uses = recent_labels(db, station.id, _RECENT_SAMPLES)
    return Vocabulary(taxa, frozenset({*NOT_POLLEN, UNKNOWN, *uses}) - taxa - {UNCLASSIFIED}, uses)
