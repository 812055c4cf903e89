"""The light of many particles, gathered on the planes of one stack."""

import numpy as np
from scipy import ndimage

from pollenmon.drivers.mock.specimen.chance import Floats
from pollenmon.drivers.mock.specimen.optics import COLUMN_UM, Glow, haze_factor

_SWEEP_UM = 25.0


class Scene:
    """Planes at any heights, of square pixels. The first pixel's centre is at y = x = 0."""

    def __init__(self, heights_um: Floats, rows: int, columns: int, pixel_um: float, background: float) -> None:
        self.heights_um, self.pixel_um, self._factor = heights_um, pixel_um, haze_factor(pixel_um)
        self.sharp = np.full((len(heights_um), rows, columns), background, np.float32)
        self._haze: Floats | None = None

    def add(self, glow: Glow, centre_um: Floats, strength: float = 1.0) -> None:
        """Sideways the particle moves to the nearest pixel, so that its texture is never blurred by resampling."""
        self._add(self.sharp, glow.sharp, self.pixel_um, centre_um, strength)
        if glow.haze is not None:
            if self._haze is None:
                planes, rows, columns = self.sharp.shape
                self._haze = np.zeros((planes, rows // self._factor + 2, columns // self._factor + 2), np.float32)
            self._add(self._haze, glow.haze, self.pixel_um * self._factor, centre_um, strength)

    def add_swept(self, glow: Glow, centre_um: Floats, strength: float = 1.0) -> None:
        """On the first plane, as when the focus sweeps 50 µm in one exposure. Beyond that it blurs and fades."""
        column = glow.sharp.sum(0) * (self.pixel_um / COLUMN_UM)
        if (missed_um := abs(self.heights_um[0] - centre_um[0]) - _SWEEP_UM) > 0:
            column = ndimage.gaussian_filter(column, min(missed_um / 3, 8) / self.pixel_um) / (
                1 + (missed_um / 10) ** 2
            )
        on_the_plane_um = np.array([self.heights_um[0], *centre_um[1:]])
        self._add(self.sharp, np.broadcast_to(column, (3, *column.shape)), self.pixel_um, on_the_plane_um, strength)

    def _add(self, target: Floats, source: Floats, step_um: float, centre_um: Floats, strength: float) -> None:
        top, left = (round(centre_um[axis] / step_um) - source.shape[axis] // 2 for axis in (1, 2))
        source = source[:, max(-top, 0) : max(target.shape[1] - top, 0), max(-left, 0) : max(target.shape[2] - left, 0)]
        window = target[:, max(top, 0) :, max(left, 0) :][:, : source.shape[1], : source.shape[2]]
        depths = (self.heights_um - centre_um[0]) / step_um + len(source) // 2
        for plane in np.flatnonzero((depths >= 0) & (depths < len(source) - 1)) if source.size else ():
            below, share = divmod(float(depths[plane]), 1)
            window[plane] += source[int(below)] * (strength * (1 - share)) + source[int(below) + 1] * (strength * share)

    def light(self) -> Floats:
        """The sum of all that was added."""
        if self._haze is not None:
            for sharp, haze in zip(self.sharp, self._haze, strict=True):
                sharp += self._enlarge(self._enlarge(haze.T, sharp.shape[1]).T, sharp.shape[0])
            self._haze = None
        return self.sharp

    def _enlarge(self, coarse: Floats, rows: int) -> Floats:
        coarse = np.ascontiguousarray(coarse)
        shares = (np.arange(self._factor, dtype=np.float32) / self._factor)[:, None]
        fine = np.diff(coarse, axis=0)[:, None] * shares
        fine += coarse[:-1, None]
        return np.asarray(fine.reshape(-1, coarse.shape[1])[:rows])
