"""A landmark filter as one file: a NumPy archive of plain arrays."""

from pathlib import Path

from pollenmon.monitor.recognition.landmarks.filter import BesselFilter
from pollenmon.monitor.store.files.arrays import read_arrays, write_arrays

MAX_FILTER_BYTES = 2**22


def save_filter(path: Path, detector: BesselFilter) -> None:
    write_arrays(path, detector.to_arrays())


def load_filter(path: Path) -> BesselFilter:
    return read_arrays(path, BesselFilter.from_arrays, "filter", "landmarks train", MAX_FILTER_BYTES)
