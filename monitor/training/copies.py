"""Recognising the same example in two files.

A held-out example whose copy was learnt seems a perfect fit. That flatters cross-validation, and draws the limit of
`unknown` so tight that nearly every new grain lies past it.
"""

import hashlib

import numpy as np

from pollenmon.stack import Stack


def fingerprint(stack: Stack) -> bytes:
    """The same for a copy in any lossless format, also mirrored or turned by right angles: the features are too."""
    # Sums of the bits, unlike those of floats, do not depend on their order.
    bits = stack.voxels.view(f"u{stack.voxels.itemsize}")
    from_above = bits.sum(axis=0, dtype=np.uint64)
    profiles = (bits.sum(axis=(1, 2), dtype=np.uint64), from_above.sum(axis=0), from_above.sum(axis=1))
    unturned = sorted(min(profile.tobytes(), profile[::-1].tobytes()) for profile in profiles)
    scale = sorted(f"{step:.4g}" for step in stack.voxel_size_um if step)
    colours = None if stack.colour is None else stack.colour.sum(axis=(0, 1)).tolist()
    return hashlib.sha256(b"".join(unturned) + repr((scale, colours)).encode()).digest()
