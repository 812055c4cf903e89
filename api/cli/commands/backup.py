"""`backup` and `restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.output import print_json, print_table, progress_bars

if TYPE_CHECKING:
    from pollenmon.monitor.store.backups.backup import Contents

app = typer.Typer()


def _print_contents(contents: "Contents", title: str, json: bool) -> None:
    if json:
        print_json(contents)
    else:
        print_table(list(vars(contents)), [list(vars(contents).values())], title)


@app.command(rich_help_panel="Station")
def backup(
    file: Annotated[Path, typer.Argument(help="The ZIP file to write.")],
    labelled_images_only: Annotated[
        bool, typer.Option("--labelled-images-only", help="Leave out the images that no person has labelled.")
    ] = False,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Save the station's data, images, models and logins as one file. It may be running."""
    from pollenmon.monitor.station.context import open_station
    from pollenmon.monitor.store.backups.backup import back_up

    with open_station(config) as local, progress_bars() as progress:
        places = (local.data_dir, config / DEFAULT_CONFIG if config.is_dir() else config, file)
        model, all_images = local.config.recognition.model, not labelled_images_only
        contents = back_up(
            local.store, local.code, *places, configured_model=model, all_images=all_images, progress=progress
        )
    _print_contents(contents, f"Saved in {file}", json)


@app.command(rich_help_panel="Station")
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Delete the data that the station has now.")] = False,
    config: Config = DEFAULT_CONFIG,
    json: Json = False,
) -> None:
    """Put a backup into the configured database, SQLite or PostgreSQL. The station must be stopped."""
    from pollenmon.monitor.station.configuration.root import load_configuration
    from pollenmon.monitor.station.lock import station_lock
    from pollenmon.monitor.store.backups.restore import restore as restore_backup
    from pollenmon.monitor.store.database import open_store

    settings = load_configuration(config)
    own, model = settings.station, settings.recognition.model
    with station_lock(settings), open_store(settings.database_url) as store, progress_bars() as progress:
        contents = restore_backup(
            file, store, own.id, own.data_dir, configured_model=model, replace=replace, progress=progress
        )
    _print_contents(contents, f"Restored from {file}", json)
