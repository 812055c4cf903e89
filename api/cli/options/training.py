"""Options and habits that `train`, `evaluate` and `classify` share."""

from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pollenmon.api.cli.output import remark
from pollenmon.errors import InputError

if TYPE_CHECKING:
    from pollenmon.monitor.stacks.reading import ReadOptions
    from pollenmon.monitor.training.options import TrainOptions

ReferenceFolder = Annotated[Path, typer.Argument(help="A folder for each class, with one object per file, 3D or 2D.")]
MethodName = Annotated[
    Literal["default", "paper"],
    typer.Option("--method", help="paper: the 14 invariants and one Gaussian SVM per class, as published."),
]
ModalityName = Annotated[
    Literal["confocal", "widefield"] | None,
    typer.Option("--modality", help="Widefield stacks are deconvolved. By default what the files say, or confocal."),
]
Psf = Annotated[Path | None, typer.Option("--psf", help="A stack through a bead, in place of the computed PSF.")]
NotPollen = Annotated[
    list[str] | None, typer.Option("--not-pollen", metavar="CLASS,...", help="Classes that are never counted.")
]
Groups = Annotated[
    list[str] | None, typer.Option("--group", metavar="NAME=CLASS,...", help="Pool classes. May be repeated.")
]
WorkerCount = Annotated[int | None, typer.Option("--workers", min=1, help="Processes. By default one per core.")]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def train_options(
    method: MethodName, modality: ModalityName, psf: Psf, not_pollen: NotPollen, groups: Groups, reading: "ReadOptions"
) -> "TrainOptions":
    from pollenmon.monitor.stacks.reading import ReadOptions, read_stack
    from pollenmon.monitor.training.options import TrainOptions

    pools: dict[str, list[str]] = {}
    for text in groups or ():
        name, _, members = text.partition("=")
        if not (name.strip() and _names(members)):
            raise InputError(f"--group takes NAME=CLASS,CLASS, such as birches=betula,alnus, and not {text!r}")
        pools.setdefault(name.strip(), []).extend(_names(members))
    bead = None if psf is None else read_stack(psf, need_voxel_size=False)
    if psf and bead and None in bead.voxel_size_um:
        bead = read_stack(psf, ReadOptions(reading.voxel_size_um))
    return TrainOptions(method, modality, _names(",".join(not_pollen or ())), pools, bead, reading=reading)


def pool_for(files: int, workers: int | None, worthwhile: int = 100) -> AbstractContextManager[Executor | None]:
    """No pool for so few files that its start would take longer than the work."""
    from pollenmon.pool import process_pool, usable_cores

    workers = workers or (usable_cores() if files >= worthwhile else 1)
    return process_pool(workers) if workers > 1 else nullcontext()


def remark_skipped(skipped: Iterable[str]) -> None:
    for reason in skipped:
        remark(f"Skipped {reason}")
