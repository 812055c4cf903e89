"""A field as one uncompressed NumPy archive: its arrays as they are, and a JSON header for all else."""

import dataclasses
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson

from pollenmon.errors import InputError
from pollenmon.monitor.analysis.field import Field
from pollenmon.stack import Optics, Stack

FORMAT_VERSION = 1
_ARRAYS = ("voxels", "colour")


def _images(field: Field) -> list[Stack]:
    return [field.survey, *field.stacks] if field.survey else list(field.stacks)


def field_bytes(field: Field) -> int:
    return sum(image.voxels.nbytes for image in _images(field))


def write_field(file: BinaryIO, field: Field) -> None:
    arrays: dict[str, Any] = {}
    facts = []
    for number, image in enumerate(_images(field)):
        values = {key.name: getattr(image, key.name) for key in dataclasses.fields(image)}
        arrays |= {f"{name}_{number}": array for name in _ARRAYS if (array := values.pop(name)) is not None}
        facts.append(values | {"notes": dict(image.notes)})
    header = {"format": FORMAT_VERSION, "survey": field.survey is not None, "images": facts}
    np.savez(file, header=np.frombuffer(orjson.dumps(header, option=orjson.OPT_SERIALIZE_NUMPY), np.uint8), **arrays)


def _image(archive: Any, number: int, facts: dict[str, Any]) -> Stack:
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in facts.items()}
    values["optics"] = facts["optics"] and Optics(**facts["optics"])
    values |= {name: archive.get(f"{name}_{number}") for name in _ARRAYS}
    return Stack(**values)


def read_field(path: Path) -> Field:
    try:
        with np.load(path, allow_pickle=False) as archive:
            header = orjson.loads(archive["header"].tobytes())
            if header["format"] != FORMAT_VERSION:
                raise ValueError(f"it has format {header['format']}, and this version reads {FORMAT_VERSION}")
            images = [_image(archive, number, facts) for number, facts in enumerate(header["images"])]
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"a spooled field cannot be read: {error}") from error
    return Field(images[0], tuple(images[1:])) if header["survey"] else Field(None, tuple(images))
