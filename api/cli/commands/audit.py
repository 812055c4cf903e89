"""`pollenmon audit`: the station's own precision and recall."""

from typing import Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.review import PANEL, share_text
from pollenmon.api.cli.output import print_json, print_table, remark
from pollenmon.api.cli.user import user_name

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Measure precision and recall on a random draw of particles.")
app.add_typer(group, name="audit", rich_help_panel=PANEL)


def _print_queue(ids: list[int], json: bool) -> None:
    if json:
        print_json({"grains": ids})
        return
    remark(f"{len(ids)} particles wait. Answer them in this order, with `pollenmon review label` or on the dashboard.")
    typer.echo(" ".join(map(str, ids)))


@group.command()
def draw(
    size: Annotated[int, typer.Option(help="How many particles.")] = 100,
    days: Annotated[int, typer.Option(help="From this many of the last days of data.")] = 7,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Add a random draw, unknown and debris among it, to the audit queue."""
    from pollenmon.monitor.learning.audits import draw_audit
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        _print_queue(draw_audit(station, size, days, user_name()), json)


@group.command()
def queue(config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """List the particles that wait for an answer."""
    from pollenmon.monitor.learning.audits import audit_queue
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        _print_queue(audit_queue(station), json)


@group.command()
def scores(
    model: Annotated[str | None, typer.Option(help="A model's id. The default is the one audited last.")] = None,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Show precision and recall, weighted to stand for all particles, with 95 % intervals."""
    from pollenmon.monitor.learning.audits import audit_report
    from pollenmon.monitor.station.context import open_station

    with open_station(config) as station:
        report = audit_report(station, model)
    if json:
        print_json(report)
    elif not report.audited:
        remark("No figures yet: they appear once one particle of each label in an audit is answered.")
    else:
        title = f"Model {report.model_id} on {report.audited} audited {'simulated ' * report.simulated}particles"
        rows = [(score.label, share_text(score.precision), share_text(score.recall)) for score in report.scores]
        print_table(["label", "precision", "recall"], rows, title)
