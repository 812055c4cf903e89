"""What the grains of each taxon look like. The table's sizes and aperture counts follow the pollen literature."""

import csv
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pollenmon.errors import InputError
from pollenmon.taxa import known_id

Ornament = Literal["grain", "warts", "wrinkles", "stripes", "net", "spines"]


class Morphology(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    taxon: str
    polar_min_um: float
    polar_max_um: float
    equatorial_min_um: float
    equatorial_max_um: float
    layout: Literal["equator", "scattered", "hemisphere", "pole", "shoulder", "none"]
    apertures: int
    apertures_min: int
    apertures_max: int
    wall_um: float
    ornament: Ornament
    spacing_um: float
    relief_um: float
    corners: float
    """How far the outline bulges at the apertures, as a share of the radius. Below zero it is lobed between them."""
    pore_um: float
    annulus: float
    """How much thicker the wall is around a pore, in µm."""
    aspis_um: float
    """How far a pore stands out."""
    vestibule_um: float
    """The chamber between the wall's two layers at a pore."""
    oncus_um: float
    """The depth of the dark cushion under an aperture."""
    furrow_length: float
    """As a share of the way from pole to pole."""
    furrow_um: float
    intine_um: float
    cytoplasm: float
    """Its fluorescence, where the wall's is 1."""
    traits: str

    def has(self, trait: str) -> bool:
        return trait in self.traits.split()


_ROWS = csv.DictReader(files(__package__).joinpath("morphology.csv").read_text("utf-8").splitlines())
MORPHOLOGY = {row["taxon"]: Morphology.model_validate(row) for row in _ROWS}
TAXA = tuple(MORPHOLOGY)
PAPER_TAXA = tuple(taxon for taxon in TAXA if taxon not in ("ambrosia", "olea", "pinus"))


def simulated_taxon(name: str) -> str:
    """The id for any usual name of a taxon that the simulator can draw."""
    taxon = known_id(name)
    if taxon is None or taxon not in MORPHOLOGY:
        raise InputError(f"the simulator has no taxon {name!r}; it has {', '.join(TAXA)}")
    return taxon
