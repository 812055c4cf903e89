"""`pollenmon learn`: from the station's own particles to a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.review import PANEL, share_text
from pollenmon.api.cli.output import print_json, print_table, progress_bars, remark
from pollenmon.api.cli.user import user_name

if TYPE_CHECKING:
    from pollenmon.monitor.learning.results import Candidate, TaxonComparison

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Train a model on the particles that people have labelled.")
app.add_typer(group, name="learn", rich_help_panel=PANEL)


def _taxon_row(row: "TaxonComparison") -> list[str | None]:
    precisions = [share_text(score.precision) if score else None for score in (row.current, row.candidate)]
    recalls = [share_text(score.recall) if score else None for score in (row.current, row.candidate)]
    step = None
    if row.step:
        step = "new" if row.step.factor is None else f"{row.step.factor - 1:+.0%} (n={row.step.particles})"
    return [row.taxon, *precisions, *recalls, step]


def _print_candidate(candidate: "Candidate") -> None:
    if (found := candidate.comparison) is None:
        typer.echo(f"Candidate {candidate.id}: {candidate.state}. {candidate.remark}")
        return
    title = f"Candidate {candidate.model_id}, from {found.examples} {'simulated ' * found.simulated}examples"
    columns = ["taxon", "precision now", "candidate", "recall now", "candidate", "step in series"]
    print_table(columns, map(_taxon_row, found.taxa), f"{title}, beside {found.current_id or 'no model'}")
    if found.audited:
        now, then = share_text(found.current_accuracy), share_text(found.candidate_accuracy)
        typer.echo(f"Accuracy on audited particles that neither learnt from: {now or '–'} now, {then} by the candidate")
    else:
        typer.echo("There are no audited particles from samples that neither learnt from: see `pollenmon audit`.")
    if found.lost:
        typer.echo(f"It would no longer report: {', '.join(found.lost)}")
    remark(f"To use it: pollenmon model activate {candidate.model_id}")


@group.command()
def groups(config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """Group the unclassified and unknown particles by likeness, for `pollenmon review label`."""
    from pollenmon.monitor.learning.groups import unnamed_groups
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        found = unnamed_groups(station)
    if json:
        print_json(found)
        return
    rows = [("yes" if g.pollen_like else "no", f"{g.diameter_um:.0f}", " ".join(map(str, g.grains))) for g in found]
    print_table(["like pollen", "µm", "particles, the most typical first"], rows)


@group.command()
def reference(config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """Count the labelled particles of each class."""
    from pollenmon.monitor.learning.reference import reference_classes
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        found = reference_classes(station)
    if json:
        print_json(found)
    else:
        print_table(
            ["label", "pollen", "examples"], [(c.label, "yes" if c.pollen else "no", c.examples) for c in found]
        )


@group.command()
def export(folder: Annotated[Path, typer.Argument(help="A new folder.")], config: Config = DEFAULT_CONFIG) -> None:
    """Write the labelled particles as a reference folder for `pollenmon train`."""
    from pollenmon.monitor.learning.reference import export_reference
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station, progress_bars() as progress:
        count = export_reference(station, folder, progress)
    remark(f"{count} particles are in {folder}")


@group.command()
def train(config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """Train a candidate and compare it with the current model. It is used only once it is activated."""
    from pollenmon.monitor.learning.candidates import Training, list_candidates
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        with progress_bars() as progress:
            Training(station, user_name()).run(progress)
        candidate = list_candidates(station)[0]
    if json:
        print_json(candidate)
    else:
        _print_candidate(candidate)


@group.command()
def candidates(config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """List the latest trainings, and compare the newest."""
    from pollenmon.monitor.learning.candidates import list_candidates
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        found = list_candidates(station)
    if json:
        print_json(found)
        return
    rows = [(c.id, f"{c.started:%F %R}", c.started_by, c.state, c.model_id) for c in found]
    print_table(["candidate", "started (UTC)", "by", "state", "model"], rows)
    if found:
        _print_candidate(found[0])
