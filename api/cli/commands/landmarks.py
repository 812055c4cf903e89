"""`pollenmon landmarks`: train, apply and score a detector of 3D landmarks."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pollenmon.api.cli.options.common import Json
from pollenmon.api.cli.options.stacks import Channel, Scene, Time, VoxelSize, read_options
from pollenmon.api.cli.output import print_json, print_table, progress_bars, remark
from pollenmon.errors import InputError

if TYPE_CHECKING:
    from pollenmon.monitor.recognition.landmarks.filter import Points
    from pollenmon.monitor.stacks.reading import ReadOptions
    from pollenmon.stack import Stack

group = typer.Typer(no_args_is_help=True, help="Find pores or other landmarks in 3D, in any orientation.")
app = typer.Typer()
app.add_typer(group, name="landmarks", rich_help_panel="Recognition")

Basis = Literal["bessel", "harmonic", "bessel-features", "bessel-voting"]
Pairs = Annotated[
    list[Path],
    typer.Argument(
        metavar="STACK POINTS...", help="A stack and its landmarks: z,y,x in voxels. Give one pair or more."
    ),
]
Unit = Annotated[
    Literal["voxel", "um"] | None, typer.Option("--points-unit", help="Of POINTS, where the file leaves it open.")
]


def _one_thread() -> AbstractContextManager[object]:
    """The filter's matrices are small: on a busy machine, BLAS threads wait far longer than they save."""
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1)
    return limit


def _volume(path: Path, options: "ReadOptions") -> "Stack":
    from pollenmon.monitor.stacks.reading import read_stack

    stack = read_stack(path, options)
    if not stack.is_volume:
        raise InputError(f"{path}: landmarks are found in 3D stacks, but this is one plane")
    return stack


def _labelled(
    paths: list[Path], options: "ReadOptions", unit: Literal["voxel", "um"] | None
) -> Iterator[tuple["Stack", "Points"]]:
    from pollenmon.monitor.exchange.points import read_points

    if len(paths) % 2:
        raise InputError(f"each STACK needs its POINTS after it, but {paths[-1]} has none")
    for stack_path, points_path in zip(paths[::2], paths[1::2], strict=True):
        stack = _volume(stack_path, options)
        yield stack, read_points(points_path, stack, unit)


def _frequencies(text: str | None) -> tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        raise InputError(f"frequencies are numbers with commas between them, such as 1,3,5, and not {text!r}") from None


