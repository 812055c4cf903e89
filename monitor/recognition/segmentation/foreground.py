"""Which pixels of a view from above belong to objects.

No one threshold suits a dim object beside a bright one's haze. So sure pixels are marked, on rims and in the dark,
and the two kinds grow until they meet on the steepest slope between them: each object is cut at its own edge.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.segmentation import watershed

WIDEST_OBJECT_UM = 130.0
_RIM_IN_NOISE = 1.4  # Six standard deviations of the band-passed noise.
_RIM_IN_BRIGHTNESS = 0.06  # Haze and uneven light are smoother than this, however bright they are.
_DARK_IN_NOISE = 1.5


@dataclass(frozen=True, eq=False)
class Foreground:
    mask: NDArray[np.bool_]
    rims: NDArray[np.bool_]
    signal: NDArray[np.float32]
    """The view less its background."""
    noise: float


def find_foreground(view: NDArray[np.float32], pixel_um: float) -> Foreground | None:
    """None where the view holds nothing."""
    view = np.minimum(view, _brightest_neighbour(view))  # A hot pixel has no bright neighbour.
    smooth = ndimage.gaussian_filter(view, 1.0, truncate=3)
    blurred = ndimage.gaussian_filter(smooth, 2.8, truncate=3)
    noise = _noise(view, smooth, blurred)
    relief = smooth - blurred
    rims = relief > _RIM_IN_NOISE * noise
    if not rims.any():
        return None
    background = ndimage.grey_opening(smooth, size=round(WIDEST_OBJECT_UM / pixel_um) | 1) + np.float32(0.7 * noise)
    signal = view - background
    dark = smooth - background < _DARK_IN_NOISE * noise
    rims &= ~dark & (relief > _RIM_IN_BRIGHTNESS * (smooth - background)) & (signal > _brightest_neighbour(signal) / 2)
    if not rims.any():
        return None
    markers = dark + 2 * rims.astype(np.int32)
    undecided = ndimage.binary_dilation(markers == 0)
    grown = watershed(_slope(signal, noise), markers, mask=undecided)
    return Foreground(rims | (grown == 2), rims, signal, noise)


def _brightest_neighbour(image: NDArray[np.float32]) -> NDArray[np.float32]:
    padded = np.pad(image, 1, mode="reflect")
    beside = np.maximum(padded[:, :-2], padded[:, 2:])
    threes = np.maximum(beside, padded[:, 1:-1])
    return np.asarray(np.maximum(beside[1:-1], np.maximum(threes[:-2], threes[2:])))


def _noise(view: NDArray[np.float32], smooth: NDArray[np.float32], blurred: NDArray[np.float32]) -> float:
    """A pixel's standard deviation, from the darker parts, where even a crowded view shows its background."""
    ceiling = np.percentile(blurred[::2, ::2], 12)
    deviations = np.abs(view - smooth)[blurred <= ceiling]
    typical = deviations[deviations <= np.percentile(deviations, 90)].mean()
    # Images without noise still have rounding, and faint ripples from whatever made them.
    return max(1.85 * float(typical), 2e-4 * float(np.ptp(view)) + 1e-5 * float(np.abs(view).max()))


def _slope(signal: NDArray[np.float32], noise: float) -> NDArray[Any]:
    """Of the square root, in which a bright object's haze is less steep than a dim one's edge."""
    return np.asarray(ndimage.gaussian_gradient_magnitude(np.sqrt(np.maximum(signal, 0) + 4 * noise), 0.7, truncate=3))
