"""Small objects with known geometry, made without the simulator."""

import numpy as np
from scipy.spatial.transform import Rotation

from pollenmon.stack import Stack

KINDS = {
    "smooth": {"knobs": 0},
    "three": {"knobs": 3},
    "five": {"knobs": 5},
    "filled": {"knobs": 0, "content": 1.0},
}


def shell(seed=0, radius=7.0, knobs=0, content=0.2, stretch=1.0, step=(0.6, 0.6, 0.6), margin=4.0, shift=(0, 0, 0)):
    """A bright wall around dim content, with knobs on its equator, in a random pose. The background is zero."""
    reach = radius * max(stretch, 1) + margin
    axes = [np.arange(-reach, reach, size) - offset for size, offset in zip(step, shift, strict=True)]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1) @ Rotation.random(rng=seed).as_matrix()
    distance = np.linalg.norm(points / [stretch, 1, 1], axis=-1)
    light = np.exp(-(((distance - radius) / 0.8) ** 2)) + content / (1 + np.exp(3 * (distance - radius)))
    for turn in 2 * np.pi * np.arange(knobs) / max(knobs, 1):
        light += 1.2 * np.exp(-np.square(points - radius * np.array([0, np.sin(turn), np.cos(turn)])).sum(axis=-1) / 3)
    return light.astype(np.float32)


def recorded(light, seed=0, step=(0.6, 0.6, 0.6), **facts):
    """With shot noise and a camera's offset."""
    return Stack((100 + np.random.default_rng(seed).poisson(400 * light + 4)).astype(np.uint16), step, **facts)


def example_of(kind, seed, **facts):
    rng = np.random.default_rng([seed, sorted(KINDS).index(kind)])
    light = shell(int(rng.integers(2**31)), rng.uniform(6.6, 7.4), stretch=rng.uniform(0.95, 1.05), **KINDS[kind])
    return recorded(light, seed, **facts)


def rod():
    z, y, x = np.ogrid[-10:10, -10:10, -25:25]
    return recorded(np.exp(-(z**2 + y**2) / 8) * (np.abs(x) < 18))