@group.command()
def train(
    pairs: Pairs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILTER", help="The file to write.")],
    basis: Annotated[Basis, typer.Option(help="The last two are the paper's mixed filters.")] = "bessel",
    order: Annotated[int | None, typer.Option(help="The highest rank: 5, or 8 for harmonic.")] = None,
    eta: Annotated[float, typer.Option(help="Half the landmark's diameter, in µm.")] = 2.86,
    sigma: Annotated[float | None, typer.Option(help="The features' scale in µm: about half of eta.")] = None,
    voting: Annotated[str | None, typer.Option(help="The voting frequencies: 1,3,5.")] = None,
    features: Annotated[str | None, typer.Option(help="The feature frequencies: 1,3.")] = None,
    gamma: Annotated[float | None, typer.Option(help="The power of the gray values: 0.5. The paper has 1.")] = None,
    size_spread: Annotated[float | None, typer.Option(help="Learn at other sizes too: 0.15, or 0 for none.")] = None,
    dimmest: Annotated[float | None, typer.Option(help="Even out brightness down to this share; 1 for not.")] = None,
    centring: Annotated[float | None, typer.Option(help="Pull maxima onto the marks: 3000, or 0 for not.")] = None,
    ridge: Annotated[float | None, typer.Option(help="The fit's regularisation.")] = None,
    points_unit: Unit = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """Fit a filter to stacks in which every landmark is marked."""
    from pollenmon.monitor.recognition.landmarks.presets import preset
    from pollenmon.monitor.store.files.filters import save_filter

    given = {"order": order, "sigma_um": sigma, "gamma": gamma, "size_spread": size_spread, "ridge": ridge}
    given |= {"dimmest": dimmest, "centring": centring}
    chosen = given | {"voting": _frequencies(voting), "features": _frequencies(features)}
    detector = preset(basis, eta, **{name: value for name, value in chosen.items() if value is not None})
    labelled = list(_labelled(pairs, read_options(voxel_size, channel, scene, time), points_unit))
    with progress_bars() as progress, _one_thread():
        detector.fit_many([(stack.voxels, points, stack.spacing_um) for stack, points in labelled], progress)
    save_filter(output, detector)
    count, simulated = sum(len(points) for _, points in labelled), any(stack.simulated for stack, _ in labelled)
    if as_json:
        print_json({"filter": output, "landmarks": count, "threshold": detector.threshold, "simulated": simulated})
    else:
        print(f"Wrote {output}: {count}{' simulated' * simulated} landmarks, threshold {detector.threshold:.2f}")


@group.command()
def find(
    stacks: Annotated[list[Path], typer.Argument(metavar="STACK...")],
    filter_path: Annotated[Path, typer.Option("--filter", help="From `landmarks train`.")],
    threshold: Annotated[float | None, typer.Option(min=0, help="In place of the filter's own.")] = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """List each stack's landmarks in its voxels, strongest first. A typical one scores 1."""
    from pollenmon.monitor.store.files.filters import load_filter

    detector, options = load_filter(filter_path), read_options(voxel_size, channel, scene, time)
    columns, results, rows = ("z", "y", "x", "score"), [], []
    with progress_bars() as progress, _one_thread():
        for done, path in enumerate(stacks):
            progress("Finding", done, len(stacks))
            stack = _volume(path, options)
            found = detector.find(stack.voxels, stack.spacing_um, threshold).round(3).tolist()
            points = [dict(zip(columns, point, strict=True)) for point in found]
            results.append({"file": path, "simulated": stack.simulated, "points": points})
            rows += [(f"{path}{' (simulated)' * stack.simulated}", *(f"{v:.2f}" for v in point)) for point in found]
        progress("Finding", len(stacks), len(stacks))
    if as_json:
        print_json(results)
    else:
        print_table(("file", *columns), rows)


@group.command()
def evaluate(
    pairs: Pairs,
    filter_paths: Annotated[list[Path], typer.Option("--filter", help="Repeat it to compare filters.")],
    picture: Annotated[Path | None, typer.Option("--picture", "-o", help="Save the precision–recall curves.")] = None,
    points_unit: Unit = None,
    voxel_size: VoxelSize = None,
    channel: Channel = None,
    scene: Scene = None,
    time: Time = None,
    as_json: Json = False,
) -> None:
    """Score filters on labelled stacks: a find counts within 4, or 8, voxels of a label."""
    from pollenmon.monitor.store.files.filters import load_filter
    from pollenmon.monitor.training.landmarks import evaluate_filters, save_curves

    detectors = {str(path): load_filter(path) for path in filter_paths}
    labelled = _labelled(pairs, read_options(voxel_size, channel, scene, time), points_unit)
    with _one_thread():
        trials = evaluate_filters(detectors, labelled)
    title = "Landmarks" + " (simulated)" * trials[0].simulated
    if picture:
        save_curves(picture, {title: trials})
        remark(f"Wrote {picture}")
    facts = [
        {"filter": t.name, "tolerance_voxels": t.tolerance_voxels, **asdict(t.score), "best_f1": t.best_f1}
        for t in trials
    ]
    if as_json:
        print_json([row | {"simulated": trials[0].simulated} for row in facts])
    else:
        cells = ([f"{value:.3f}" if isinstance(value, float) else value for value in row.values()] for row in facts)
        print_table([name.replace("_", " ") for name in facts[0]], cells, title)
