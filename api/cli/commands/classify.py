"""`pollenmon classify`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.options.training import WorkerCount, pool_for
from pollenmon.api.cli.output import print_json, print_table, progress_bars
from pollenmon.progress import no_progress

app = typer.Typer()
_SHOWN = "label", "best_guess", "confidence", "unweighted_label", "pollen", "group", "novelty", "view", "probabilities"
_MANY_FILES = 50


@app.command("classify", rich_help_panel="Recognition")
def classify_command(
    files: Annotated[list[Path], typer.Argument(help="Stacks or pictures of one object each.")],
    model: Annotated[Path, typer.Option(help="A file from `pollenmon train`.")],
    workers: WorkerCount = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """Name the object in each file, or call it unknown."""
    from pollenmon.monitor.store.files.models import load_model
    from pollenmon.monitor.training.classify import classify
    from pollenmon.monitor.training.reference import Example
    from pollenmon.work import Workers

    reading, trained = read_options(voxel_size, channel, scene, time), load_model(model)
    bars = progress_bars() if len(files) >= _MANY_FILES else nullcontext(no_progress)
    with pool_for(len(files), workers, worthwhile=400) as pool, bars as progress:
        verdicts = classify(trained, [Example("", file) for file in files], reading, Workers(pool, progress))
        judged = list(zip(files, verdicts, strict=True))
    if as_json:
        origin = {"model": trained.id, "simulated": trained.simulated}
        print_json([{"file": file, **{name: getattr(one, name) for name in _SHOWN}, **origin} for file, one in judged])
        return
    print_table(
        ["File", "Label", "Best guess", "Confidence", "Group"],
        ([file, one.label, one.best_guess, f"{one.confidence:.3f}", one.group] for file, one in judged),
        f"Model {trained.id}" + (" (simulated)" if trained.simulated else ""),
    )
