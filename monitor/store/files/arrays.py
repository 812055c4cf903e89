"""Files of plain arrays, which models and filters are stored in. Nothing is ever unpickled."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pollenmon.errors import InputError, NotFoundError
from pollenmon.files import atomic_path

Arrays = dict[str, NDArray[Any]]
T = TypeVar("T")


def write_arrays(path: Path, arrays: Arrays) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def read_arrays(path: Path, decode: Callable[[Arrays], T], noun: str, command: str, max_bytes: int) -> T:
    """`noun` and the `command` that makes such a file are for the error, should it be something else."""
    if not path.is_file():
        raise NotFoundError(f"{path}: there is no such {noun} file")
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > max_bytes:
                raise InputError(f"it unpacks to more than the limit of {max_bytes >> 20} MiB for a {noun}")
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return decode(dict(archive))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not a {noun} made by `pollenmon {command}`") from error
