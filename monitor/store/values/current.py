"""What is in the air now."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from sqlalchemy import Connection, Text, bindparam, cast, func, select
from typing_extensions import TypedDict

from pollenmon.monitor.aerobiology.intervals import DAY_US, HOUR_US, SOURCE, to_us
from pollenmon.monitor.aerobiology.levels import LevelScheme
from pollenmon.monitor.aerobiology.means import time_weighted_means
from pollenmon.monitor.aerobiology.values import Values
from pollenmon.monitor.store.database import Store
from pollenmon.monitor.store.tables.values import counter, published, stations
from pollenmon.monitor.store.tables.values import series as series_table
from pollenmon.monitor.store.values import value_rows
from pollenmon.monitor.store.values.items import Time, iso_times, nullable, to_items
from pollenmon.monitor.store.values.series import Series, series_to_show
from pollenmon.taxa import UNKNOWN

_p = published.c
_GRACE_US = HOUR_US // 4


class CurrentValue(TypedDict):
    taxon: str
    concentration: float | None
    lower: float | None
    upper: float | None
    count: int | None
    mean_24h: Annotated[float | None, Field(description="The mean of the 24 hours up to `end`.")]
    level: Annotated[str | None, Field(description="Of `mean_24h`.")]
    revision: int


class Current(TypedDict):
    """The newest sample that has values, or is final. The shape is the same while there is none."""

    station: str
    series: str
    simulated: bool
    unit: Literal["grains/m3"]
    start: Time | None
    end: Time | None
    age_seconds: Annotated[float | None, Field(description="Since `end`.")]
    stale: Annotated[bool, Field(description="Older than two samples and 15 minutes: one has been missed.")]
    provisional: Annotated[bool, Field(description="The sample is still being scanned.")]
    flags: Sequence[str]
    flags_24h: Annotated[
        Sequence[str], Field(description="Of each `mean_24h`, which `overloaded` makes a lower bound.")
    ]
    models: Sequence[str]
    analysed_volume_m3: float | None
    level_scheme: str
    values: Annotated[list[CurrentValue], Field(description="One for each taxon.")]
    groups: Annotated[list[CurrentValue], Field(description="Total pollen, and other sums of `values`.")]
    unknown: Annotated[CurrentValue | None, Field(description="Particles like pollen that fit no taxon.")]


@dataclass(frozen=True)
class _Latest:
    answer: Current
    interval: tuple[int, int] | None
    from_us: int
    until_us: int | None
    """When the first interval begins that was passed over as not yet begun, as after a clock that jumped."""

    def holds(self, now_us: int) -> bool:
        return self.from_us <= now_us and (self.until_us is None or now_us < self.until_us)

    def at(self, now_us: int, usual: timedelta) -> Current:
        """A sample that was cut short is followed by one of the `usual` length."""
        if self.interval is None:
            return self.answer
        start_us, end_us = self.interval
        age_us = max(now_us - end_us, 0)
        return self.answer | {
            "age_seconds": round(age_us / 1e6, 1),
            "stale": age_us > 2 * max(end_us - start_us, usual.total_seconds() * 1e6) + _GRACE_US,
        }


def _newest(db: Connection, series: Series, now_us: int) -> Values:
    begun = _p.start_us <= now_us
    final = value_rows.last_interval(db, series.id, SOURCE, begun, ~_p.provisional)
    recent = value_rows.fetch(db, series, SOURCE, begun, *([_p.start_us >= final[0]] if final else []))
    telling = np.flatnonzero(~recent.provisional | ~np.isnan(recent.concentration).all(axis=1))
    return recent.rows(telling[-1:] if len(telling) else np.arange(len(recent))[-1:])


def _running_mean(db: Connection, series: Series, newest: Values) -> Values:
    if not len(newest):
        return newest
    end_us = int(newest.end_us[0])
    edges = np.array([end_us - DAY_US, end_us])
    sources = value_rows.fetch(db, series, SOURCE, value_rows.overlapping(series.id, SOURCE, end_us - DAY_US, end_us))
    return time_weighted_means(sources, edges, series.measurement.min_coverage).spread_over(edges[:1], edges[1:])


def _current_values(newest: Values, running: Values, scheme: LevelScheme) -> dict[str, CurrentValue]:
    return {
        item["taxon"]: {
            "taxon": item["taxon"],
            "concentration": item["concentration"],
            "lower": item["lower"],
            "upper": item["upper"],
            "count": item["count"],
            "mean_24h": mean,
            "level": scheme.level(item["taxon"], mean),
            "revision": item["revision"],
        }
        for item, mean in zip(to_items(newest, SOURCE, scheme), nullable(running.concentration), strict=True)
    }


def _read_latest(db: Connection, series: Series, now_us: int) -> _Latest:
    newest = _newest(db, series, now_us)
    running = _running_mean(db, series, newest)
    values, taxa = _current_values(newest, running, series.measurement.scheme), series.taxa
    answer: Current = {
        "station": series.station,
        "series": series.name,
        "simulated": series.simulated,
        "unit": "grains/m3",
        "start": next(iter(iso_times(newest.start_us)), None),
        "end": next(iter(iso_times(newest.end_us)), None),
        "age_seconds": None,
        "stale": True,
        "provisional": bool(newest.provisional.any()),
        "flags": next(iter(newest.flags), ()),
        "flags_24h": next(iter(running.flags), ()),
        "models": next(iter(newest.models), ()),
        "analysed_volume_m3": next(iter(nullable(newest.analysed_volume_m3)), None),
        "level_scheme": series.measurement.scheme.name,
        "values": [values[taxon] for taxon in taxa if taxon in values],
        "groups": [values[name] for name in sorted(values.keys() - {*taxa, UNKNOWN})],
        "unknown": values.get(UNKNOWN),
    }
    interval = (int(newest.start_us[0]), int(newest.end_us[0])) if len(newest) else None
    later = select(func.min(_p.start_us)).where(value_rows.in_grid(series.id, SOURCE), _p.start_us > now_us)
    return _Latest(answer, interval, now_us, db.scalar(later))


def read_current(db: Connection, series: Series, now: datetime, usual: timedelta) -> Current:
    return _read_latest(db, series, to_us(now)).at(to_us(now), usual)


_STATE = (
    select(
        series_table.c.stamp,
        stations.c.instrument_series,
        cast(stations.c.measurement, Text),
        select(counter.c.epoch).where(counter.c.id == 1).scalar_subquery(),
    )
    .join_from(series_table, stations)
    .where(stations.c.code == bindparam("station"))
    .order_by(series_table.c.name)
)


class CurrentReader:
    """`read_current` for a server. It asks the database each time, but only whether the station has changed."""

    def __init__(
        self, store: Store, now_for: Callable[[Series], datetime], interval_for: Callable[[Series], timedelta]
    ) -> None:
        self._store, self._now_for, self._interval_for = store, now_for, interval_for
        self._held: dict[tuple[str, str | None], tuple[object, Series, _Latest]] = {}

    def read(self, station: str, name: str | None = None) -> Current:
        with self._store.connect() as db:
            state = db.execute(_STATE, {"station": station}).all()
        if held := self._held.get((station, name)):
            held_state, series, latest = held
            now_us = to_us(self._now_for(series))
            if held_state == state and latest.holds(now_us):
                return latest.at(now_us, self._interval_for(series))
        with self._store.read() as db:
            series = series_to_show(db, station, name)
            latest = _read_latest(db, series, to_us(self._now_for(series)))
        self._held[station, name] = (state, series, latest)
        return latest.at(latest.from_us, self._interval_for(series))
