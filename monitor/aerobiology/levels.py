"""Load levels. They judge a day's mean or the running 24-hour mean, never a shorter one."""

import math
from bisect import bisect_right
from itertools import pairwise
from typing import Self

from pydantic import Field, field_validator, model_validator

from pollenmon.section import Section
from pollenmon.taxa import taxon_id

NO_POLLEN = "none"


class LevelScheme(Section):
    """Load levels for a day's mean."""

    name: str = Field(min_length=1, description="The name that is published with each level.", examples=["clinic"])
    levels: tuple[str, ...] = Field(
        min_length=2, description='The levels, lowest first. A mean of zero is "none".', examples=[["low", "high"]]
    )
    thresholds: dict[str, tuple[float, ...]] = Field(
        description="For each taxon, the grains/m³ at which each level after the lowest begins.",
        examples=[{"betula": [50]}],
    )

    @field_validator("thresholds")
    @classmethod
    def _by_id(cls, thresholds: dict[str, tuple[float, ...]]) -> dict[str, tuple[float, ...]]:
        by_id = {taxon_id(name): limits for name, limits in thresholds.items()}
        if len(by_id) < len(thresholds):
            raise ValueError("two of these names are the same taxon")
        return by_id

    @model_validator(mode="after")
    def _one_rising_threshold_for_each_level(self) -> Self:
        for taxon, limits in self.thresholds.items():
            rising = all(low < high for low, high in pairwise((0, *limits, math.inf)))
            if len(limits) != len(self.levels) - 1 or not rising:
                raise ValueError(f"{taxon} needs {len(self.levels) - 1} rising thresholds above zero")
        return self

    def level(self, taxon: str, mean_per_m3: float | None) -> str | None:
        """None for a missing mean, and for a taxon that the scheme lacks."""
        if mean_per_m3 is None or math.isnan(mean_per_m3) or taxon not in self.thresholds:
            return None
        # A mean of equal values may fall a rounding error short of them.
        reached = bisect_right(self.thresholds[taxon], round(mean_per_m3, 9))
        return self.levels[reached] if mean_per_m3 > 0 else NO_POLLEN


def _scheme(name: str, levels: tuple[str, ...], rows: dict[str, tuple[float, ...]]) -> LevelScheme:
    thresholds = {taxon: limits for taxa, limits in rows.items() for taxon in taxa.split()}
    return LevelScheme(name=name, levels=levels, thresholds=thresholds)


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        _scheme(
            "meteoswiss",
            ("low", "moderate", "high", "very_high"),
            {
                "corylus alnus": (11, 70, 250),
                "betula": (11, 70, 300),
                "fraxinus": (11, 100, 350),
                "fagus quercus": (50, 130, 400),
                "poaceae": (20, 50, 150),
            },
        ),
        _scheme(
            "pollen.lu",
            ("low", "medium", "high"),
            {
                "alnus betula corylus fagus quercus": (11, 51),
                "poaceae": (6, 31),
                "artemisia": (3, 7),
                "chenopodium plantago rumex": (4, 16),
            },
        ),
    )
}
