"""Options that select taxa and means from a series."""

from typing import Annotated, Literal

import typer

Resolution = Literal["sample", "1h", "3h", "1d"]
Taxa = Annotated[list[str] | None, typer.Option("--taxon", help="Repeated or with commas. By default, every taxon.")]
Zone = Annotated[str | None, typer.Option(help="The zone of days, such as UTC. By default, the series' own.")]
