"""`correct`: corrections to a period, and correction factors."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.options.series import End, SeriesName, Start, StationName, open_series, title_of
from pollenmon.api.cli.output import print_json, print_table
from pollenmon.api.cli.user import user_name

if TYPE_CHECKING:
    from pollenmon.monitor.store.measurements.corrections import CorrectionRecord, Outcome

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Void, correct or sign off a period, or give a taxon a factor.")
app.add_typer(group, name="correct", rich_help_panel="Data")


def _print_records(records: list["CorrectionRecord"], title: str) -> None:
    rows = []
    for one in records:
        made = f"{one.made_at:%Y-%m-%d %H:%M}Z by {one.made_by}"
        reverted = one.reverted_at and f"{one.reverted_at:%Y-%m-%d %H:%M}Z by {one.reverted_by}"
        rows.append([one.id, one.kind, one.start, one.end, one.taxon, one.value, one.reason, made, reverted])
    print_table(["id", "kind", "start", "end", "taxon", "value", "reason", "made", "reverted"], rows, title)


def _print_outcome(outcome: "Outcome", json: bool) -> None:
    if json:
        print_json(outcome)
    else:
        _print_records([outcome.correction], f"Samples in its period: {outcome.samples}")


@group.command()
def add(
    kind: Annotated[
        Literal["void", "flow", "area", "efficiency", "checked", "factor"], typer.Argument(help="What to correct.")
    ],
    reason: Annotated[str, typer.Option(help="Why, for the audit trail.")],
    start: Start = None,
    end: End = None,
    value: Annotated[
        float | None,
        typer.Option(
            help="flow: true ÷ recorded. area: the deposit's, in mm². efficiency: 0 to 1. factor: a multiplier."
        ),
    ] = None,
    taxon: Annotated[str | None, typer.Option(help="The taxon that a factor is for.")] = None,
    config: Config = DEFAULT_CONFIG,
    station: StationName = None,
    series: SeriesName = None,
    json: Json = False,
) -> None:
    """Put a correction in force, and publish the values that it changes."""
    from pollenmon.monitor.aerobiology.corrections import Correction
    from pollenmon.monitor.store.measurements.corrections import correct
    from pollenmon.monitor.store.values.pages import parse_period

    with open_series(config, station, series, write=True) as (local, db, found):
        correction = Correction(kind, *parse_period(start, end, found.day), taxon, value)
        outcome = correct(db, found, correction, reason=reason, by=user_name(), now=local.clock.now())
    _print_outcome(outcome, json)


@group.command()
def revert(
    number: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**63 - 1, help="From `correct list`.")],
    config: Config = DEFAULT_CONFIG,
    station: StationName = None,
    series: SeriesName = None,
    json: Json = False,
) -> None:
    """Take a correction out of force. It stays in the audit trail."""
    from pollenmon.monitor.store.measurements import corrections

    with open_series(config, station, series, write=True) as (local, db, found):
        outcome = corrections.revert(db, found, number, by=user_name(), now=local.clock.now())
    _print_outcome(outcome, json)


@group.command("list")
def list_(
    config: Config = DEFAULT_CONFIG, station: StationName = None, series: SeriesName = None, json: Json = False
) -> None:
    """Show the audit trail."""
    from pollenmon.monitor.store.measurements.corrections import list_corrections

    with open_series(config, station, series, own=True) as (_, db, found):
        records = list_corrections(db, found)
    if json:
        print_json({"items": records})
    else:
        _print_records(records, title_of(found))
