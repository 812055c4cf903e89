"""The `pollenmon` command."""

import atexit
import gc
import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from pollenmon.api.cli import commands
from pollenmon.errors import PollenmonError


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"pollenmon {version('pollenmon')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """An online pollen monitor: from trap and microscope to grains per cubic metre."""


def build_app() -> typer.Typer:
    app = typer.Typer(callback=_options, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main(arguments: list[str] | None = None) -> None:
    # Searching the libraries' objects for cycles on the way out takes a fifth of a short command's time.
    atexit.register(gc.freeze)
    try:
        build_app()(arguments, prog_name="pollenmon")
    except (PollenmonError, OSError) as error:
        typer.echo(f"pollenmon: {' '.join(str(error).split())}", err=True)
        sys.exit(1)
