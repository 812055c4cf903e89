"""What a worker runs, on this machine or another. It needs no database."""

import faulthandler
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pollenmon.monitor.analysis.analyse import analyse_field, rejudge
from pollenmon.monitor.analysis.field import FieldResult
from pollenmon.monitor.analysis.judgement import Judgement
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.stacks.writing import STACK_SUFFIX
from pollenmon.monitor.station.dispatch.darkness import background_noise
from pollenmon.monitor.station.spooling.field_files import read_field
from pollenmon.monitor.store.files.models import load_model
from pollenmon.monitor.store.measurements.images import encode_images

T = TypeVar("T")
Parcel = Path | bytes
"""A file's path for a worker on this machine, or its content for one elsewhere."""
Prior = Mapping[str, float] | None


@dataclass(frozen=True)
class Analysed:
    result: FieldResult
    images: Mapping[int, bytes]
    """Compressed already, by particle."""
    noise: float | None = None
    """Of the background of a field from a file. A scanned field's lamp was judged on a reference spot."""


def within(timeout_s: float, work: Callable[..., T], *arguments: Any) -> T:
    """End this process if the work takes longer, even where it hangs in native code, and log where it was."""
    faulthandler.dump_traceback_later(timeout_s, exit=True, file=sys.__stderr__ or sys.stderr)
    try:
        return work(*arguments)
    finally:
        faulthandler.cancel_dump_traceback_later()


def report_ready() -> str:
    """A new worker's first job, whose failure is no field's fault. It imports this module, and gives its version."""
    return version("pollenmon")


def _unpack(parcel: Parcel, read: Callable[[Path], T], suffix: str = ".npz") -> T:
    if isinstance(parcel, Path):
        return read(parcel)
    with TemporaryDirectory(prefix="pollenmon-") as folder:
        (path := Path(folder, f"parcel{suffix}")).write_bytes(parcel)
        return read(path)


@lru_cache(maxsize=2)
def _model(parcel: Parcel) -> Model:
    return _unpack(parcel, load_model)


def analyse(field: Parcel, model: Parcel | None, prior: Prior) -> Analysed:
    taken = _unpack(field, read_field)
    result = analyse_field(taken, _model(model) if model else None, prior)
    return Analysed(result, encode_images(result), None if taken.survey else background_noise(taken.overview))


def judge_again(images: Sequence[Parcel], model: Parcel, prior: Prior) -> list[Judgement]:
    return [rejudge(_unpack(image, read_stack, STACK_SUFFIX), _model(model), prior) for image in images]
