"""Which columns of a table hold the times, the taxa and their concentrations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pollenmon.errors import InputError
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.tables import Table, column_key
from pollenmon.taxa import TAXA, known_id, taxon_id

_DATE = ("date", "datum", "day", "tag", "jour", "fecha", "data")
_CLOCK = ("time", "hour", "zeit", "uhrzeit", "stunde", "heure", "hora", "ora")
_STAMP = ("reference_timestamp", "termin", "timestamp", "datetime", "date_time", "time_stamp", "zeitstempel")
_START = ("start", "from", "begin", "von", "beginn", "début")
_END = ("end", "to", "stop", "until", "bis", "ende", "fin")
_PARTS = (("year", "yyyy", "jahr"), ("month", "mm", "monat"), ("day", "dd", "tag"))
_TAXON = ("taxon", "taxa", "species", "pollen_type", "type", "genus", "allergen", "parameter", "pollen", "art")
_VALUE = ("concentration", "value", "konzentration", "conc", "wert", "count", "amount")
_SITE = ("station_abbr", "nat_abbr", "station", "station_id", "site", "location", "standort")

_UNIT = re.compile(r"(?:^|_)(?:pollen|grains?|no|n|p|1)?_?(?:per_)?m_?[3³]$")
_FILLER = re.compile(r"^pollen_|_(?:pollen|conc|concentration)$")
_ZONE_WORD = re.compile(r"_(?:utc|gmt|local)(?:_\d+)*$")
_METEOSWISS = re.compile(r"(k[ah][a-z]{4})(h0|d0|d1)")
_METEOSWISS_TAXA = {taxon.meteoswiss_prefix: taxon.id for taxon in TAXA.values() if taxon.meteoswiss_prefix}


@dataclass(frozen=True)
class Layout:
    """Columns go by their place. A time may be spread over several: a date and an hour, or year, month and day."""

    stamp: tuple[int, ...]
    start: tuple[int, ...]
    end: tuple[int, ...]
    values: dict[int, str]
    """The taxon of each column of concentrations. Tidy rows have one such column, and name the taxon themselves."""
    taxon: int | None
    site: int | None
    meteoswiss: str | None
    """h0, d0 or d1, where the columns are named by MeteoSwiss's codes."""
    alternatives: tuple[int, ...]
    """Columns that say the same in another way: MeteoSwiss's other kind of day, or a station's second name."""

    @property
    def times(self) -> tuple[int, ...]:
        return self.stamp + self.start + self.end


def _keys(header: Sequence[str]) -> list[str]:
    keys = [_UNIT.sub("", _ZONE_WORD.sub("", column_key(name))) or ("value" if name else "") for name in header]
    timed = _stamp(keys) or _edge(keys, _START) or _edge(keys, _END)
    return keys if timed or header[0] else ["date", *keys[1:]]  # pandas and R leave the first column without a name


def _find(keys: list[str], names: Sequence[str]) -> tuple[int, ...]:
    return next(((keys.index(name),) for name in names if name in keys), ())


def _edge(keys: list[str], words: Sequence[str]) -> tuple[int, ...]:
    """The columns of a start or an end: `start`, `start_time`, or `start_date` with `start_time`."""

    def spelled(*kinds: str) -> list[str]:
        return [glue.join(pair) for w in words for k in kinds for pair in ((w, k), (k, w)) for glue in ("_", "")]

    return _find(keys, [*words, *spelled("date", "datetime", "timestamp")]) + _find(keys, spelled("time"))


def _stamp(keys: list[str]) -> tuple[int, ...]:
    parts = [_find(keys, names) for names in _PARTS]
    if whole := _find(keys, _STAMP):
        return whole
    if all(parts):
        hour = _find(keys, (*_CLOCK, "hh"))
        return sum(parts, ()) + hour + (_find(keys, ("minute", "min")) if hour else ())
    return _find(keys, _DATE) + _find(keys, _CLOCK)


def column_taxon(name: str) -> str | None:
    """The taxon in `Betula`, `Birke (Pollen/m³)`, `pollen_betula` or `kabetuh0`."""
    key = _UNIT.sub("", column_key(name))
    if code := _METEOSWISS.fullmatch(key):
        return _METEOSWISS_TAXA.get(code[1])
    return known_id(name) or known_id(key) or known_id(_FILLER.sub("", key))


def _is_tidy(keys: list[str]) -> bool:
    return bool(_find(keys, _TAXON) and _find(keys, _VALUE))


def is_header(cells: Sequence[str], options: ImportOptions) -> bool:
    keys = _keys(cells)
    timed = len(cells) > 1 and bool(_stamp(keys) or _edge(keys, _START) or _edge(keys, _END))
    taken = set(map(column_key, options.take))
    return timed and (_is_tidy(keys) or any(column_taxon(cell) or column_key(cell) in taken for cell in cells))


def _meteoswiss_kind(table: Table, codes: dict[int, str], wanted: str | None) -> str | None:
    filled = {kind for place, kind in codes.items() if any(table.columns[place])}
    if wanted and wanted not in filled:
        raise InputError(f"the file has no values in MeteoSwiss's {wanted} columns")
    return wanted or next((kind for kind in ("h0", "d0", "d1") if kind in filled), None)


def _wide_columns(table: Table, keys: list[str], options: ImportOptions) -> tuple[dict[int, str], str | None]:
    codes = {place: code[2] for place, key in enumerate(keys) if (code := _METEOSWISS.fullmatch(key))}
    kind = _meteoswiss_kind(table, codes, options.daily)
    taken = {table.find(name) for name in options.take}
    places: dict[str, int] = {}
    for place, name in enumerate(table.header):
        taxon = column_taxon(name) or (taxon_id(column_key(name)) if place in taken else None)
        if taxon and keys[place] and codes.get(place, kind) == kind and places.setdefault(taxon, place) != place:
            raise InputError(f"the columns {table.header[places[taxon]]} and {name} are both {taxon}: --skip one")
    return {place: taxon for taxon, place in places.items()}, kind


def find_layout(table: Table, options: ImportOptions) -> Layout:
    for name in (*options.take, *options.skip):
        table.cells(name)
    skipped = {table.header.index(name) if name in table.header else table.find(name) for name in options.skip}
    keys = ["" if place in skipped else key for place, key in enumerate(_keys(table.header))]
    tidy = _is_tidy(keys)
    values, kind = (dict.fromkeys(_find(keys, _VALUE), ""), None) if tidy else _wide_columns(table, keys, options)
    stamp, start, end = _stamp(keys), _edge(keys, _START), _edge(keys, _END)
    if not values or not (stamp or start or end):
        raise InputError("no column of times, or none of concentrations, is left to import")
    if stamp and (start or end):
        # A date with `from` and `to` as times of day, or else a column that repeats what they say.
        of_day = re.search(r"^\d\d?(:\d\d){0,2}$", table.columns[(start or end)[0]][len(table.lines) // 2])
        start, end = (stamp[:1] + edge if edge and of_day else edge for edge in (start, end))
        stamp = ()
    taxon, site = (next(iter(_find(keys, names)), None) for names in (_TAXON, _SITE))
    other_kinds = [place for place, key in enumerate(keys) if kind and _METEOSWISS.fullmatch(key) and key[-2:] != kind]
    site_names = [place for place, key in enumerate(keys) if key in _SITE]
    return Layout(stamp, start, end, values, taxon if tidy else None, site, kind, (*other_kinds, *site_names))
