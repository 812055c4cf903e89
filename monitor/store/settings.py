"""The `[measurement]` table of the configuration."""

from pydantic import Field, field_validator

from pollenmon.monitor.aerobiology.levels import SCHEMES, LevelScheme
from pollenmon.section import Section


class MeasurementSettings(Section):
    """How counts become published values."""

    collection_efficiency: float = Field(
        1.0, gt=0, le=1, description="The share of the air's grains that reach the deposit."
    )
    min_analysed_volume_m3: float = Field(
        0.005, ge=0, description="A sample with less air analysed is null, unless it reached its target count."
    )
    min_coverage: float = Field(0.75, ge=0, le=1, description="A mean is null if less of its time has a value.")
    day_start_hour: int = Field(0, ge=0, le=23, description="The hour, in the station's zone, at which a day begins.")
    levels: str = Field("meteoswiss", description=f"The scheme of load levels: {' or '.join(SCHEMES)}.")
    own_levels: LevelScheme | None = Field(None, description="A scheme of the station's own, used instead.")

    @field_validator("levels")
    @classmethod
    def _known_scheme(cls, name: str) -> str:
        if name.lower() not in SCHEMES:
            raise ValueError(f"choose {' or '.join(SCHEMES)}, or define a scheme in [measurement.own_levels]")
        return name.lower()

    @property
    def scheme(self) -> LevelScheme:
        return self.own_levels or SCHEMES[self.levels]
