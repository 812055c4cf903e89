"""Telling a dead lamp from clean air where there is no reference spot, by the shot noise of the substrate's glow.

Unlike the glow itself, its noise can be read without knowing the detector's offset.
"""

from collections.abc import Sequence

import numpy as np

from pollenmon.stack import Stack

DARK_SHARE = 0.7
"""Of the noise under a sound lamp. Noise goes with the root of the light, so at least half of that is gone."""
MISSING_PARTICLES = 10
"""Empty fields at the end of a scan are no chance if those before them lead one to expect this many particles."""
_ROWS, _RUN_PIXELS = 64, 16


def background_noise(stack: Stack) -> float:
    """The mean step between neighbouring pixels in the field's darkest tenth, in the plane in which it is largest.

    Any more of a small, crowded field would hold particles, beside whose noise clean air would seem dark.
    """
    planes, rows, columns = stack.voxels.shape
    run = min(_RUN_PIXELS, columns)
    lines = stack.voxels[:, :: max(rows // _ROWS, 1), : columns // run * run].astype(np.float32)
    runs = lines.reshape(planes, -1, run)
    darkest = np.argsort(runs.sum(axis=(0, 2)))[: runs.shape[1] // 10 + 1]
    return float(np.abs(np.diff(runs[:, darkest])).mean(axis=(1, 2)).max())


def went_dark(fields: Sequence[tuple[float, int]], lit_noise: float | None) -> bool:
    """Whether the scan was dark throughout, or from some field on. Each field is its noise and its count of particles.

    `lit_noise` is the least of recent fields in which a particle shone. The whole sample is judged, because leaving
    out single fields for being empty would raise its concentration.
    """
    lit = len(fields)
    while lit and lit_noise and not fields[lit - 1][1] and fields[lit - 1][0] < DARK_SHARE * lit_noise:
        lit -= 1
    return not lit or sum(count for _, count in fields) / lit * (len(fields) - lit) >= MISSING_PARTICLES
