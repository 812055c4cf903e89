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

from pollenmon.monitor.recognition.segmentation.masks import Mask, with_margin

WIDEST_OBJECT_UM = 130.0
_RIM_IN_NOISE = 1.4  # Six standard deviations of the band-passed noise.
_RIM_IN_BRIGHTNESS = 0.06  # Haze and uneven light are smoother than this, however bright they are.
_DARK_IN_NOISE = 1.5
_SMALLEST_RIM = 3
_CHANNEL = 0.5


@dataclass(frozen=True, eq=False)
class Foreground:
    mask: Mask
    rims: Mask
    signal: NDArray[np.float32]
    """The view less its background."""
    noise: NDArray[np.float32]

    def within(self, window: tuple[slice, slice], margin: int = 0) -> "Foreground":
        images = (self.mask, self.rims, self.signal, self.noise)
        mask, rims, signal, noise = (with_margin(image[window], margin) for image in images)
        return Foreground(mask, rims, signal, noise)


def find_foreground(view: NDArray[np.float32], pixel_um: float) -> Foreground | None:
    """None where the view holds nothing."""
    view = np.minimum(view, _brightest_neighbour(view))  # A hot pixel has no bright neighbour.
    smooth = ndimage.gaussian_filter(view, 1.0, truncate=3)
    blurred = ndimage.gaussian_filter(smooth, 2.8, truncate=3)
    relief, deviations = smooth - blurred, np.abs(view - smooth)
    least_noise = max(_noise_in_the_dark(deviations, relief, blurred), _rounding(view))
    if np.count_nonzero(relief > _RIM_IN_NOISE * least_noise) < _SMALLEST_RIM:
        return None

    window = round(WIDEST_OBJECT_UM / pixel_um) | 1
    background = ndimage.grey_opening(smooth, window)
    # Shot noise rises with the background. Where that is even, a rough patch is an object's texture.
    ceiling = least_noise + 0.15 * (background - background.min())
    noise = np.clip(_local_noise(deviations, window), least_noise, ceiling)
    background += 0.7 * noise
    signal, lit = view - background, smooth - background

    dark = lit < _DARK_IN_NOISE * noise
    edge = np.maximum(_RIM_IN_BRIGHTNESS * lit, _RIM_IN_NOISE * noise)
    crest = ~dark & (signal > _brightest_neighbour(signal) / 2)
    rims = _joined_to(crest & (relief > 0.6 * edge), relief > edge, _SMALLEST_RIM)
    if not rims.any():
        return None
    # What can be reached from the dark without crossing an edge is background, however brightly it is lit.
    ground = _joined_to(ndimage.minimum_filter(np.abs(relief) < 0.6 * edge, 3), dark, 1)
    ground &= ~ndimage.maximum_filter(rims, 11)
    # So are the dark channels that run from it between two objects.
    channels = _joined_to(dark | (lit < _CHANNEL * ndimage.grey_closing(lit, 7) - noise), dark, 1) & ~rims
    markers = (ground | channels) + 2 * rims.astype(np.int32)
    grown = watershed(_slope(signal, noise), markers, mask=ndimage.maximum_filter(markers == 0, 3))
    return Foreground(rims | (grown == 2), rims, signal, noise)


def _joined_to(mask: Mask, seeds: Mask, least: int) -> Mask:
    """The patches of the mask that hold at least so many seeds."""
    patches, count = ndimage.label(mask)
    kept = np.bincount(patches[seeds & mask], minlength=count + 1) >= least
    return np.asarray(kept[patches])


def _brightest_neighbour(image: NDArray[np.float32]) -> NDArray[np.float32]:
    padded = np.pad(image, 1, mode="reflect")
    beside = np.maximum(padded[:, :-2], padded[:, 2:])
    threes = np.maximum(beside, padded[:, 1:-1])
    return np.asarray(np.maximum(beside[1:-1], np.maximum(threes[:-2], threes[2:])))


def _noise_in_the_dark(deviations: NDArray[Any], relief: NDArray[Any], blurred: NDArray[Any]) -> float:
    """A pixel's standard deviation, from the darker parts, where even a crowded view shows its background."""
    dark = blurred <= np.percentile(blurred[::2, ::2], 12)
    darker = deviations[dark]
    white = 1.85 * darker[darker <= np.percentile(darker, 90)].mean()
    # A mottled substrate, or noise that was smoothed, has more relief than white noise of its strength.
    mottled = 6 * np.percentile(relief[dark], 90)
    return float(np.clip(mottled, white, 2.5 * white))


def _rounding(view: NDArray[np.float32]) -> float:
    """Images without noise still have rounding errors, and faint ripples from whatever made them."""
    return 2e-4 * float(np.ptp(view)) + 1e-5 * float(np.abs(view).max())


def _local_noise(deviations: NDArray[np.float32], window: int) -> NDArray[np.float32]:
    """From the quietest spot around each pixel. The factor makes up for picking the quietest."""
    return np.asarray(1.9 * ndimage.grey_opening(ndimage.uniform_filter(deviations, 13), window // 2 | 1))


def _slope(signal: NDArray[np.float32], noise: NDArray[np.float32]) -> NDArray[Any]:
    """Of the square root, in which a bright object's haze is less steep than a dim one's edge."""
    return np.asarray(ndimage.gaussian_gradient_magnitude(np.sqrt(np.maximum(signal, 0) + 4 * noise), 0.7, truncate=3))
