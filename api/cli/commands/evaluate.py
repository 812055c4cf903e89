"""`pollenmon evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options import training as shared
from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.output import print_json, print_table, progress_bars
from pollenmon.errors import InputError

if TYPE_CHECKING:
    from pollenmon.monitor.training.scores import Evaluation

app = typer.Typer()


def _print(evaluation: "Evaluation") -> None:
    origin = ", simulated" if evaluation.simulated else ""
    rows = (
        [
            one.label,
            one.examples,
            one.correct,
            one.unknown,
            ", ".join(f"{count} → {guess}" for guess, count in one.mistaken_for.items()),
        ]
        for one in evaluation.classes
    )
    title = f"{evaluation.examples} examples{origin}; {evaluation.method} method; {evaluation.scheme}"
    print_table(["Class", "Examples", "Correct", "Unknown", "Mistaken for"], rows, title)
    typer.echo()
    for name, share in (
        ("Accuracy of the best guess", evaluation.accuracy),
        ("Balanced accuracy", evaluation.balanced_accuracy),
        ("Accuracy with groups pooled", evaluation.pooled_accuracy),
        ("Called unknown", evaluation.unknown_share),
    ):
        if share is not None:
            typer.echo(f"{name:<28}{100 * share:6.1f} %")


@app.command(rich_help_panel="Recognition")
def evaluate(
    reference: shared.ReferenceFolder,
    model: Annotated[Path | None, typer.Option(help="Score this model instead of cross-validating.")] = None,
    method: shared.MethodName = "default",
    modality: shared.ModalityName = None,
    psf: shared.Psf = None,
    folds: Annotated[int, typer.Option(help="Stratified, in the order of the file names.")] = 5,
    leave_one_out: Annotated[bool, typer.Option("--leave-one-out", help="The paper's protocol.")] = False,
    by_slide: Annotated[bool, typer.Option("--by-slide", help="Keep each slide within one fold.")] = False,
    by_name: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Keep files whose names give the same match within one fold.")
    ] = None,
    not_pollen: shared.NotPollen = None,
    groups: shared.Groups = None,
    picture: Annotated[Path | None, typer.Option(help="Draw the confusion table into this PNG, SVG or PDF.")] = None,
    workers: shared.WorkerCount = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """Cross-validate a reference folder, or score a trained model on it."""
    from pollenmon.monitor.store.files.models import load_model
    from pollenmon.monitor.training.evaluate import cross_validate, score_model
    from pollenmon.monitor.training.folds import Split
    from pollenmon.monitor.training.reference import read_reference

    reading = read_options(voxel_size, channel, scene, time)
    options = shared.train_options(method, modality, psf, not_pollen, groups, reading)
    split = Split(folds, leave_one_out, by_slide, by_name)
    trained = None if model is None else load_model(model)
    if trained and (split != Split() or psf or not_pollen or groups or method not in ("default", trained.method)):
        raise InputError("--model scores a model as it is: leave out the options that train or cross-validate")
    if trained and modality not in (None, trained.modality):
        raise InputError(f"the reference is {modality}, but the model knows {trained.modality} stacks only")
    if picture:
        from pollenmon.monitor.training import confusion_picture

        confusion_picture.check_picture_name(picture)
    listed = read_reference(reference)
    with shared.pool_for(len(listed.examples), workers) as pool, progress_bars() as progress:
        if trained:
            evaluation = score_model(trained, listed, reading, pool, progress)
        else:
            evaluation = cross_validate(listed, options, split, pool, progress)
    shared.remark_skipped(evaluation.skipped)
    if as_json:
        print_json(evaluation)
    else:
        _print(evaluation)
    if picture:
        confusion_picture.draw_confusion(evaluation, picture)
