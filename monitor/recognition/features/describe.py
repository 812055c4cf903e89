"""From a cut-out object, as the camera gave it, to its features. Training and judging share this one path."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.deconvolution import deconvolve, wiener
from pollenmon.monitor.recognition.features.image.vector import IMAGE_FEATURES_VERSION, image_features
from pollenmon.monitor.recognition.features.volume.body import Body, background_level, find_body
from pollenmon.monitor.recognition.features.volume.grid import Grid
from pollenmon.monitor.recognition.features.volume.vector import (
    VOLUME_FEATURES_VERSION,
    paper_features,
    volume_features,
)
from pollenmon.monitor.recognition.invariants import SCALES, gray_scale_invariants
from pollenmon.monitor.recognition.verdict import View
from pollenmon.stack import Modality, Optics, Stack

Method = Literal["default", "paper"]
FEATURES_VERSION: dict[View, int] = {"2d": IMAGE_FEATURES_VERSION, "3d": VOLUME_FEATURES_VERSION}
_STEPS_PER_BODY_VOXEL = 2.5
_HAZE_STEPS = 2.3


@dataclass(frozen=True)
class Recipe:
    """All that decides an object's features, besides the object."""

    view: View
    method: Method = "default"
    step_um: float | None = None
    """The working voxel size. None for pictures without a scale."""
    modality: Modality = "confocal"
    colour: bool = False
    psf: Stack | None = None


@dataclass(frozen=True, eq=False)
class Description:
    features: NDArray[np.float32]
    body: Body | None = None


def _restored(optics: Optics | None, psf: Stack | None, grid: Grid) -> Grid:
    z, y, x = grid.spacing_um.tolist()
    return grid.holding(wiener(grid.values, (z, y, x), optics, psf))


def locate(stack: Stack, recipe: Recipe) -> tuple[Grid, Body]:
    """A volume's gray values above their background and haze, at most about one, and the object in them.

    The default method deconvolves only what it measures at coarse scales. A wall's fine texture is clearer without.
    """
    widefield, step_um = recipe.modality == "widefield", _step_um(stack, recipe)
    if widefield and recipe.method == "paper":
        stack = deconvolve(stack, recipe.psf)
    background = background_level(stack.voxels)
    values = np.subtract(stack.voxels, background, dtype=np.float32, order="C")
    values *= 1 / (float(stack.voxels.max()) - background or 1)
    signal = Grid(values, np.zeros(3), np.array(stack.spacing_um))
    if widefield and recipe.method == "default":
        signal = signal.without_haze(_HAZE_STEPS * step_um)
    body = find_body(signal, _STEPS_PER_BODY_VOXEL * step_um)
    return body.alone(signal), body


def describe(stack: Stack, recipe: Recipe) -> Description:
    if min(stack.voxels.shape[1:]) < 3:
        raise InputError(f"an object cannot be judged from {'×'.join(map(str, stack.voxels.shape))} voxels")
    if recipe.view == "2d":
        return Description(_paper_in_2d(stack, recipe) if recipe.method == "paper" else _picture(stack, recipe))
    signal, body = locate(stack, recipe)
    if recipe.method == "paper":
        return Description(paper_features(signal, body, _step_um(stack, recipe)), body)
    restore = partial(_restored, stack.optics, recipe.psf) if recipe.modality == "widefield" else None
    return Description(volume_features(signal, body, _step_um(stack, recipe), restore), body)


def likeness_features(stack: Stack) -> NDArray[np.float32]:
    """Features that need no model. Standardise each before comparing objects, and compare within 2D or 3D only."""
    view: View = "3d" if stack.is_volume else "2d"
    recipe = Recipe(view, step_um=stack.voxel_size_um[2], modality=stack.modality or "confocal")
    return describe(stack, recipe).features


def _step_um(stack: Stack, recipe: Recipe) -> float:
    return recipe.step_um or stack.spacing_um[2]


def _picture(stack: Stack, recipe: Recipe) -> NDArray[np.float32]:
    picture = stack.colour if recipe.colour and stack.colour is not None else stack.voxels[0]
    return image_features(picture, stack.spacing_um[2] if recipe.step_um else None)


def _paper_in_2d(stack: Stack, recipe: Recipe) -> NDArray[np.float32]:
    """On one plane the spherical surface leaves a ring. Dark objects on a bright field count as bright ones."""
    plane = stack.voxels.astype(np.float32)
    border = np.concatenate([plane[0, 0], plane[0, -1], plane[0, :, 0], plane[0, :, -1]])
    plane = np.abs(plane - np.median(border))
    if recipe.step_um:
        spacing = np.array(stack.spacing_um)
        shape = (1, *np.ceil(spacing * plane.shape / recipe.step_um)[1:])
        plane = Grid(plane, np.zeros(3), spacing).resampled(np.zeros(3), shape, recipe.step_um, 0).values
    return gray_scale_invariants(plane).astype(np.float32) if plane.any() else np.zeros(2 * SCALES, np.float32)
