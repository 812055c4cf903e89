"""`pollenmon access`: logins and tokens."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pollenmon.api.cli.options.common import DEFAULT_CONFIG, Config, Json
from pollenmon.api.cli.output import print_json, print_table, remark

if TYPE_CHECKING:
    from pollenmon.monitor.access.accounts import Accounts

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Manage logins and tokens. A running station follows at once.")
app.add_typer(group, name="access", rich_help_panel="Station")

Name = Annotated[str, typer.Argument(help="The name under which its changes are recorded.")]
Choose = Annotated[bool, typer.Option("--choose", help="Type or pipe in the password, instead of a random one.")]


def _accounts(config: Path) -> "Accounts":
    from pollenmon.monitor.access.accounts import Accounts
    from pollenmon.monitor.station.configuration.root import load_configuration

    return Accounts(load_configuration(config).station.data_dir)


def _chosen(choose: bool) -> str | None:
    if not choose:
        return None
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _show_once(what: str, secret: str) -> None:
    remark(f"The {what} is shown only this once:")
    typer.echo(secret)


@group.command("list")
def list_access(config: Config = DEFAULT_CONFIG, json: Json = False) -> None:
    """Show the logins and tokens, without their secrets."""
    accounts = _accounts(config)
    entries = [{"name": name, "kind": "login", "read_only": False} for name in accounts.operators()]
    entries += [{"name": token.name, "kind": "token", "read_only": token.read_only} for token in accounts.tokens()]
    if json:
        print_json(entries)
    else:
        rows = [(entry["name"], entry["kind"], "read" if entry["read_only"] else "read, change") for entry in entries]
        print_table(["name", "kind", "may"], rows)


@group.command()
def add(name: Name, choose: Choose = False, config: Config = DEFAULT_CONFIG) -> None:
    """Create a login for the dashboard."""
    created = _accounts(config).add_operator(name, _chosen(choose))
    if not choose:
        _show_once("password", created)


@group.command()
def password(name: Name, choose: Choose = False, config: Config = DEFAULT_CONFIG) -> None:
    """Give a login a new password, and end its sessions."""
    created = _accounts(config).set_password(name, _chosen(choose))
    if not choose:
        _show_once("password", created)


@group.command()
def remove(name: Name, config: Config = DEFAULT_CONFIG) -> None:
    """Remove a login, and end its sessions."""
    _accounts(config).remove_operator(name)


@group.command()
def token(
    name: Name,
    read_only: Annotated[bool, typer.Option("--read-only", help="It reads everything and changes nothing.")] = False,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Create a token for a program, to be sent as `Authorization: Bearer TOKEN`."""
    _show_once("token", _accounts(config).add_token(name, read_only))


@group.command()
def revoke(name: Name, config: Config = DEFAULT_CONFIG) -> None:
    """Withdraw a token."""
    _accounts(config).revoke_token(name)


@group.command()
def link(
    name: Name = "operator",
    url: Annotated[str | None, typer.Option(help="The station's address, if not this machine's own port.")] = None,
    minutes: Annotated[int, typer.Option(min=1, max=1440, help="How long the link works.")] = 15,
    config: Config = DEFAULT_CONFIG,
) -> None:
    """Print a link that logs in without a password."""
    from pollenmon.monitor.station.configuration.root import load_configuration

    url = url or f"http://127.0.0.1:{load_configuration(config).server.port}"
    typer.echo(_accounts(config).login_link(url, name, timedelta(minutes=minutes)))
