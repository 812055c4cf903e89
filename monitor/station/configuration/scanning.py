"""The `[scanning]` table."""

from pydantic import Field

from pollenmon.section import Section
from pollenmon.stack import Modality

_BUDGET_SHARES: dict[Modality, float] = {"widefield": 0.2, "confocal": 0.75}


class ScanSettings(Section):
    """How each deposit is scanned. Travel limits, the slide's layout and the exposure belong to `[microscope]`."""

    target_count: int = Field(300, ge=1, description="A scan ends once it has seen this many pollen-like particles.")
    time_budget_minutes: float | None = Field(
        None,
        gt=0,
        description="No field is begun after this. The default is 20 % of the interval, or 75 % on a confocal.",
        examples=[12],
    )
    pre_recognition: bool = Field(True, description="Take no stack of a particle that the 2D survey settles.")
    survey_height_um: float = Field(10, ge=0, le=100, description="How far above the substrate the survey is focused.")
    max_height_um: float = Field(100, ge=10, le=500, description="No stack reaches further above the substrate.")
    focus_search_um: float = Field(
        60, ge=10, le=1000, description="Autofocus searches this far on each side of microscope.layout.focus_um."
    )
    min_lamp: float = Field(
        0.25, gt=0, lt=1, description="Exposure makes up for a lamp down to this share of its light; below is a fault."
    )
    retries: int = Field(3, ge=0, le=10, description="How often a scan is taken up again after a fault.")
    timeout_s: float = Field(
        30, gt=0, description="For one hardware call, in real seconds. A stack gets a fifth more for each plane."
    )
    open_timeout_s: float = Field(120, gt=0, description="For loading the microscope's driver, in real seconds.")

    def budget_s(self, interval_s: float, modality: Modality) -> float:
        """Even a set budget leaves time to end the last field before the next slide comes."""
        if self.time_budget_minutes is None:
            return _BUDGET_SHARES[modality] * interval_s
        return min(self.time_budget_minutes * 60, 0.9 * interval_s)
