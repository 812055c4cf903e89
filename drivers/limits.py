"""Where a microscope may move, and where things lie on its slide. Drivers take both as tables of their settings."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from pollenmon.drivers.errors import OutOfRangeError

Point = tuple[float, float]
"""A stage position in µm, in the order y, x."""


def _ascending(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("give the lower limit first, then a higher one")
    return span


Span = Annotated[tuple[float, float], AfterValidator(_ascending)]
Length = Annotated[float, Field(gt=0, le=100_000)]


class Limits(BaseModel):
    """The travel that is safe for stage, slide and objective."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    x_um: Span = Field(description="The stage's x, as [lowest, highest].")
    y_um: Span = Field(description="The stage's y, as [lowest, highest].")
    z_um: Span = Field(description="The focus drive's position, as [lowest, highest].")

    def check_stage(self, y_um: float, x_um: float) -> None:
        _check("stage y", y_um, self.y_um)
        _check("stage x", x_um, self.x_um)

    def check_focus(self, *z_um: float) -> None:
        for position in z_um:
            _check("focus", position, self.z_um)


def _check(axis: str, position_um: float, span: tuple[float, float]) -> None:
    if not span[0] <= position_um <= span[1]:
        raise OutOfRangeError(f"{axis} {position_um:g} µm is outside the limits of {span[0]:g} to {span[1]:g} µm")


class SlideLayout(BaseModel):
    """The same on every slide, in stage coordinates."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    deposit_centre_um: Point = Field((0.0, 0.0), description="The middle of the deposit: y, x.")
    deposit_size_um: tuple[Length, Length] = Field((4000.0, 4000.0), description="The deposit's extent: y, x.")
    focus_um: float = Field(0.0, description="About where the substrate is sharp.")
    reference_spots_um: tuple[Point, ...] = Field(
        (),
        max_length=16,
        description="Where lamp and focus are judged: y, x of fine fluorescent detail in the plane of the substrate, "
        "outside the deposit. The default is 100 µm beyond each corner of the deposit in y and x.",
    )

    @property
    def deposit_area_mm2(self) -> float:
        return self.deposit_size_um[0] * self.deposit_size_um[1] / 1e6

    @property
    def spots_um(self) -> tuple[Point, ...]:
        (y, x), (height, width) = self.deposit_centre_um, self.deposit_size_um
        corners = ((-1, -1), (-1, 1), (1, 1), (1, -1))
        return self.reference_spots_um or tuple(
            (y + down * (height / 2 + 100), x + right * (width / 2 + 100)) for down, right in corners
        )
