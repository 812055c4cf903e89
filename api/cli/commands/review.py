"""`pollenmon review`: looking at particles and labelling them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.review import MAX_ID, PANEL
from pollenmon.api.cli.output import print_json, print_table
from pollenmon.api.cli.user import user_name

if TYPE_CHECKING:
    from pollenmon.monitor.store.labels.edits import Edit

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Look at particles, and confirm or correct their labels.")
app.add_typer(group, name="review", rich_help_panel=PANEL)

Ids = Annotated[list[int], typer.Argument(min=1, max=MAX_ID, help="Particles' ids.")]
AnId = Annotated[int, typer.Argument(min=1, max=MAX_ID)]
Limit = Annotated[int, typer.Option(min=1, max=100_000)]


def _print_edits(edits: "list[Edit]") -> None:
    rows = [(e.id, f"{e.made:%F %R}", e.operator, e.label or "(confirmed)", e.particles, e.undone_by) for e in edits]
    print_table(["edit", "time (UTC)", "by", "label", "particles", "undone by"], rows)


def _print_edit(edit: "Edit", json: bool) -> None:
    if json:
        print_json(edit)
    else:
        _print_edits([edit])


def _label(config: Path, ids: list[int], name: str | None, json: bool) -> None:
    from pollenmon.monitor.learning.labelling import label_particles
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        _print_edit(label_particles(station, ids, name, user_name()), json)


@group.command("list")
def list_particles(
    sample: Annotated[int | None, typer.Option(min=1, max=MAX_ID, help="A sample's id.")] = None,
    label: Annotated[str | None, typer.Option(help="A taxon, another class, unknown or unclassified.")] = None,
    below: Annotated[float | None, typer.Option(min=0, max=1, help="Only confidences under this one.")] = None,
    labelled: Annotated[bool, typer.Option("--labelled", help="Those that a person has labelled.")] = False,
    limit: Limit = 50,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """List the particles that have an image, the most doubtful first."""
    from pollenmon.monitor.learning.labelling import doubtful_particles
    from pollenmon.monitor.station.context import open_station
    from pollenmon.monitor.store.labels.review import Filter

    with open_station(config) as station:
        found = doubtful_particles(station, Filter(sample, label, below, "labelled" if labelled else "open"), limit)
    if json:
        print_json(found)
        return
    rows = [
        (g.id, g.sample_id, g.label, g.best_guess, f"{g.confidence:.2f}", f"{g.diameter_um:.1f}", g.corrected_label)
        for g in found
    ]
    print_table(["particle", "sample", "model's label", "best guess", "confidence", "µm", "person's label"], rows)


@group.command()
def show(
    particle: AnId,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save its image as an OME-TIFF.")] = None,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Show one particle with its pores, its nearest reference grains and its edits."""
    from pollenmon.monitor.learning import inspection
    from pollenmon.monitor.stacks.writing import write_stack
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        grain = inspection.grain_detail(station, particle)
        nearest = inspection.nearest_references(station, particle) if grain.image else []
        if output:
            write_stack(output, inspection.grain_image(station, particle), compress=True)
    if json:
        print_json(vars(grain) | {"nearest": nearest})
        return
    facts = {
        "sample": f"{grain.sample_id}, from {grain.start:%F %R} UTC",
        "model's label": grain.label,
        "best guess": grain.best_guess and f"{grain.best_guess} ({grain.confidence:.0%})",
        "person's label": grain.corrected_label,
        "diameter": f"{grain.diameter_um:.1f} µm",
        "pores": None if grain.pores_um is None else len(grain.pores_um),
        "nearest references": ", ".join(one.label for one in nearest) or None,
    }
    print_table(["particle", str(particle)], facts.items())
    if grain.edits:
        _print_edits(grain.edits)


@group.command()
def label(
    name: Annotated[str, typer.Argument(help="A taxon in any spelling, debris, spore, unknown, ...")],
    particles: Ids,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Give particles a label. Their samples' values are revised at once."""
    _label(config, particles, name, json)


@group.command()
def confirm(particles: Ids, config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """Confirm the label that each particle has."""
    _label(config, particles, None, json)


@group.command()
def undo(edit: AnId, config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """Take an edit back. It stays in the trail."""
    from pollenmon.monitor.learning import labelling
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        _print_edit(labelling.undo(station, edit, user_name()), json)


@group.command()
def trail(limit: Limit = 50, config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """List the edits of labels, the newest first."""
    from pollenmon.monitor.station.context import open_station
    from pollenmon.monitor.store.labels.edits import list_edits

    with open_station(config) as station, station.store.read() as db:
        edits = list_edits(db, station.id, limit)
    if json:
        print_json(edits)
    else:
        _print_edits(edits)
