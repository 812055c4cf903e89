"""Values as they are published: one plain dictionary for each interval and taxon."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from typing_extensions import TypedDict

from pollenmon.monitor.aerobiology.intervals import Grid, Instants, from_us
from pollenmon.monitor.aerobiology.levels import LevelScheme
from pollenmon.monitor.aerobiology.values import Values

Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]


class Item(TypedDict):
    """One taxon in one interval, in grains/m³. What is missing is null, never 0."""

    taxon: str
    start: Time
    end: Time
    date: Annotated[date | None, Field(description="Of a day, in its own zone.")]
    concentration: float | None
    lower: Annotated[float | None, Field(description="Of the 95 % interval, which covers counting error only.")]
    upper: Annotated[float | None, Field(description="Null where the value is `overloaded`, and so a lower bound.")]
    raw: Annotated[float | None, Field(description="The concentration without correction factors.")]
    count: int | None
    analysed_volume_m3: float | None
    coverage: Annotated[float, Field(description="The share of the interval that has a value.")]
    level: Annotated[str | None, Field(description="Only a day has one: the thresholds are for daily means.")]
    provisional: bool
    flags: Sequence[str]
    models: Sequence[str]
    revision: Annotated[int, Field(description="Rises with each change. Zero where nothing is stored, as in a gap.")]


def iso_times(instants: Instants) -> list[str]:
    times = instants.view("datetime64[us]")
    texts = np.datetime_as_string(times, "s", "UTC")
    if (fractional := instants % 1_000_000 != 0).any():
        texts = np.where(fractional, np.datetime_as_string(times, "us", "UTC"), texts)
    return list(texts.tolist())


def nullable(numbers: NDArray[Any], kind: type = float) -> list[Any]:
    """A flat list, with None for NaN."""
    missing = np.isnan(numbers).ravel()
    cells = np.where(missing, 0, numbers.ravel()).astype(kind).astype(object)
    cells[missing] = None
    return list(cells.tolist())


def to_items(values: Values, grid: Grid, scheme: LevelScheme, wanted: NDArray[np.bool_] | None = None) -> list[Item]:
    """Interval by interval. `wanted` picks cells."""
    picked = np.ones(values.cells.shape, bool) if wanted is None else wanted
    rows, columns = np.nonzero(picked)
    starts, ends, day = iso_times(values.start_us), iso_times(values.end_us), grid.day
    dates = [day and day.date_of(from_us(start)) for start in values.start_us.tolist()]
    volumes, provisional = nullable(values.analysed_volume_m3), values.provisional.tolist()
    numbers = (nullable(term[picked]) for term in (values.concentration, *values.bounds, values.raw))
    facts = (nullable(values.count[picked], int), values.coverage[picked].tolist(), values.revision[picked].tolist())
    taxa, flags, models = values.taxa, values.flags, values.models
    return [
        {
            "taxon": taxa[column],
            "start": starts[row],
            "end": ends[row],
            "date": dates[row],
            "concentration": concentration,
            "lower": lower,
            "upper": upper,
            "raw": raw,
            "count": count,
            "analysed_volume_m3": volumes[row],
            "coverage": coverage,
            "level": scheme.level(taxa[column], concentration) if day else None,
            "provisional": provisional[row],
            "flags": flags[row],
            "models": models[row],
            "revision": revision,
        }
        for row, column, concentration, lower, upper, raw, count, coverage, revision in zip(
            rows.tolist(), columns.tolist(), *numbers, *facts, strict=True
        )
    ]
