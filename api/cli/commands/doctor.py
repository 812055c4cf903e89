"""`pollenmon doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.output import print_json, print_table, remark

app = typer.Typer()


@app.command(rich_help_panel="Station")
def doctor(
    config: Config = DEFAULT_CONFIG,
    picture: Annotated[
        Path | None, typer.Option(help="Where to save the test picture, a PNG.", show_default="in the data folder")
    ] = None,
    json: Json = False,
) -> None:
    """Check configuration, devices, calibration, model, disk and clock. It runs the pump and moves the stage."""
    from pollenmon.monitor.station.configuration.root import load_configuration
    from pollenmon.monitor.station.doctor.examination import examine

    findings = examine(load_configuration(config), picture)
    if json:
        print_json(findings)
    else:
        rows = [
            (found.check, found.verdict, ". ".join(filter(None, (found.message, found.advice)))) for found in findings
        ]
        print_table(("Check", "Verdict", "Found"), rows)
    if failed := [found.check for found in findings if found.verdict == "fault"]:
        remark(f"pollenmon: the station is not fit to run: see {', '.join(dict.fromkeys(failed))}")
        raise typer.Exit(1)
