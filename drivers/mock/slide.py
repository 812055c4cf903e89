"""The slide under the mock's objective: its tilt, its reference spots, its particles and how far they are bleached."""

from collections import OrderedDict
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from pollenmon.drivers.limits import Point
from pollenmon.drivers.mock.settings import MockMicroscopeSettings
from pollenmon.drivers.mock.specimen.air import Air, Replay, Season, Steady
from pollenmon.drivers.mock.specimen.chance import Floats, Variety, generator
from pollenmon.drivers.mock.specimen.debris import DEBRIS_KINDS, DUST
from pollenmon.drivers.mock.specimen.detector import DETECTORS
from pollenmon.drivers.mock.specimen.optics import OBJECTIVE
from pollenmon.drivers.mock.specimen.particle import Particle, Truth, make_particle
from pollenmon.drivers.mock.specimen.scatter import Scatter, scatter
from pollenmon.drivers.mock.specimen.scene import Scene
from pollenmon.drivers.mock.specimen.spot import paint_spot
from pollenmon.drivers.trap import Deposit

_KEPT_BYTES = {"bank": 400e6, "field": 150e6}
_SPREAD_UM = {"confocal": 3.0, "widefield": 20.0}
"""How far beyond a particle its light still matters."""


class MountedSlide:
    def __init__(self, settings: MockMicroscopeSettings) -> None:
        self._settings = settings
        self._air = _open_air(settings)
        self._kept: OrderedDict[tuple[str, str], Particle] = OrderedDict()
        self._kept_bytes = 0
        self.mount(None)

    def grains_m3(self, start: datetime, end: datetime) -> dict[str, float]:
        """The true mean concentrations."""
        scale = self._settings.air.scale
        return {taxon: scale * mean for taxon, mean in self._air.grains_m3(start, end).items()}

    def mount(self, deposit: Deposit | None) -> None:
        settings, layout = self._settings, self._settings.layout
        interval = deposit and f"{deposit.start.timestamp()}/{deposit.end.timestamp()}"
        self._name = f"{'pure' if settings.pure else 'air'}/{settings.seed}/{interval}"
        rng = generator("slide", self._name)
        seating = rng.uniform(-1, 1, 3) * [2, 0.3, 0.3] * (deposit is not None)
        self._middle_um, self._slope = layout.focus_um + seating[0], (seating[1:] + settings.tilt_um_mm) / 1000
        self.scatter: Scatter = scatter(self._expected(deposit), layout.deposit_size_um, settings.clumped_share, rng)
        self.scatter.places_um[:] += layout.deposit_centre_um
        self._visible = self.scatter.kinds != DUST
        self._doses = np.zeros(len(self.scatter.kinds))
        self._bank_places = rng.integers(settings.bank or 1, size=len(self._doses))

    def _expected(self, deposit: Deposit | None) -> dict[str, float]:
        settings, air = self._settings, self._settings.air
        if settings.pure:
            return {settings.pure: settings.pure_per_mm2 * settings.layout.deposit_area_mm2}
        if deposit is None:
            return {}
        debris = {kind: air.debris_m3 * debris.share for kind, debris in DEBRIS_KINDS.items()}
        per_m3 = self.grains_m3(deposit.start, deposit.end) | debris | {DUST: air.dust_m3}
        return {kind: mean * deposit.air_volume_m3 for kind, mean in per_m3.items()}

    def substrate_um(self, place_um: Point | Floats) -> float:
        """The focus position at which the slide's surface is sharp there."""
        return float(self._middle_um + self._slope @ np.subtract(place_um, self._settings.layout.deposit_centre_um))

    def truth(self, index: int) -> Truth:
        """Of one particle of `scatter`, in stage coordinates."""
        truth, place_um = self._particle(index).truth, self.scatter.places_um[index]
        return truth.at(np.array([self.substrate_um(place_um) + truth.extent_um[0] / 2, *place_um]))

    def light(self, heights_um: Floats, corner_um: Point, shape: tuple[int, int], swept: bool = False) -> Floats:
        """What a sound lamp draws from the slide on these planes, whose first pixel lies at `corner_um`."""
        settings = self._settings
        scene = Scene(heights_um, *shape, settings.pixel_size_um, DETECTORS[settings.modality].background)
        for spot_um in settings.layout.spots_um:
            centre_um = np.array([self.substrate_um(spot_um), *np.subtract(spot_um, corner_um)])
            paint_spot(scene, centre_um, sectioned=settings.modality == "confocal" and not swept)
        add = scene.add_swept if swept else scene.add
        for index in self._near(corner_um, shape, self.scatter.radii_um + _SPREAD_UM[settings.modality]):
            centre_um = self.truth(index).centre_um - (0, *corner_um)
            add(self._particle(index).glow, centre_um, float(np.exp(-self._doses[index])))
        return scene.light()

    def bleach(self, corner_um: Point, shape: tuple[int, int], dose: float) -> None:
        """A dose of one leaves 1/e of the fluorescence."""
        self._doses[self._near(corner_um, shape, 0.0)] += dose

    def _near(self, corner_um: Point, shape: tuple[int, int], reach_um: Floats | float) -> NDArray[np.intp]:
        half_um = np.array(shape) * self._settings.pixel_size_um / 2
        rows, columns = (np.abs(self.scatter.places_um - (half_um + corner_um)) - half_um).T
        return np.flatnonzero((np.maximum(rows, columns) < reach_um) & self._visible)

    def _particle(self, index: int) -> Particle:
        """Seeds are text here and numbers in a simulated reference, so the two share no particle."""
        settings, kind = self._settings, str(self.scatter.kinds[index])
        banked = settings.bank and not settings.pure
        key = kind, f"bank/{settings.seed}/{self._bank_places[index]}" if banked else f"{self._name}/{index}"
        if key not in self._kept:
            variety = Variety(settings.variation, settings.damaged_share)
            self._kept[key] = make_particle(*key, variety, settings.pixel_size_um, settings.modality, OBJECTIVE)
            self._kept_bytes += self._kept[key].glow.nbytes
        self._kept.move_to_end(key)
        while self._kept_bytes > _KEPT_BYTES["bank" if banked else "field"] and len(self._kept) > 1:
            self._kept_bytes -= self._kept.popitem(last=False)[1].glow.nbytes
        return self._kept[key]


def _open_air(settings: MockMicroscopeSettings) -> Air:
    if settings.air.replay:
        return Replay.load(settings.air.replay)
    return Season(settings.seed) if settings.air.grains_m3 is None else Steady(settings.air.grains_m3)
