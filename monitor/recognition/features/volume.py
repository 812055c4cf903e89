"""The feature vectors of one object in 3D: the default one, and the paper's."""

import numpy as np

from pollenmon.monitor.recognition.features.body import Body
from pollenmon.monitor.recognition.features.grid import Grid, Volume
from pollenmon.monitor.recognition.features.shells import shell_features
from pollenmon.monitor.recognition.features.texture import texture_features
from pollenmon.monitor.recognition.invariants import SCALES, gray_scale_invariants

VOLUME_FEATURES_VERSION = 1
_LARGEST_REACH = 56
"""In voxels from the centre. A larger object gets larger voxels, which bounds time and memory."""


def volume_features(signal: Grid, body: Body, step_um: float) -> Volume:
    """Size, shell spectra and texture, whatever the gain, position and rotation. Details are `step_um` across."""
    voxel_um = max(step_um, float(body.reach_um.max()) / _LARGEST_REACH)
    half = np.ceil(body.reach_um / (2 * voxel_um)).astype(int) + 3
    corner, coarse_shape = body.centre_um - 2 * voxel_um * half, 2 * half + 1
    fine = signal.resampled(corner, 4 * half + 1, voxel_um, 0.6 * voxel_um)
    medium = fine.resampled(corner, coarse_shape, 2 * voxel_um, 1.3 * voxel_um)
    solid = body.solid.resampled(corner, coarse_shape, 2 * voxel_um, 0)
    inside = np.maximum(medium.values, 0) * solid.values
    typical = float(np.vdot(inside, inside) / (inside.sum() + 1e-30)) or 1.0
    fine.values[...] /= typical
    medium.values[...] /= typical
    depth = solid.blurred(4 * voxel_um).values
    parts = [
        np.log([body.diameter_um, *body.axes_um, *(body.axes_um[1:] / body.axes_um[:-1]), body.lit_share + 0.01]),
        np.log([body.diameter_um**3 / body.axes_um.prod()]),
        *shell_features(fine, solid, body, step_um),
        texture_features(fine.values, 2, 1, depth),
        texture_features(medium.values, 1, 1, depth),
        texture_features(medium.blurred(3 * voxel_um).values, 1, 2, depth),
        texture_features(depth, 1, 2, depth)[:2],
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
