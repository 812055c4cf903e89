"""A sample as a folder: one stack file for each field, and `sample.toml`, written last."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.stacks.kinds import PICTURE_SUFFIXES, is_stack_file, natural_order, stack_files
from pollenmon.monitor.stacks.reading import AS_RECORDED, ReadOptions, open_stack, read_stack
from pollenmon.monitor.stacks.sample_facts import FACTS_NAME, SampleFacts, facts_path, read_facts, write_facts
from pollenmon.monitor.stacks.writing import STACK_SUFFIX, write_stack
from pollenmon.stack import Stack

__all__ = ["FieldFile", "SampleFacts", "SampleFolder", "fields_at", "read_sample_folder", "write_sample_folder"]

_TILE_PIXELS = 16


@dataclass(frozen=True)
class FieldFile:
    """Where one field is. Small and picklable, so that a worker can do the reading."""

    path: Path
    options: ReadOptions
    simulated: bool = False
    sample: Path | None = None
    """The sample folder that it is in."""

    def read(self) -> Stack:
        """A field without even noise would count as clean air, so it is refused unless its sample has none at all."""
        stack = read_stack(self.path, self.options)
        voxels = stack.voxels
        if _is_blank(voxels) and not (self.sample and voxels.flat[0] == self._background(self.sample)):
            raise InputError(f"{self.path}: every voxel is {voxels.flat[0]:g}, so the detector gave no picture")
        # Some programs give a file its full size first, and fill it afterwards.
        if voxels[0].all() and not voxels[-1].any():
            raise InputError(f"{self.path}: the stack ends in blank planes, so it was not written to its end")
        return replace(stack, simulated=stack.simulated or self.simulated)

    def _background(self, sample: Path) -> float | None:
        written = sample.stat().st_mtime_ns, facts_path(sample).stat().st_mtime_ns
        return _flat_background(sample, replace(self.options, scene=None), written)


def _is_blank(voxels: NDArray[Any]) -> bool:
    return all(plane.min() == plane.max() == voxels.flat[0] for plane in voxels)


@lru_cache(maxsize=1)
def _flat_background(sample: Path, options: ReadOptions, _written: tuple[int, int]) -> float | None:
    """The one value around the particles of the first field that shows any, as in thresholded or computed stacks."""
    for path in _field_paths(sample):
        with suppress(InputError):
            for file in _scenes_of(path, options):
                if not _is_blank(voxels := read_stack(path, file.options).voxels):
                    lowest = voxels.min()
                    return float(lowest) if np.mean(_tiles(voxels.max(axis=0)) == lowest) > 0.25 else None
    return None


def _tiles(plane: NDArray[Any]) -> NDArray[Any]:
    """The brightest pixel of each. A tile is too large to stay dark by chance under a detector that counts photons."""
    for axis, side in enumerate(plane.shape):
        plane = np.maximum.reduceat(plane, np.arange(0, side, _TILE_PIXELS), axis)
    return plane


@dataclass(frozen=True)
class SampleFolder:
    path: Path
    facts: SampleFacts
    field_paths: tuple[Path, ...]
    """Stack files and folders of planes, in natural order."""
    skipped: tuple[Path, ...]
    """What else is in the folder, hidden files aside."""

    def fields_in(self, path: Path, options: ReadOptions = AS_RECORDED) -> list[FieldFile]:
        """Options go before `sample.toml`."""
        channel = self.facts.channel if options.channel is None else options.channel
        options = replace(options, voxel_size_um=options.voxel_size_um or self.facts.voxel_size_um, channel=channel)
        return [replace(file, simulated=self.facts.simulated, sample=self.path) for file in _scenes_of(path, options)]

    def fields(self, options: ReadOptions = AS_RECORDED) -> list[FieldFile]:
        """Reads only the headers, and refuses a truncated file."""
        return [field for path in self.field_paths for field in self.fields_in(path, options)]


def _scenes_of(path: Path, options: ReadOptions) -> list[FieldFile]:
    """Each scene of a file is a field, unless the options name one."""
    with open_stack(path, options) as recording:
        scenes = range(len(recording.scenes)) if options.scene is None else [options.scene]
    return [FieldFile(path, replace(options, scene=scene)) for scene in scenes]


def _entries(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir(), key=natural_order) if not path.name.startswith(".")]


def _field_paths(folder: Path) -> list[Path]:
    # Beside stack files, a folder holds thumbnails or the maker's metadata, and not a field's planes.
    fields = stack_files(folder) or [path for path in _entries(folder) if path.is_dir() and stack_files(path)]
    # Likewise a picture beside microscope files is a preview.
    fields = [path for path in fields if path.suffix.lower() not in PICTURE_SUFFIXES] or fields
    if not fields:
        raise InputError(f"{folder} holds no stack file")
    return fields


def read_sample_folder(folder: Path) -> SampleFolder:
    facts, fields = read_facts(folder), _field_paths(folder)
    used = {*fields, facts_path(folder)}
    return SampleFolder(folder, facts, tuple(fields), tuple(path for path in _entries(folder) if path not in used))


def fields_at(path: Path, options: ReadOptions) -> list[FieldFile]:
    """Of a stack file, a folder of planes, or a folder of fields with or without its `sample.toml`."""
    if not path.is_dir():
        return _scenes_of(path, options)
    if facts_path(path).exists():
        return read_sample_folder(path).fields(options)
    paths = _field_paths(path)
    with open_stack(paths[0], options) as first:
        are_planes = first.shape[0] == 1 and len(paths) > 1 and paths[0].is_file()
    return [field for one in ([path] if are_planes else paths) for field in _scenes_of(one, options)]


def write_sample_folder(folder: Path, facts: SampleFacts, fields: Iterable[Stack], *, compress: bool = True) -> None:
    if folder.is_dir() and any(is_stack_file(path) or path.name == FACTS_NAME for path in folder.iterdir()):
        raise ConflictError(f"{folder} already holds a sample: name another folder")
    for number, stack in enumerate(fields):
        write_stack(folder / f"field-{number:04d}{STACK_SUFFIX}", stack, compress=compress)
    write_facts(folder, facts)
