"""Which files hold stacks, and which reader opens each."""

import importlib
import re
from contextlib import AbstractContextManager
from pathlib import Path

from pollenmon.errors import InputError
from pollenmon.monitor.stacks.recording import Recording

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp")
_READERS = {
    **dict.fromkeys((".tif", ".tiff", ".btf", ".tf8", ".lsm"), "tiff"),
    **dict.fromkeys(PICTURE_SUFFIXES, "picture"),
    ".czi": "czi",
    ".lif": "lif",
    ".nd2": "nd2",
}


def is_stack_file(path: Path) -> bool:
    """By its name alone. Hidden files, such as macOS's `._` companions and unfinished copies, are not."""
    return path.suffix.lower() in _READERS and not path.name.startswith((".", "~"))


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts `plane2` before `plane10`."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name.casefold())]


def stack_files(folder: Path) -> list[Path]:
    return sorted((path for path in folder.iterdir() if is_stack_file(path) and path.is_file()), key=natural_order)


def open_file(path: Path, scene: int | str | None = None) -> AbstractContextManager[Recording]:
    if path.suffix.lower() not in _READERS:
        raise InputError(f"it is not a stack file, whose name ends in one of {', '.join(_READERS)}")
    # Imported on demand: the makers' formats need an extra.
    reader = importlib.import_module(f"pollenmon.monitor.stacks.readers.{_READERS[path.suffix.lower()]}")
    opened: AbstractContextManager[Recording] = reader.open_recording(path, scene)
    return opened
