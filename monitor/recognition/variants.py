"""Other recordings that the same object could have given, so that a model learns what does not matter."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numba
import numpy as np
from numpy.typing import NDArray

from pollenmon.monitor.recognition.features.describe import Recipe
from pollenmon.monitor.recognition.features.volume.body import Body, background_level
from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume
from pollenmon.monitor.recognition.features.volume.rays import values_at
from pollenmon.stack import Stack

SURVEY_HEIGHT_UM = 10.0
"""Above the substrate, where a widefield survey is focused."""


def _generator(stack: Stack) -> np.random.Generator:
    """Seeded by the object, so that training repeats exactly."""
    return np.random.default_rng(zlib.crc32(stack.voxels[len(stack.voxels) // 2].tobytes()))


def _above_background(stack: Stack) -> Volume:
    values = stack.voxels.astype(np.float32, order="C")
    values -= background_level(values)
    return values


def _with_shot_noise(signal: Volume, variance_per_gray: float, rng: np.random.Generator) -> Volume:
    # Uniform draws are several times quicker than normal ones, and any smoothing makes them normal.
    noise = rng.random(signal.shape, np.float32) - np.float32(0.5)
    return np.asarray(signal + noise * np.sqrt(12 * variance_per_gray * np.abs(signal)), np.float32)


def _variance_per_gray(signal: Volume) -> float:
    """The recording's own shot noise, from fourth differences along x, which smooth structure hardly reaches."""
    planes = signal[:: max(len(signal) // 8, 1)]
    level = np.abs(planes[..., 2:-2])
    bright = level > level.mean() if level.size else level > 0
    ratios = np.square(np.diff(planes, 4)[bright]) / level[bright]
    return float(np.median(ratios)) / (70 * 0.455) if ratios.size else 0.0


def _coarser(stack: Stack, signal: Volume, noise: float, rng: np.random.Generator) -> Stack:
    """Sampled more sparsely, along z more so. A coarser scan of the same optics is no more blurred."""
    spacing = np.array(stack.spacing_um)
    lateral = rng.uniform(1.0, 2.0)
    coarse = np.maximum(spacing, spacing[2] * np.array([rng.uniform(lateral, 3.0), lateral, lateral]))
    shape = np.maximum(np.ceil((np.array(signal.shape) - 1) * spacing / coarse), np.minimum(signal.shape, 3))
    values = Grid(signal, np.zeros(3), spacing).resampled(np.zeros(3), shape, coarse, 0).values
    return replace(stack, voxels=_with_shot_noise(values, noise, rng), voxel_size_um=(*coarse,))


@numba.njit(cache=True, fastmath=True, nogil=True)
def _warp(signal: Volume, frame: Volume, fold: Volume, scales: Volume, folded: Volume) -> None:
    """Each voxel takes its value from further along the frame's first axis. Places are in radii from the centre."""
    curl_u, curl_v, flatness, dent_depth, dent_narrowness = fold
    steps, corner, voxels_per_radius = scales
    places = np.empty((3, folded[0].size), np.float32)
    one, middle = np.float32(1), np.float32(0.3)
    for i in range(folded.shape[0]):
        z = corner[0] + np.float32(i) * steps[0]
        for j in range(folded.shape[1]):
            y = corner[1] + np.float32(j) * steps[1]
            for k in range(folded.shape[2]):
                x = corner[2] + np.float32(k) * steps[2]
                height = frame[0, 0] * z + frame[0, 1] * y + frame[0, 2] * x
                u = frame[1, 0] * z + frame[1, 1] * y + frame[1, 2] * x
                v = frame[2, 0] * z + frame[2, 1] * y + frame[2, 2] * x
                source = (height - curl_u * (u * u - middle) - curl_v * (v * v - middle)) / flatness
                if source > 0:
                    source /= one - dent_depth * np.exp(-min((u * u + v * v) * dent_narrowness, np.float32(20)))
                shift = source - height
                at = j * folded.shape[2] + k
                places[0, at] = (z - corner[0] + shift * frame[0, 0]) * voxels_per_radius[0]
                places[1, at] = (y - corner[1] + shift * frame[0, 1]) * voxels_per_radius[1]
                places[2, at] = (x - corner[2] + shift * frame[0, 2]) * voxels_per_radius[2]
        folded[i] = values_at(signal, places).reshape(folded.shape[1:])


def _folded(stack: Stack, signal: Volume, body: Body, noise: float, rng: np.random.Generator) -> Stack:
    """Flattened, curled and dented along one random axis, as a soft shell is when it dries; and dimmer."""
    spacing, radius = np.array(stack.spacing_um), body.diameter_um / 2
    steps = np.maximum(spacing, spacing[2] * np.array([2, 1, 1]))
    values = np.empty(np.maximum(np.ceil(signal.shape * spacing / steps).astype(int), 2), np.float32)
    frame = np.linalg.qr(rng.normal(size=(3, 3)))[0].astype(np.float32)
    fold = rng.uniform([0, 0, 0.7, 0, 1.5], [0.4, 0.4, 1, 0.7, 4]).astype(np.float32)
    _warp(
        signal, frame, fold, np.array([steps / radius, -body.centre_um / radius, radius / spacing], np.float32), values
    )
    return replace(stack, voxels=_with_shot_noise(values, rng.uniform(0.7, 2.5) * noise, rng), voxel_size_um=(*steps,))


def _along(stack: Stack, body: Body, direction: NDArray[np.float64]) -> Volume:
    """How far each voxel lies from the object's centre in this direction, in µm."""
    places = np.ogrid[tuple(slice(length) for length in stack.voxels.shape)]
    axes = zip(places, stack.spacing_um, body.centre_um, direction, strict=True)
    z, y, x = (((place * step - middle) * share).astype(np.float32) for place, step, middle, share in axes)
    return np.asarray(z + y + x)


def _touched(stack: Stack, body: Body, rng: np.random.Generator) -> Stack:
    """Pressed against its like. In sectioned stacks, all beyond a seam is then cleared, as when it is cut out."""
    turn = rng.uniform(0, 2 * np.pi)
    side = np.array([0, np.sin(turn), np.cos(turn)])
    spread_um = (np.argwhere(body.solid.values) * body.solid.spacing_um + body.solid.corner_um - body.centre_um) @ side
    reach_um = spread_um.max()
    shift_um = np.ptp(spread_um) * rng.uniform(0.85, 1.05) * side + [rng.normal(0, 0.1) * body.diameter_um, 0, 0]
    own = Grid(stack.voxels, np.zeros(3), np.array(stack.spacing_um))
    both = own.values + rng.uniform(0.5, 1.5) * own.resampled(-shift_um, own.values.shape, own.spacing_um, 0).values
    if stack.modality != "widefield":
        both *= _along(stack, body, side) < reach_um * rng.uniform(0.85, 1.1)
    return replace(stack, voxels=both)


def _torn(stack: Stack, body: Body, rng: np.random.Generator) -> Stack:
    """With a wedge missing, and some of its content lost."""
    mouth, across = (_along(stack, body, axis) for axis in np.linalg.qr(rng.normal(size=(3, 2)))[0].T)
    left = np.clip(np.abs(across) - rng.uniform(0.1, 0.5) * mouth + 0.5, 0, 1)
    depth = body.solid.resampled(np.zeros(3), left.shape, stack.spacing_um, 0.1 * body.diameter_um).values
    return replace(stack, voxels=stack.voxels * left * (1 - rng.random() * np.clip(6 * (depth - 0.75), 0, 1)))


def volume_variants(stack: Stack, body: Body) -> Iterator[Stack]:
    rng, signal = _generator(stack), _above_background(stack)
    noise = _variance_per_gray(signal)
    yield _touched(_coarser(stack, signal, noise, rng), body, rng)
    yield _torn(_coarser(stack, signal, noise, rng), body, rng)
    yield _folded(stack, signal, body, noise, rng)


def survey_views(stack: Stack, recipe: Recipe, body: Body | None) -> Iterator[Stack]:
    """What a survey shows of a volume: for widefield a plane at about its focus, else a noisy sum along z."""
    rng, (depth_um, *pixel_um) = _generator(stack), stack.spacing_um
    flat = replace(stack, voxels=stack.voxels[:1], voxel_size_um=(None, pixel_um[0], pixel_um[1]))
    if recipe.modality == "widefield":
        focus_um = body.centre_um[0] - body.axes_um[1] / 2 + SURVEY_HEIGHT_UM if body else SURVEY_HEIGHT_UM
        for error_um in (0, -rng.uniform(1, 4), rng.uniform(1, 4)):
            plane = int(np.clip(round((focus_um + error_um) / depth_um), 0, len(stack.voxels) - 1))
            yield replace(flat, voxels=stack.voxels[plane : plane + 1])
        return
    column = stack.voxels.mean(axis=0, keepdims=True, dtype=np.float32)
    column -= np.quantile(column, 0.05)
    for noise in (0.04, rng.uniform(0.01, 0.04), rng.uniform(0.04, 0.09)):
        yield replace(flat, voxels=_with_shot_noise(column, noise**2 * float(np.quantile(column, 0.98)), rng))
