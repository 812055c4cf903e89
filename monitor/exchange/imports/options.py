"""What a table of concentrations may not say for itself."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class ImportOptions(BaseModel):
    model_config = ConfigDict(frozen=True)

    timezone: str | None = Field(None, description="Of times without an offset: UTC, Europe/Zurich or +01:00.")
    stamp: Literal["start", "end"] | None = Field(None, description="Which end of its interval a row's time is.")
    interval_minutes: int | None = Field(None, gt=0, le=44640, description="By default, the step between the rows.")
    day_start_hour: int | None = Field(
        None, ge=0, le=23, description="The hour at which a row with only a date begins."
    )
    dates: Literal["day-first", "month-first"] | None = Field(None, description="How to read 01/02/2024.")
    decimal: Literal["point", "comma"] | None = Field(None, description="How to read 1.234 or 1,234.")
    missing: float | None = Field(None, description="A number that stands for no value, beside -99, -999 and -9999.")
    daily: Literal["d0", "d1"] | None = Field(None, description="MeteoSwiss's days: from 06 UTC (d0) or 00 UTC (d1).")
    site: str | None = Field(None, description="Of a file with several stations, take only this one.")
    take: list[str] = Field([], description="Columns to take as taxa although their names are not known.")
    skip: list[str] = Field([], description="Columns to leave out.")
    sheet: str | None = Field(None, description="Of a workbook with several tables.")
    encoding: str = Field("utf-8-sig", description="Of a text file, such as cp1252 or utf-16.")
