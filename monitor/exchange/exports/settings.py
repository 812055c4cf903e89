"""The `[ebas]` and `[[exports]]` tables of the configuration."""

from typing import Annotated, Literal

from pydantic import Field

from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.section import LocalPath, Section

Format = Literal["csv", "netcdf", "ebas", "silam", "atab"]
Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f-\x9f\u2028\u2029]*$", max_length=255)]
Person = Annotated[Line, Field(pattern=r'^[^,;:"\x00-\x1f]+, [^,;:"\x00-\x1f]+$')]
Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.+-]+$", max_length=60)]


class EbasSettings(Section):
    """The codes and names that EBAS has registered for this station. The ebas export needs them."""

    station_code: str = Field(pattern=r"^[A-Z]{2}\d{4}[A-Z]$", description="From NILU.", examples=["XX0001R"])
    platform_code: str | None = Field(
        None, pattern=r"^[A-Z]{2}\d{4}[A-Z]$", description="By default, the station's with S.", examples=["XX0001S"]
    )
    laboratory_code: str = Field(pattern=r"^[A-Z]{2}\d\d[A-Z]$", description="From NILU.", examples=["XX01L"])
    laboratory_name: Line = Field(min_length=1, description="As registered.", examples=["Institute"])
    laboratory_acronym: Line = Field("", description="As registered.")
    laboratory_unit: Line = Field("", description="The department.")
    address: Line = Field("", description="The laboratory's street and number.")
    zip_code: Line = Field("", description="The laboratory's.")
    city: Line = Field("", description="The laboratory's.")
    country: Line = Field("", description="The laboratory's.")
    originators: list[Person] = Field(min_length=1, description="Who answers for the data.", examples=[["Last, First"]])
    submitters: list[Person] = Field([], description="Who sends it. By default, the originators.")
    projects: list[Word] = Field(min_length=1, description="EBAS's acronyms.", examples=[["AutoPollen_NRT"]])
    instrument_name: Word = Field("pollenmon", description="Tells this instrument from the laboratory's others.")
    method: Word = Field("pollenmon", description="The method's name, which follows the laboratory's code.")
    licence: Line = Field("https://creativecommons.org/licenses/by/4.0/", description="Of the data.")


class ScheduledExport(Section):
    """Drop a file into a folder again and again. Repeat this table for each export."""

    format: Format = Field(description="csv, netcdf, ebas, silam or atab.", examples=["csv"])
    folder: LocalPath = Field(description="A file appears there whole, by a rename.", examples=["outbox"])
    name: str = Field(
        "{station}",
        pattern=r"^(\w|\{station\}|\{time\})([\w.-]|\{station\}|\{time\})*$",
        description="Without the suffix. With {time} in it, each file is new; without, it replaces the last.",
    )
    every_minutes: int = Field(60, ge=1, le=44640, description="Counted from midnight in UTC.")
    delay_minutes: int = Field(15, ge=0, le=1440, description="Time for the last sample to be scanned.")
    last_days: float = Field(7, gt=0, le=36600, description="How far back a file reaches. ATAB holds 120 hours.")
    resolution: Resolution | None = Field(None, description="sample, 1h, 3h or 1d.", examples=["1h"])
    taxa: list[str] = Field([], description="By default, all that the format has a code for.", examples=[["betula"]])
    series: str | None = Field(None, description="By default, the instrument's.", examples=["instrument"])
    allow_simulated: bool = Field(False, description="Write simulated values in a format that cannot mark them.")
