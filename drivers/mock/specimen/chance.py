"""Seeded draws."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


def generator(*key: object) -> np.random.Generator:
    """A stream that depends on the key's text alone, in every process and on every machine."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256("/".join(map(str, key)).encode()).digest()))


@dataclass(frozen=True)
class Variety:
    """How much particles of one kind differ."""

    variation: float = 1.0
    """Multiplies the spread of every trait."""
    damaged_share: float = 0.08
    """The share of grains that are folded or broken."""


@dataclass(frozen=True)
class Chance:
    """The draws that make one particle."""

    rng: np.random.Generator
    variation: float

    def normal(self, spread: float) -> float:
        return float(np.clip(self.rng.standard_normal(), -2.5, 2.5)) * spread * self.variation

    def around(self, typical: float, spread: float) -> float:
        """Log-normal, so that it keeps its sign."""
        return typical * float(np.exp(self.normal(spread)))

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def happens(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def rotation(self) -> Floats:
        """Uniform over all rotations and reflections."""
        q, r = np.linalg.qr(self.rng.standard_normal((3, 3)))
        return np.asarray(q * np.sign(np.diag(r)))

    def direction(self) -> Floats:
        return unit(self.rng.standard_normal(3))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
