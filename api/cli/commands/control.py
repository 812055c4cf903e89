"""Asking a station how it is, and telling it what to do."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.output import print_json, print_table, progress_bars, remark
from pollenmon.api.cli.user import user_name
from pollenmon.errors import NotFoundError

if TYPE_CHECKING:
    from pollenmon.monitor.station.context import Station
    from pollenmon.monitor.station.status import Mode

app = typer.Typer()
model_app = typer.Typer(help="The station's models: list, activate, roll back.", no_args_is_help=True)
app.add_typer(model_app, name="model", rich_help_panel="Review and learning")
Reason = Annotated[str, typer.Option(help="Goes into the event log.")]


def _open(config: Path) -> "Station":
    from pollenmon.monitor.station.context import open_station

    return open_station(config)


def _reading(name: str, value: float) -> tuple[str, str]:
    if name.endswith("_bytes"):
        return name.replace("_bytes", "_gb"), f"{value / 1e9:.2f}"
    return name, f"{round(value, 3):g}"


def _set_mode(config: Path, mode: "Mode", reason: str, outcome: str) -> None:
    from pollenmon.monitor.station.control.modes import set_mode

    with _open(config) as station:
        set_mode(station, mode, user_name(), reason)
    typer.echo(outcome)


@app.command(rich_help_panel="Station")
def status(config: Config = DEFAULT_CONFIG, as_json: Json = False) -> None:
    """The station's health, with its reasons and what to do."""
    from pollenmon.monitor.station.health.verdict import read_health

    with _open(config) as station:
        health = read_health(station)
    if as_json:
        return print_json(health)
    facts = [health.mode if health.running else "not running", f"model {health.model_id or 'none'}"]
    typer.echo(f"{health.station}{' (simulated)' * health.simulated}: {health.status}; {', '.join(facts)}")
    if health.conditions:
        print_table(
            ("Severity", "Reason", "What to do"), ((c.severity, c.message, c.advice) for c in health.conditions)
        )
    if health.readings:
        print_table(("Reading", "Value"), (_reading(*pair) for pair in sorted(health.readings.items())))
    return None


@app.command(rich_help_panel="Station")
def events(
    config: Config = DEFAULT_CONFIG,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many of the newest.")] = 30,
    as_json: Json = False,
) -> None:
    """The event log, newest first."""
    from pollenmon.monitor.store.operation.events import latest_events

    with _open(config) as station, station.store.read() as db:
        found = latest_events(db, station.id, limit=limit)
    if as_json:
        print_json({"items": found})
    else:
        rows = ((f"{event.time:%F %T}", event.severity, event.code, event.message, event.made_by) for event in found)
        print_table(("Time (UTC)", "Severity", "Code", "What", "By"), rows)


@app.command(rich_help_panel="Station")
def pause(config: Config = DEFAULT_CONFIG, reason: Reason = "") -> None:
    """Stop the pump. The sample in hand ends now, and is still scanned."""
    _set_mode(config, "paused", reason, "The station pauses until `pollenmon resume`.")


@app.command(rich_help_panel="Station")
def maintenance(config: Config = DEFAULT_CONFIG, reason: Reason = "") -> None:
    """Stop pump and scan for work on the instrument. The sample in hand is void, and no alerts go out."""
    _set_mode(config, "maintenance", reason, "The pump stops, and a scan ends after its present field.")


@app.command(rich_help_panel="Station")
def resume(config: Config = DEFAULT_CONFIG, reason: Reason = "") -> None:
    """Go on after a pause or maintenance."""
    _set_mode(config, "running", reason, "The station resumes.")


@model_app.command("list")
def list_models(config: Config = DEFAULT_CONFIG, as_json: Json = False) -> None:
    """The installed models, and which is active."""
    from pollenmon.monitor.station.control import models

    with _open(config) as station:
        found = models.list_models(station)
    if as_json:
        return print_json(found)
    latest = {past.model_id: f"{past.made_at:%F %R} by {past.made_by}" for past in reversed(found.activations)}
    states = {found.previous: "previous", found.active: "active"}
    rows = ((model_id, states.get(model_id), latest.get(model_id)) for model_id in found.installed)
    return print_table(("Model", "State", "Last activated (UTC)"), rows)


@model_app.command()
def activate(
    model: Annotated[str, typer.Argument(help="A model file, or the id of an installed model.")],
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Judge new fields with this model, without a restart."""
    from pollenmon.monitor.station.control import models
    from pollenmon.monitor.store.files.models import load_model

    with _open(config) as station:
        if model not in models.list_models(station).installed:
            if not Path(model).exists():
                raise NotFoundError(f"{model} is neither a file nor one of the models in `pollenmon model list`")
            model = models.install_model(station, load_model(Path(model)))
        models.activate_model(station, model, user_name())
    typer.echo(f"Model {model} is active. `pollenmon reprocess` applies it to past samples.")


@model_app.command()
def rollback(config: Config = DEFAULT_CONFIG) -> None:
    """Return to the model that was active before."""
    from pollenmon.monitor.station.control.models import roll_back_model

    with _open(config) as station:
        restored = roll_back_model(station, user_name())
    typer.echo(f"Model {restored} is active again." if restored else "No model is active now.")


@app.command(rich_help_panel="Review and learning")
def reprocess(
    start: Annotated[str, typer.Option(help="Included: a date, or a time with its offset.")],
    end: Annotated[str, typer.Option(help="Excluded.")],
    config: Config = DEFAULT_CONFIG,
    model: Annotated[str | None, typer.Option(help="An installed model's id, instead of the active one.")] = None,
    wait: Annotated[bool, typer.Option(help="Follow it to its end; with no daemon running, do it here.")] = True,
    as_json: Json = False,
) -> None:
    """Judge a past period's particles again. People's labels stay, and so do values whose images are gone."""
    from pollenmon.monitor.station.control.reprocessing import request_reprocessing
    from pollenmon.monitor.station.dispatch.waiting import see_through

    with _open(config) as station:
        request = request_reprocessing(station, start, end, user_name(), model)
        if wait:
            with progress_bars() as progress:
                request = see_through(station, request, progress)
    if as_json:
        print_json(request)
    elif request.ended_at:
        typer.echo(f"Model {request.model_id} revised {request.revised} samples; {request.kept} keep their old values.")
    else:
        typer.echo(f"{request.samples} samples are queued for the daemon.")
    if request.last_refusal:
        remark(f"The last that kept its values was {request.last_refusal}.")
