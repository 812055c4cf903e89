"""Taxa: their permanent ids, the names that people give them, their groups, and other networks' codes."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pollenmon.errors import InputError

UNKNOWN = "unknown"
"""The label of a particle that resembles no reference class."""
UNCLASSIFIED = "unclassified"
"""The label of a particle that no model has judged."""
TOTAL = "total"
"""All taxa of pollen together."""
MAX_ID_LENGTH = 64


@dataclass(frozen=True)
class Taxon:
    """A code is None where that vocabulary has none. Taxa that share a code are summed under it."""

    id: str
    name: str
    english: str
    allergenic: bool
    habit: str
    ebas_component: str | None
    wmo_c14: str | None
    wigos_variable: str | None
    meteoswiss_prefix: str | None
    dwd_key: str | None
    four_letter_code: str | None
    silam_species: str | None
    synonyms: tuple[str, ...]


def _slug(name: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", unaccented)))


def _read_taxon(row: dict[str, str]) -> Taxon:
    name, english, habit = row.pop("name"), row.pop("english"), row.pop("habit")
    allergenic, synonyms = bool(row.pop("allergenic")), tuple(row.pop("synonyms").split("|"))
    codes = {column: code or None for column, code in row.items()}
    return Taxon(_slug(name), name, english, allergenic, habit, synonyms=synonyms, **codes)


_TABLE = Path(__file__).with_suffix(".csv").read_text(encoding="utf-8")
TAXA: dict[str, Taxon] = {taxon.id: taxon for taxon in map(_read_taxon, csv.DictReader(_TABLE.splitlines()))}

ALLERGENIC = frozenset(taxon.id for taxon in TAXA.values() if taxon.allergenic)
"""The taxa that pollen services forecast for people with allergies."""
PAPER_ALLERGENIC = frozenset({"alnus", "alnus_viridis", "artemisia", "betula", "corylus", "poaceae", "secale"})
"""The allergologically relevant taxa in Table 1 of Ronneberger et al. 2002."""

GROUPS: dict[str, frozenset[str]] = {
    "all_trees": frozenset(taxon.id for taxon in TAXA.values() if taxon.habit == "tree"),
    "all_grasses": frozenset(taxon.id for taxon in TAXA.values() if taxon.habit == "grass"),
    "all_herbs": frozenset(taxon.id for taxon in TAXA.values() if taxon.habit == "herb"),
    "betulaceae": frozenset({"alnus", "alnus_viridis", "betula", "carpinus", "corylus", "ostrya"}),
    "allergenic": ALLERGENIC,
}
"""Sums of taxa that are published beside them, as `TOTAL` is."""

_OTHER_NAMES = {
    TOTAL: ("total pollen", "pollen total", "all pollen", "sum", "Summe", "Gesamt"),
    "all_trees": ("trees", "tree"),
    "all_herbs": ("herbs", "weeds", "weed"),
}


def _ids_by_name() -> dict[str, str]:
    ids = {_slug(name): id_ for id_, names in _OTHER_NAMES.items() for name in names}
    for taxon in TAXA.values():
        for name in (taxon.name, taxon.english, taxon.four_letter_code, taxon.dwd_key, *taxon.synonyms):
            if name:
                ids[_slug(name)] = taxon.id
    return ids | {id_: id_ for id_ in (TOTAL, *GROUPS)}


_IDS = _ids_by_name()


def known_id(name: str) -> str | None:
    """The id of a listed taxon, a group or the total, from any usual spelling of its name."""
    return _IDS.get(re.sub(r"_spp?$", "", _slug(name)))


def taxon_id(name: str) -> str:
    """The id for any name. One that is not listed here is its own taxon: "Zea mays" gives `zea_mays`."""
    id_ = known_id(name) or _slug(name)
    if not 0 < len(id_) <= MAX_ID_LENGTH:
        raise InputError(f"{name[:80]!r} cannot name a taxon: use 1 to {MAX_ID_LENGTH} letters or digits")
    return id_


def display_name(id_: str) -> str:
    if id_ in TAXA:
        return TAXA[id_].name
    return "Total pollen" if id_ == TOTAL else id_.replace("_", " ").capitalize()


def is_taxon(id_: str) -> bool:
    """False for the ids that are published beside the taxa: sums, and `unknown`."""
    return id_ not in (TOTAL, UNKNOWN, UNCLASSIFIED) and id_ not in GROUPS


def sums_of(taxa: Iterable[str]) -> dict[str, list[str]]:
    """The total, and each group that has more than one of these taxa, with its members among them."""
    present = sorted(filter(is_taxon, taxa))
    groups = {group: [id_ for id_ in present if id_ in members] for group, members in GROUPS.items()}
    sums = {group: members for group, members in groups.items() if len(members) > 1}
    return sums | {TOTAL: present} if present else {}
