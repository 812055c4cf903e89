"""The mock's tables in the configuration. The defaults are the reference station."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from pollenmon.drivers.limits import Limits, SlideLayout
from pollenmon.drivers.mock.faults import MicroscopeFault, TrapFault
from pollenmon.drivers.mock.specimen.morphology import simulated_taxon
from pollenmon.drivers.registry import Driver
from pollenmon.section import LocalPath, Section
from pollenmon.stack import Modality

Taxon = Annotated[str, AfterValidator(simulated_taxon)]
PerM3 = Annotated[float, Field(ge=0, le=1e6)]


class AirSettings(Section):
    """The simulated air. It follows a central European season unless `grains_m3` or `replay` is given."""

    grains_m3: dict[Taxon, PerM3] | None = Field(
        None, description="Steady concentrations. An empty table is pollen-free air.", examples=[{"betula": 500}]
    )
    replay: LocalPath | None = Field(
        None, description="Concentrations to replay, as `pollenmon simulate air` writes them.", examples=["air.npz"]
    )
    scale: float = Field(1.0, ge=0, le=1000, description="Multiplies every taxon's concentration.")
    debris_m3: PerM3 = Field(1000.0, description="Fluorescent particles that are not pollen.")
    dust_m3: PerM3 = Field(2000.0, description="Particles that do not fluoresce.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.grains_m3 is not None and self.replay:
            raise ValueError("give grains_m3 or replay, not both")
        return self


class MockMicroscopeSettings(Section):
    """A simulated microscope, with the air that its slides collect."""

    seed: int = Field(0, description="The same seed and interval give the same slide.")
    modality: Modality = Field("confocal", description="confocal or widefield.")
    frame_pixels: int = Field(1024, ge=64, le=4096, description="The side of the square frame.")
    pixel_size_um: float = Field(0.4, ge=0.15, le=4, description="The side of a pixel on the slide.")
    z_step_um: float | None = Field(
        None, ge=0.1, le=10, description="Between planes. The default is the pixel size.", examples=[0.8]
    )
    brightness: float = Field(1.0, gt=0, le=2, description="Multiplies the light. At 0.15 pictures are dim and noisy.")
    dwell_us: float = Field(60.0, ge=0, description="The confocal's time on each voxel of a stack: 40 s for a grain.")
    tilt_um_mm: tuple[float, float] = Field((1.5, -2.0), description="How the slide rises along y and x.")
    variation: float = Field(1.0, ge=0, le=3, description="Multiplies the differences between grains of a taxon.")
    damaged_share: float = Field(0.08, ge=0, le=1, description="The share of grains that are folded or broken.")
    clumped_share: float = Field(0.04, ge=0, le=1, description="The share of grains that stick to another.")
    bank: int | None = Field(
        None,
        ge=1,
        description="Reuse this many particles of each kind, to save time. Without it, every particle is new.",
        examples=[24],
    )
    pure: Taxon | None = Field(
        None, description="Hold a slide of this taxon alone, in place of the air's deposit.", examples=["betula"]
    )
    pure_per_mm2: float = Field(60.0, gt=0, le=2000, description="The grains on that slide.")
    air: AirSettings = AirSettings()
    limits: Limits = Limits(x_um=(-12_000, 12_000), y_um=(-12_000, 12_000), z_um=(-150, 250))
    layout: SlideLayout = SlideLayout()
    faults: tuple[MicroscopeFault, ...] = ()


class MockTrapSettings(Section):
    """A simulated pump, flow meter and sample changer."""

    flow_l_min: float = Field(10.0, gt=0.1, lt=10_000, description="What the pump draws.")
    flow_ripple: float = Field(0.01, ge=0, le=0.5, description="How far the flow wanders, as a share.")
    slides: int | None = Field(
        None, ge=0, description="Fresh slides at each start. Without this they never run out.", examples=[500]
    )
    change_s: float = Field(0.0, ge=0, le=600, description="The station time that a sample change takes.")
    faults: tuple[TrapFault, ...] = ()


MICROSCOPE = Driver(MockMicroscopeSettings, "pollenmon.drivers.mock.microscope:MockMicroscope", simulated=True)
TRAP = Driver(MockTrapSettings, "pollenmon.drivers.mock.trap:MockTrap", simulated=True)
