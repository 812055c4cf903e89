"""`pollenmon train`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pollenmon.api.cli.options import training as shared
from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.output import print_json, print_table, progress_bars
from pollenmon.errors import InputError

app = typer.Typer()


@app.command("train", rich_help_panel="Recognition")
def train_command(
    reference: shared.ReferenceFolder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    method: shared.MethodName = "default",
    modality: shared.ModalityName = None,
    psf: shared.Psf = None,
    not_pollen: shared.NotPollen = None,
    groups: shared.Groups = None,
    pores: Annotated[
        Path | None, typer.Option(metavar="FILTER", help="A filter from `landmarks train`, to mark each grain's pores.")
    ] = None,
    workers: shared.WorkerCount = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """Train a model on a reference folder."""
    from pollenmon.monitor.store.files.models import save_model
    from pollenmon.monitor.training.reference import read_reference
    from pollenmon.monitor.training.train import train

    if output.is_dir():
        raise InputError(f"{output} is a folder, but a model is one file")
    reading = read_options(voxel_size, channel, scene, time)
    options = shared.train_options(method, modality, psf, not_pollen, groups, reading)
    if pores:
        from pollenmon.monitor.store.files.filters import load_filter

        options = replace(options, pores=load_filter(pores).to_arrays())
    listed = read_reference(reference)
    with shared.pool_for(len(listed.examples), workers) as pool, progress_bars() as progress:
        model = train(listed, options, pool, progress)
    save_model(output, model)
    shared.remark_skipped(model.provenance["skipped"])
    parts = [name for name, part in (("3d", model.volume), ("2d", model.image), ("pores", model.pores)) if part]
    if as_json:
        names = "id", "method", "modality", "simulated", "voxel_size_um", "largest_diameter_um", "classes", "provenance"
        print_json({"file": output, "parts": parts, **{name: getattr(model, name) for name in names}})
        return
    facts = [*["simulated"] * model.simulated, *[model.modality] * bool(model.volume), " + ".join(parts)]
    print_table(
        ["Class", "Examples", "Pollen", "Group"],
        ([info.label, info.examples, "yes" if info.pollen else "no", info.group] for info in model.classes),
        f"Model {model.id} ({', '.join(facts)}) is in {output}",
    )
