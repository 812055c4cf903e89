"""What a worker runs, on this machine or another. It needs no database."""

import faulthandler
import io
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from pollenmon.monitor.analysis.field import FieldResult
from pollenmon.monitor.station.field_files import read_field

if TYPE_CHECKING:
    from pollenmon.monitor.analysis.analyse import Judgement
    from pollenmon.monitor.recognition.model import Model

T = TypeVar("T")
Parcel = Path | bytes
"""A file's path for a worker on this machine, or its content for one elsewhere."""
Prior = Mapping[str, float] | None


def within(timeout_s: float, work: Callable[..., T], *arguments: Any) -> T:
    """End this process if the work takes longer, even where it hangs in native code, and log where it was."""
    faulthandler.dump_traceback_later(timeout_s, exit=True, file=sys.__stderr__ or sys.stderr)
    try:
        return work(*arguments)
    finally:
        faulthandler.cancel_dump_traceback_later()


def _opened(parcel: Parcel) -> Path | io.BytesIO:
    return parcel if isinstance(parcel, Path) else io.BytesIO(parcel)


def load_recognition() -> None:
    """Run once in a new worker: its failure is the worker's fault and no field's."""
    import pollenmon.monitor.analysis.analyse  # noqa: F401


def analyse(field: Parcel, model: "Model | None", prior: Prior) -> FieldResult:
    from pollenmon.monitor.analysis.analyse import analyse_field

    return analyse_field(read_field(_opened(field)), model, prior)


def judge_again(images: Sequence[Parcel], model: "Model", prior: Prior) -> list["Judgement"]:
    from pollenmon.monitor.analysis.analyse import rejudge
    from pollenmon.monitor.stacks.reading import read_stack

    judgements = []
    with TemporaryDirectory() as folder:
        for image in images:
            if isinstance(image, bytes):
                (path := Path(folder, "particle.ome.tif")).write_bytes(image)
            judgements.append(rejudge(read_stack(image if isinstance(image, Path) else path), model, prior))
    return judgements
