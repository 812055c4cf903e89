"""Making a station, and running it."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config
from pollenmon.api.cli.output import remark

if TYPE_CHECKING:
    from pollenmon.monitor.station.configuration.root import Configuration

app = typer.Typer()
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="Instead of server.port; 0 picks a free one.")]


class Driver(StrEnum):
    mock = "mock"
    micromanager = "micromanager"
    folder = "folder"


_NEXT_STEPS = {
    Driver.mock: "Start it with",
    Driver.micromanager: "Fill in [trap] and the required keys of [microscope], run `pollenmon doctor`, then",
    Driver.folder: "Have sample folders saved under the path in [folder], and start it with",
}


def _serve(config: "Configuration", port: int | None, measuring: bool, with_link: bool = False) -> None:
    import logging
    from contextlib import ExitStack

    from pollenmon.api.web.app import create_app
    from pollenmon.api.web.server import Server, address_of, listen
    from pollenmon.monitor.access.accounts import Accounts
    from pollenmon.monitor.station.context import Station
    from pollenmon.monitor.station.lock import station_lock
    from pollenmon.monitor.station.logs import start_logging

    def announce() -> None:
        address = address_of(listener)
        logging.getLogger("pollenmon").info("listening on %s", address)
        if with_link:
            typer.echo(f"Dashboard:       {Accounts(station.data_dir).login_link(address)}")
            typer.echo(f"Concentrations:  {address}/api/v1/current")
            typer.echo("All values are simulated. The first come within a minute; Ctrl-C stops the station.")

    with ExitStack() as running:
        if measuring:
            running.enter_context(station_lock(config))
        listener = running.enter_context(listen(config.server.host, config.server.port if port is None else port))
        start_logging(config.station.id, config)
        station = running.enter_context(Station(config))
        server = Server(create_app(station), announce)
        if measuring:
            from pollenmon.monitor.station.daemon.daemon import Daemon

            running.enter_context(Daemon(station))
        elif config.has_source:
            station.prepare()
        else:
            station.migrate()
        server.run([listener])


@app.command(rich_help_panel="Station")
def demo(
    port: Port = None,
    data_dir: Annotated[Path, typer.Option(help="The station's folder; given again, it resumes.")] = Path(
        "demo-station"
    ),
) -> None:
    """Run a simulated station on a fast clock, from the birch season on."""
    from pollenmon.monitor.access.accounts import Accounts
    from pollenmon.monitor.station.configuration.founding import demo_station

    config = demo_station(data_dir)
    Accounts(config.station.data_dir).create_first_login()
    _serve(config, port, measuring=True, with_link=True)


@app.command(rich_help_panel="Station")
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The station's folder.")],
    driver: Annotated[Driver, typer.Option(case_sensitive=False, help="What takes the pictures.")] = Driver.mock,
) -> None:
    """Write a commented station.toml, and create the operator's login."""
    import shlex

    from pollenmon.monitor.access.accounts import Accounts
    from pollenmon.monitor.station.configuration.founding import FILE_NAME, found_station

    data_dir = found_station(folder, driver.value)
    typer.echo(f"Wrote {folder / FILE_NAME}")
    if login := Accounts(data_dir).create_first_login():
        typer.echo(f"Login:     {login.name}\nPassword:  {login.password}\nAPI token: {login.token}")
        remark("Keep the password and the token: only their hashes are stored.")
    remark(f"{_NEXT_STEPS[driver]} `pollenmon run --config {shlex.quote(str(folder / FILE_NAME))}`.")


@app.command(rich_help_panel="Station")
def run(config: Config = DEFAULT_CONFIG, port: Port = None) -> None:
    """Sample, scan, recognise and publish, and serve the API and the dashboard."""
    from pollenmon.monitor.station.configuration.root import load_configuration

    _serve(load_configuration(config), port, measuring=True)


@app.command(rich_help_panel="Station")
def serve(config: Config = DEFAULT_CONFIG, port: Port = None) -> None:
    """Serve the API and the dashboard alone, for every station in the database."""
    from pollenmon.monitor.station.configuration.root import load_configuration

    _serve(load_configuration(config), port, measuring=False)
