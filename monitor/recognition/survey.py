"""The quick picture of a whole field."""

from dataclasses import replace

import numpy as np

from pollenmon.stack import Stack


def flattened(survey: Stack) -> Stack:
    """A survey of several planes as one."""
    if not survey.is_volume:
        return survey
    return replace(survey, voxels=survey.voxels.mean(axis=0, keepdims=True, dtype=np.float32))
