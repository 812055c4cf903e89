"""A reference spot: a printed, fluorescent chequer that does not bleach."""

import numpy as np

from pollenmon.drivers.mock.specimen.chance import Floats
from pollenmon.drivers.mock.specimen.scene import Scene

_PERIODS_UM = np.array([2.5, 6.1, 15.0])
_CONTRASTS = np.array([0.4, 0.25, 0.15])
_DEPTHS_OF_FIELD_UM = 0.6 * _PERIODS_UM
_FILM_UM = 3.0


def paint_spot(scene: Scene, centre_um: Floats, sectioned: bool) -> None:
    """Its mean is one. Defocus takes the fine detail first, and in a confocal section also the light."""
    half_um = max(30.0, 20 * scene.pixel_um)
    rows_um, columns_um = (np.arange(scene.sharp.shape[axis]) * scene.pixel_um - centre_um[axis] for axis in (1, 2))
    rows, columns = np.abs(rows_um) < half_um, np.abs(columns_um) < half_um
    if not (rows.any() and columns.any()):
        return
    defocus_um = scene.heights_um - centre_um[0]
    down, across = (np.sin(2 * np.pi * side[:, None] / _PERIODS_UM) for side in (rows_um[rows], columns_um[columns]))
    contrasts = _CONTRASTS / (1 + (defocus_um[:, None] / _DEPTHS_OF_FIELD_UM) ** 2)
    pattern = 1 + (contrasts[:, None] * down) @ across.T
    seen = 1 / (1 + (defocus_um / (_FILM_UM if sectioned else 4 * half_um)) ** 2)
    top, left = rows.argmax(), columns.argmax()
    patch = scene.sharp[:, top : top + len(down), left : left + len(across)]
    patch += seen[:, None, None] * (pattern - patch)
