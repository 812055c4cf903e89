"""The feature vectors of one object in 3D: the default one, and the paper's."""

from collections.abc import Callable

import numpy as np

from pollenmon.monitor.recognition.features.volume.body import Body
from pollenmon.monitor.recognition.features.volume.grid import Grid, Volume
from pollenmon.monitor.recognition.features.volume.ornament import ornament_features
from pollenmon.monitor.recognition.features.volume.shells import shell_features
from pollenmon.monitor.recognition.features.volume.surface import find_surface
from pollenmon.monitor.recognition.features.volume.texture import texture_features
from pollenmon.monitor.recognition.invariants import SCALES, gray_scale_invariants

VOLUME_FEATURES_VERSION = 1
_LARGEST_REACH = 56
"""In voxels from the centre. A larger object gets larger voxels, which bounds time and memory."""


def _body_features(body: Body) -> Volume:
    axes_um = body.axes_um
    ratios = [*(axes_um[1:] / axes_um[:-1]), body.lit_share + 0.01, body.diameter_um**3 / axes_um.prod()]
    return np.log([body.diameter_um, *axes_um, *ratios], dtype=np.float32)


def volume_features(signal: Grid, body: Body, step_um: float, restore: Callable[[Grid], Grid] | None) -> Volume:
    """Size, wall, patterns and texture, whatever the gain and the object's place and pose.

    Details are about `step_um` across. `restore` deconvolves, and is given for widefield stacks only.
    """
    voxel_um = max(step_um, float(body.reach_um.max()) / _LARGEST_REACH)
    half = np.ceil(body.reach_um / (2 * voxel_um)).astype(int) + 3
    corner, coarse_shape = body.centre_um - 2 * voxel_um * half, 2 * half + 1
    fine = signal.resampled(corner, 4 * half + 1, voxel_um, 0.6 * voxel_um)
    medium = fine.resampled(corner, coarse_shape, 2 * voxel_um, 1.3 * voxel_um)
    medium = restore(medium) if restore else medium
    solid = body.solid.resampled(corner, coarse_shape, 2 * voxel_um, 0)
    depth = solid.blurred(4 * voxel_um).values
    surface = find_surface(fine, solid, body, step_um, widefield=restore is not None)
    shells, wall = shell_features(fine, surface, step_um)
    parts = [
        _body_features(body),
        *shells,
        *ornament_features(signal, surface, step_um, wall),
        texture_features(fine.values, 2, 1, depth, wall),
        texture_features(medium.values, 1, 1, depth, wall),
        texture_features(medium.blurred(3 * voxel_um).values, 1, 2, depth, wall),
        texture_features(depth, 1, 2, depth, 1.0)[:2],
    ]
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)


def paper_features(signal: Grid, body: Body, step_um: float) -> Volume:
    """The 14 invariants of the object alone, on cubic voxels of `step_um`."""
    half = np.minimum(np.ceil(body.reach_um / step_um).astype(int) + 6, 256)
    corner = body.centre_um - step_um * (half - 0.5)
    gray = signal.resampled(corner, 2 * half, step_um, 0.5 * step_um).values
    near = body.solid.resampled(corner, 2 * half, step_um, float(body.solid.spacing_um[0])).values
    gray *= np.minimum(8 * near, 1)
    if gray.max() <= 0:
        return np.zeros(2 * SCALES, np.float32)
    # With its centre on a corner of the coarsest voxels, every object is halved alike.
    centred = np.pad(gray, [(-n % 2 ** (SCALES - 1), 0) for n in half])
    return gray_scale_invariants(centred).astype(np.float32)
