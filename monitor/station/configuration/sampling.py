"""The `[sampling]`, `[microscope]` and `[trap]` tables."""

from datetime import timedelta
from pathlib import Path
from typing import ClassVar, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pollenmon.drivers import registry
from pollenmon.section import Section, beside_configuration

MINUTES_PER_DAY = 24 * 60


class SamplingSettings(Section):
    """How the trap collects. Samples are aligned to midnight UTC."""

    interval_minutes: int = Field(
        60, ge=1, le=MINUTES_PER_DAY, description="One sample's length; it must divide a day."
    )
    flow_l_min: float = Field(10.0, gt=0, description="The flow that the pump should hold.")
    flow_tolerance: float = Field(0.1, gt=0, lt=1, description="A flow further off than this share is a fault.")
    slides_warning: int = Field(24, ge=0, description="Warn when no more than this many slides are left.")

    @field_validator("interval_minutes")
    @classmethod
    def _divides_a_day(cls, minutes: int) -> int:
        if MINUTES_PER_DAY % minutes:
            raise ValueError(f"{minutes} minutes do not divide a day")
        return minutes

    @property
    def interval(self) -> timedelta:
        return timedelta(minutes=self.interval_minutes)


class DriverSettings(Section):
    """A driver's name. The table's other keys are that driver's own."""

    model_config = ConfigDict(extra="allow")
    role: ClassVar[registry.Role]

    driver: str = Field(description="The driver's name.")
    _checked: BaseModel = PrivateAttr()

    @model_validator(mode="after")
    def _checked_by_driver(self, info: ValidationInfo) -> Self:
        folder = beside_configuration(Path(), info)
        self._checked = registry.driver_settings(self.role, self.driver, self.model_extra or {}, folder)
        return self

    @property
    def settings(self) -> BaseModel:
        return self._checked

    @property
    def simulated(self) -> bool:
        """By the driver's nature, or because its table says that it is attached to a simulator."""
        return registry.find_driver(self.role, self.driver).simulated or getattr(self._checked, "simulated", False)


class MicroscopeTable(DriverSettings):
    role = "microscope"


class TrapTable(DriverSettings):
    role = "trap"
