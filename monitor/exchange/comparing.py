"""A series against one or more reference series, and adopting the outcome as a correction factor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce

import numpy as np
from sqlalchemy import Connection

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.aerobiology.comparison import Agreement, agreement
from pollenmon.monitor.aerobiology.concentration import Floats
from pollenmon.monitor.aerobiology.corrections import Correction
from pollenmon.monitor.aerobiology.intervals import Day, Instants, Resolution, from_us
from pollenmon.monitor.store.measurements.corrections import CorrectionRecord, correct
from pollenmon.monitor.store.values.pages import parse_period, parse_selection
from pollenmon.monitor.store.values.reading import Selection, span, stream
from pollenmon.monitor.store.values.series import Series, find_series
from pollenmon.taxa import is_taxon

MIN_PAIRS_TO_ADOPT = 7
"""Intervals in which both series saw the taxon."""


@dataclass(frozen=True)
class ComparisonRequest:
    references: Sequence[str]
    """Several are averaged, where all have a value."""
    taxa: list[str] | None = None
    resolution: Resolution = "1d"
    start: str | None = None
    end: str | None = None
    zone: str | None = None
    """Of the days. By default the series' own, or those of a series that was counted by the day."""


@dataclass(frozen=True)
class Comparison:
    series: str
    references: list[str]
    resolution: Resolution
    simulated: bool
    start: datetime
    end: datetime
    taxa: list[Agreement]


@dataclass(frozen=True)
class Pairs:
    """Intervals × taxa, NaN where there is no final value."""

    series: Series
    references: list[Series]
    resolution: Resolution
    taxa: list[str]
    start_us: Instants
    end_us: Instants
    measured: Floats
    raw: Floats
    reference: Floats

    def summary(self) -> Comparison:
        columns = zip(self.taxa, self.measured.T, self.reference.T, strict=True)
        return Comparison(
            self.series.name,
            [reference.name for reference in self.references],
            self.resolution,
            any(series.simulated for series in (self.series, *self.references)),
            from_us(self.start_us[0]),
            from_us(self.end_us[-1]),
            [agreement(taxon, self.start_us, measured, reference) for taxon, measured, reference in columns],
        )


def _read(db: Connection, series: Series, selection: Selection) -> tuple[Instants, Floats]:
    """The start and end of each interval, and its concentrations with and without correction factors."""
    edges, numbers = [np.empty((0, 2), np.int64)], [np.empty((0, len(selection.taxa or ()), 2))]
    for values in stream(db, series, selection):
        edges.append(np.stack([values.start_us, values.end_us], axis=-1)[~values.provisional])
        numbers.append(np.stack([values.concentration, values.raw], axis=-1)[~values.provisional])
    return np.concatenate(edges), np.concatenate(numbers)


def _shared_taxa(everyone: list[Series], wanted: list[str], named: bool) -> list[str]:
    shared = [taxon for taxon in wanted if all(taxon in series.columns for series in everyone)]
    # Totals are of different things unless one side has nothing else.
    if not shared and not named and all("total" in series.columns for series in everyone):
        shared = ["total"] * any(series.taxa == ["total"] for series in everyone)
    if not shared or (named and shared != wanted):
        held = "; ".join(f"{series.name} has {', '.join(series.taxa) or 'none'}" for series in everyone)
        raise InputError(f"the series do not share the taxa to compare: {held}")
    return shared


def _shared_day(db: Connection, everyone: list[Series]) -> Day:
    """A series that was counted by the day cannot be cut into other days."""
    daily = [series for series in everyone if span(db, series, "3h") is None and series.imported]
    return (daily or everyone)[0].day


def _period_held(series: Series, period: tuple[datetime, datetime]) -> str:
    return f"{series.name} runs from {period[0]:%Y-%m-%d} to {period[1]:%Y-%m-%d}"


def pair(db: Connection, series: Series, request: ComparisonRequest) -> Pairs:
    references = [find_series(db, series.station, name) for name in request.references]
    if not references or series.id in [reference.id for reference in references]:
        raise InputError(f"name a reference other than {series.name}, or another series to compare with it")
    everyone = [series, *references]
    spans = [span(db, each) for each in everyone]
    if None in spans:
        raise InputError(f"the series {everyone[spans.index(None)].name} has no values")
    day = Day(request.zone) if request.zone else _shared_day(db, everyone)
    asked = parse_selection(
        series, request.resolution, request.taxa, request.start, request.end, day.zone, day.start_hour
    )
    taxa = _shared_taxa(everyone, list(asked.taxa or ()), bool(request.taxa))
    read = [_read(db, each, replace(asked, taxa=taxa)) for each in everyone]
    starts = reduce(np.intersect1d, [edges[:, 0] for edges, _ in read])
    places = [np.searchsorted(edges[:, 0], starts) for edges, _ in read]
    ends = np.array([edges[rows, 1] for (edges, _), rows in zip(read, places, strict=True)])
    own, *others = (numbers[rows] for (_, numbers), rows in zip(read, places, strict=True))
    reference = np.where((ends == ends[0]).all(axis=0)[:, None], np.mean(others, axis=0)[..., 0], np.nan)
    if np.isnan(own[..., 0] + reference).all():
        held = "; ".join(map(_period_held, everyone, filter(None, spans)))
        raise InputError(f"there is no interval of {request.resolution} in which all the series have a value: {held}")
    return Pairs(series, references, request.resolution, taxa, starts, ends[0], own[..., 0], own[..., 1], reference)


def _factor(taxon: str, raw: Floats, reference: Floats) -> float:
    """From the raw values, since it replaces any factor that is in force."""
    paired, seen = ~np.isnan(raw + reference), int(((raw > 0) & (reference > 0)).sum())
    if not is_taxon(taxon) or seen < MIN_PAIRS_TO_ADOPT:
        needs = f"a single taxon that both series saw in {MIN_PAIRS_TO_ADOPT} intervals"
        raise InputError(f"a factor needs {needs}, and {taxon} has {seen}")
    return float(reference[paired].sum() / raw[paired].sum())


def adopt(
    db: Connection, series: Series, request: ComparisonRequest, since: str | None, *, by: str, now: datetime
) -> list[CorrectionRecord]:
    """Correct each named taxon so that its total agrees with the reference's: from `since` on, or by default now."""
    if not request.taxa:
        raise InputError("name each taxon whose factor is to be adopted, with --taxon")
    pairs = pair(db, series, request)
    if not series.simulated and any(reference.simulated for reference in pairs.references):
        raise ConflictError("a simulated reference cannot correct a real series")
    period = f"{from_us(pairs.start_us[0]):%Y-%m-%d} to {from_us(pairs.end_us[-1]):%Y-%m-%d}"
    reason = f"compared with {', '.join(request.references)} at {request.resolution}, {period}"
    start = parse_period(since, None, series.day)[0] or now
    factors = map(_factor, pairs.taxa, pairs.raw.T, pairs.reference.T)
    return [
        correct(db, series, Correction("factor", start, None, taxon, factor), reason=reason, by=by, now=now).correction
        for taxon, factor in zip(pairs.taxa, factors, strict=True)
    ]
