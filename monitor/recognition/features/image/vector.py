"""Features of one object in a 2D picture that do not change with its position, rotation, mirroring or gain.

The object is outlined and brought to a standard size. Its texture is then pooled over rings that follow the outline,
so that the wall of one object is compared with the wall of another, whatever their shapes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.banded import Floats
from pollenmon.monitor.recognition.features.image import shape, texture
from pollenmon.monitor.recognition.features.image.outline import (
    Outline,
    background_of,
    best_loop,
    find_outline,
    gaussian_derivatives,
    resampled,
    sample_rays,
)

IMAGE_FEATURES_VERSION = 1

_RADIUS = 33.0
"""The object's mean radius on the canvas."""
_MIDDLE = np.full(2, (texture.SIDE - 1) / 2)
_DEPTHS = np.linspace(0.2, 1.15, 20)
_EDGE_OFFSETS = np.linspace(-5, 5, 21)


def _core(gray: Floats, outline: Outline) -> Floats:
    """A square from the object's middle, in the picture's own pixels."""
    half = int(np.clip(0.6 * outline.radii.mean(), 4, 32))
    rows, columns = (round(centre) + np.arange(-half, half + 1) for centre in outline.centre)
    return np.asarray(gray.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip"))


def _edge_features(gray: Floats, radii: NDArray[np.float64]) -> NDArray[np.float64]:
    """The curvature of the outline, and of the edge traced again closely enough to follow pores and spines."""
    dense = np.column_stack([radii, (radii + np.roll(radii, -1)) / 2]).ravel()
    smooth = gaussian_derivatives(texture.SIDE, 0.9)[0]
    rays = sample_rays((smooth @ gray @ smooth.T)[None], _MIDDLE, dense[:, None] + _EDGE_OFFSETS)[0]
    fading = -np.gradient(np.abs(rays), axis=1).astype(np.float64)
    close = dense + _EDGE_OFFSETS[best_loop(fading / (np.abs(fading).mean() + 1e-9), 0.25)]
    return np.concatenate(
        [shape.curvature_features(dense), shape.curvature_features(close), shape.corner_features(close)]
    )


def _angular_features(gray: Floats, radii: NDArray[np.float64]) -> NDArray[np.float64]:
    """How often the gray values repeat on the way round, at five depths."""
    rays = sample_rays(gray[None], _MIDDLE, radii[:, None] * _DEPTHS)[0].T
    return np.asarray(np.log(shape.band_power(rays).reshape(5, 4, -1).mean(axis=1) + 1e-5).ravel())


def image_features(image: NDArray[Any], pixel_size_um: float | None = None) -> Floats:
    """Describe the object in the middle of a y, x gray or y, x, RGB picture, on a dark or a bright field."""
    planes = np.ascontiguousarray(np.moveaxis(np.atleast_3d(image), 2, 0), np.float32)
    background = background_of(planes)
    planes = planes - background[:, None, None]
    contrast = planes.mean(axis=0)
    outline = find_outline(contrast)
    radii = outline.radii * (_RADIUS / outline.radii.mean())
    rings = texture.Rings(radii)
    canvas = resampled(planes, outline.centre, texture.AXIS * (outline.radii.mean() / _RADIUS))
    gain = float(np.sqrt(np.mean(canvas.mean(axis=0).ravel()[rings.pixels] ** 2))) or 1.0
    canvas /= gain
    # Compressed, so that a faint interior counts beside a bright wall.
    gray = np.arcsinh(3 * canvas.mean(axis=0)) / 2
    textures, structure = texture.texture_features(gray, rings)
    sizes = np.append(shape.order_statistics(outline.radii, (0, 0.25, 0.5, 0.75, 1)), outline.radii.mean())
    features = [
        np.log(sizes * (pixel_size_um or 1)),
        shape.form_features(radii),
        _edge_features(gray, radii),
        _angular_features(gray, radii),
        textures,
        texture.grain_features(_core(contrast, outline) / gain),
    ]
    if len(planes) == 3:
        features.append(texture.colour_features(canvas, background / gain, rings, structure))
    return np.concatenate(features).astype(np.float32)
