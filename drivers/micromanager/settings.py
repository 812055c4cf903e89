"""The table of a Micro-Manager microscope in the configuration."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from pollenmon.drivers.limits import Length, Limits, SlideLayout
from pollenmon.drivers.registry import Driver
from pollenmon.drivers.trap import Deposit
from pollenmon.section import LocalPath, Section
from pollenmon.stack import Modality


class OpticsSettings(Section):
    """The objective, for deconvolution."""

    numerical_aperture: float = Field(gt=0, description="As engraved on it.", examples=[0.95])
    refractive_index: float = Field(1.0, ge=1, le=2, description="Of its immersion: 1 for air, 1.515 for oil.")
    emission_nm: float = Field(540.0, ge=300, le=1000, description="The middle of the emission band.")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.numerical_aperture >= self.refractive_index:
            raise ValueError("numerical_aperture must be below the immersion's refractive_index")
        return self


class LoaderSettings(Section):
    """A device property that fetches each slide, where the trap does not put it under the objective itself."""

    device: str = Field(description="Its label.", examples=["Loader"])
    property: str = Field("State", description="The property to set.")
    value: str = Field("{slot}", description="May hold {slot}, {start}, {end} and {air_volume_m3}.")

    @field_validator("value")
    @classmethod
    def _known_names(cls, value: str) -> str:
        try:
            value.format(slot="", start="", end="", air_volume_m3="")
        except (LookupError, AttributeError, ValueError):
            raise ValueError("only {slot}, {start}, {end} and {air_volume_m3} can be filled in") from None
        return value

    def value_for(self, deposit: Deposit) -> str:
        start, end = deposit.start.isoformat(), deposit.end.isoformat()
        return self.value.format(slot=str(deposit.slot), start=start, end=end, air_volume_m3=str(deposit.air_volume_m3))


class MeasuredLayout(SlideLayout):
    """The same on every slide, in stage coordinates."""

    deposit_size_um: tuple[Length, Length] = Field(
        description="The deposit's extent, as [y, x]. Every concentration is proportional to its area."
    )


class MicroManagerSettings(Section):
    """A microscope driven through Micro-Manager's core. Positions are those that Micro-Manager shows, in µm."""

    configuration: LocalPath = Field(
        description="The site's hardware configuration, as Micro-Manager saves it.", examples=["MMConfig.cfg"]
    )
    adapters: LocalPath | None = Field(
        None,
        description="Micro-Manager's folder, if pymmcore-plus does not find it.",
        examples=["/opt/micro-manager"],
    )
    modality: Modality = Field(description="confocal or widefield.", examples=["widefield"])
    presets: dict[str, str] = Field(
        {},
        description="Group and preset of the objective, and of the filters for 450–490 nm in and above 510 nm out.",
        examples=[{"Objective": "40X", "Channel": "FITC"}],
    )
    survey_presets: dict[str, str] = Field(
        {},
        description="For a confocal's quick look at a field. Without them, six planes are averaged.",
        examples=[{"Pinhole": "Open"}],
    )
    stack_presets: dict[str, str] = Field(
        {}, description="What undoes survey_presets for a stack.", examples=[{"Pinhole": "1 AU"}]
    )
    exposure_ms: float = Field(10.0, gt=0, description="The exposure that suits pollen under a sound lamp.")
    z_step_um: float = Field(0.5, gt=0, le=10, description="Between the planes of a stack.")
    reference_level: float = Field(
        0.25, gt=0, lt=1, description="A reference spot's brightness, as `pollenmon doctor` measures it."
    )
    saturation: float | None = Field(
        None, gt=0, description="The gray value at which the camera clips, if not its bit depth's.", examples=[4095]
    )
    swap_xy: bool = Field(False, description="Set if the picture's rows count along the stage's x.")
    flip_y: bool = Field(False, description="Set if, after any swap, rows count against the stage's y.")
    flip_x: bool = Field(False, description="Set if, after any swap, columns count against the stage's x.")
    flip_z: bool = Field(False, description="Set if the focus position falls from the substrate into the particles.")
    timeout_s: float = Field(10.0, gt=0, le=600, description="How long a device may stay busy.")
    python_devices: bool = Field(False, description="Also load the configuration's `#py` lines.")
    simulated: bool = Field(False, description="Must be set for a demonstration camera, and marks every value.")
    limits: Limits
    layout: MeasuredLayout
    optics: OpticsSettings | None = None
    loader: LoaderSettings | None = None

    @model_validator(mode="after")
    def _surveys_are_undone(self) -> Self:
        if self.survey_presets.keys() != self.stack_presets.keys():
            raise ValueError("survey_presets and stack_presets must name the same groups")
        return self


DRIVER = Driver(MicroManagerSettings, "pollenmon.drivers.micromanager.microscope:MicroManagerMicroscope")
