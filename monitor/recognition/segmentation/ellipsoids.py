"""The whole shape of an object that a neighbour partly hides, from the free part of its outline."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pollenmon.monitor.recognition.segmentation.detect import Found, Segmentation

_CLEAR_OF_NEIGHBOURS = 2
_ROUNDING = 0.02  # Pulls the fit towards a circle, which decides it where little of the outline is free.
_WORST_FIT = 0.09


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """Upright, in stage coordinates."""

    centre_um: NDArray[np.float64]
    form: NDArray[np.float64]
    """The quadratic form in y and x that is one on its equator."""
    half_height_um: float

    @property
    def reach_um(self) -> NDArray[Any]:
        """From its centre along y and x."""
        return np.asarray(np.sqrt(np.diag(np.linalg.inv(self.form))))

    def outside_um(self, z_um: NDArray[Any] | None, y_um: NDArray[Any], x_um: NDArray[Any]) -> NDArray[Any]:
        """About how far points lie outside its surface, or without `z_um`, outside its equator."""
        y, x = y_um - self.centre_um[1], x_um - self.centre_um[2]
        squared = self.form[0, 0] * y**2 + 2 * self.form[0, 1] * y * x + self.form[1, 1] * x**2
        if z_um is not None:
            squared = squared + ((z_um - self.centre_um[0]) / self.half_height_um) ** 2
        return np.asarray((np.sqrt(squared) - 1) * np.linalg.det(self.form) ** -0.25)


def fit_ellipsoid(segmentation: Segmentation, found: Found) -> Ellipsoid | None:
    """None for an object of another shape."""
    if found.solidity < 0.9 or found.length_um > 3 * found.width_um:
        return None
    radius_um = found.diameter_um / 2
    y, x = ((_free_outline_um(segmentation, found) - found.centre_um[1:]) / radius_um).T
    if len(y) < 12:
        return None
    # y² + x² = a (y² − x²) + 2b yx + 2c y + 2d x + e
    terms = np.column_stack([y**2 - x**2, 2 * y * x, 2 * y, 2 * x, np.ones(len(y))])
    ridge = np.diag([_ROUNDING, _ROUNDING, 1e-6, 1e-6, 1e-6]) * len(y)
    solution = np.linalg.solve(terms.T @ terms + ridge, terms.T @ (y**2 + x**2))
    a, b, c, d, e = solution
    if np.hypot(a, b) > 0.85 or np.std(terms @ solution - y**2 - x**2) / 2 > _WORST_FIT:
        return None
    form = np.array([[1 - a, -b], [-b, 1 + a]])
    shift = np.linalg.solve(form, [c, d])
    size = e + shift @ (c, d)
    if not 0.7 < size < (4 if found.touches_border else 1.7):
        return None
    centre_um = np.array([found.centre_um[0], *(found.centre_um[1:] + shift * radius_um)])
    return Ellipsoid(centre_um, form / (size * radius_um**2), np.inf if found.cut_in_depth else found.height_um / 2)


def _free_outline_um(segmentation: Segmentation, found: Found) -> NDArray[Any]:
    coarse, margin = segmentation.coarse, _CLEAR_OF_NEIGHBOURS + 1
    window = tuple(
        slice(max(span.start - margin, 0), min(span.stop + margin, length))
        for span, length in zip(found.box[1:], segmentation.view.shape, strict=True)
    )
    own = found.pixels_in(window, segmentation.view[window].shape)
    free = ~ndimage.maximum_filter(segmentation.occupied[window] & ~own, 2 * _CLEAR_OF_NEIGHBOURS + 1)
    between_rows = np.argwhere((own[1:] != own[:-1]) & free[1:] & free[:-1]) + np.array([0.5, 0])
    between_columns = np.argwhere((own[:, 1:] != own[:, :-1]) & free[:, 1:] & free[:, :-1]) + np.array([0, 0.5])
    corner_um = [coarse.position_um(axis, span.start) for axis, span in enumerate(window, start=1)]
    return np.asarray(np.concatenate([between_rows, between_columns]) * coarse.bin_um[1:] + corner_um)
