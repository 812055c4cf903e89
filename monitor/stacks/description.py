"""What is in a stack file, for people and scripts."""

from dataclasses import asdict
from pathlib import Path

from pollenmon.monitor.stacks.reading import ReadOptions, load_stack, open_stack


def _labels(names: list[str], count: int) -> list[str]:
    return [names[number] if number < len(names) and names[number] else str(number) for number in range(count)]


def describe_stack(path: Path, options: ReadOptions) -> dict[str, object]:
    with open_stack(path, options) as recording:
        stack = load_stack(recording, options)
    return {
        "file": str(path),
        "format": recording.format,
        "shape": stack.voxels.shape,
        "voxel_size_um": stack.voxel_size_um,
        "axes": dict(recording.sizes),
        "channels": _labels(list(recording.channels), recording.sizes.get("C", 1)),
        "scenes": _labels(list(recording.scenes), len(recording.scenes)),
        "time_points": recording.sizes.get("T", 1),
        "dtype": stack.voxels.dtype.name,
        "range": (stack.voxels.min().item(), stack.voxels.max().item()),
        "saturation": stack.saturation,
        "colour": stack.colour is not None,
        "origin_um": stack.origin_um,
        "modality": stack.modality,
        "optics": asdict(stack.optics) if stack.optics else None,
        "simulated": stack.simulated,
        "notes": dict(stack.notes),
    }
