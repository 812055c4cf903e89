"""Look-ups of taxa and stations."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from pollenmon import taxa
from pollenmon.monitor.store.values.reading import span
from pollenmon.monitor.store.values.series import Series, list_series, series_to_show
from pollenmon.monitor.store.values.stations import list_stations

_CODES = ("ebas_component", "wmo_c14", "wigos_variable", "meteoswiss_prefix", "dwd_key", "four_letter_code")


@dataclass(frozen=True)
class TaxonEntry:
    """`reported` says whether the series has values for it. `thresholds` are where its load levels begin."""

    id: str
    name: str
    english: str | None
    reported: bool
    allergenic: bool
    groups: list[str]
    synonyms: list[str]
    codes: dict[str, str | None]
    thresholds: dict[str, float] | None


@dataclass(frozen=True)
class GroupEntry:
    id: str
    name: str
    members: list[str]


@dataclass(frozen=True)
class TaxonList:
    level_scheme: str
    levels: list[str]
    items: list[TaxonEntry]
    groups: list[GroupEntry]


def list_taxa(series: Series) -> TaxonList:
    """The taxa that the series reports, then the others whose names are known."""
    scheme, reported = series.measurement.scheme, sorted(filter(taxa.is_taxon, series.columns))

    def entry(id_: str) -> TaxonEntry:
        known, limits = taxa.TAXA.get(id_), scheme.thresholds.get(id_)
        return TaxonEntry(
            id_,
            taxa.display_name(id_),
            known.english if known else None,
            id_ in reported,
            id_ in taxa.ALLERGENIC,
            [group for group, members in taxa.GROUPS.items() if id_ in members],
            list(known.synonyms) if known else [],
            {code: getattr(known, code, None) for code in _CODES},
            dict(zip(scheme.levels[1:], limits, strict=True)) if limits else None,
        )

    sums: dict[str, list[str]] = taxa.sums_of(reported) | {
        name: [] for name in series.given_sums if name != taxa.UNKNOWN
    }
    groups = [GroupEntry(name, taxa.display_name(name), members) for name, members in sums.items()]
    return TaxonList(scheme.name, list(scheme.levels), list(map(entry, dict.fromkeys([*reported, *taxa.TAXA]))), groups)


@dataclass(frozen=True)
class SeriesEntry:
    name: str
    imported: bool
    simulated: bool
    zone: str
    day_start_hour: int
    start: datetime | None
    end: datetime | None
    taxa: list[str]


@dataclass(frozen=True)
class StationEntry:
    id: str
    name: str
    timezone: str
    latitude: float | None
    longitude: float | None
    altitude_m: float | None
    simulated: bool
    default_series: str
    series: list[SeriesEntry]


def _series_entry(db: Connection, series: Series) -> SeriesEntry:
    start, end = span(db, series) or (None, None)
    day = series.day
    return SeriesEntry(
        series.name, series.imported, series.simulated, day.zone, day.start_hour, start, end, series.taxa
    )


def describe_stations(db: Connection) -> list[StationEntry]:
    entries = []
    for facts in list_stations(db).values():
        default, held = series_to_show(db, facts.code), [_series_entry(db, one) for one in list_series(db, facts.code)]
        place = (facts.timezone, facts.latitude, facts.longitude, facts.altitude_m)
        entries.append(StationEntry(facts.code, facts.name, *place, default.simulated, default.name, held))
    return entries
