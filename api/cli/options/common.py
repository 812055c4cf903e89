"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Config = Annotated[Path, typer.Option("--config", envvar="POLLENMON_CONFIG", help="The station's configuration file.")]
DEFAULT_CONFIG = Path("station.toml")
