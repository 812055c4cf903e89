"""The memory that tensor fields are streamed through, in the layout that `kernels.py` describes."""

from collections.abc import Sequence

import numpy as np

from pollenmon.monitor.recognition.landmarks.kernels import LANES, Floats, Indices


def _aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


class Layout:
    """Where a plane's voxels lie in its quarters."""

    def __init__(self, height: int, width: int) -> None:
        self._rows, self.width = height // 2 + 2, width // 2
        self.length = -(-self._rows * self.width // LANES) * LANES

    def voxels(self, scalars: Floats) -> Floats:
        """A view of a plane of rank 0 as [channel, y parity, row, x parity, column]."""
        values = scalars[:, 0, :, : self._rows * self.width]
        return values.reshape(-1, 2, 2, self._rows, self.width)[..., 1:-1, :].transpose(0, 1, 3, 2, 4)

    def span(self, rows: slice, margin: int) -> tuple[int, int]:
        """The values of a quarter that hold these rows and `margin` more on each side."""
        return ((rows.start - margin) // 2 + 1) * self.width, ((rows.stop + margin + 1) // 2 + 1) * self.width

    def mask(self, rows: slice, columns: slice) -> Floats:
        """One inside this box and zero outside, as [quarter, value]."""
        inside = np.zeros((2 * (self._rows - 2), 2 * self.width), np.float32)
        inside[rows, columns] = 1
        quarters = _aligned(4, self.length)
        self.voxels(quarters[None, None])[:] = inside.reshape(-1, 2, self.width, 2).transpose(1, 0, 3, 2)
        return quarters


class Chain:
    """The last `depths[l]` planes of a tensor field of each rank l, each as [channel, component, quarter, value]."""

    def __init__(self, layout: Layout, channels: int, depths: Sequence[int], quarters: int = 4) -> None:
        ends = np.cumsum([depth * channels * (2 * l + 1) * quarters for l, depth in enumerate(depths)])
        self.runs = _aligned(ends[-1], layout.length)  # One allocation, which the system gives in large pages.
        parts = zip(np.split(np.arange(ends[-1], dtype=np.uint32), ends[:-1]), depths, strict=True)
        self._numbers = [part.reshape(depth, channels, -1, quarters) for part, depth in parts]
        self._rings = [
            list(runs.reshape(*numbers.shape, -1))
            for runs, numbers in zip(np.split(self.runs, ends[:-1]), self._numbers, strict=True)
        ]

    def plane(self, l: int, z: int) -> Floats:
        ring: list[Floats] = self._rings[l]
        return ring[z % len(ring)]

    def around(self, l: int, z: int) -> tuple[Floats, Floats, Floats]:
        return self.plane(l, z - 1), self.plane(l, z), self.plane(l, z + 1)

    def numbers(self, z: int, quarter: int = 0) -> Indices:
        """Which of the `runs` hold this quarter, as [channel, component of any rank]."""
        return np.concatenate([ring[z % len(ring), ..., quarter] for ring in self._numbers], axis=1)
