"""What a station has been told to do. The command line and the API add rows, and the daemon follows them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, insert, select, update

from pollenmon.monitor.store.tables.operation import commands

Kind = Literal["mode", "activate", "reprocess"]


@dataclass(frozen=True)
class Command:
    id: int
    arguments: dict[str, Any]
    made_by: str
    made_at: datetime
    progress: dict[str, Any]
    ended_at: datetime | None


_c = commands.c
_COMMANDS = select(*(_c[name] for name in Command.__dataclass_fields__))


def add_command(
    db: Connection, station_id: int, kind: Kind, arguments: dict[str, Any], made_by: str, now: datetime
) -> Command:
    row = {"station_id": station_id, "kind": kind, "arguments": arguments, "made_by": made_by, "made_at": now}
    command_id = db.execute(insert(commands).values(**row, progress={}).returning(_c.id)).scalar_one()
    return Command(command_id, arguments, made_by, now, {}, None)


def list_commands(
    db: Connection, station_id: int, kind: Kind, *, standing: bool = False, limit: int | None = None
) -> list[Command]:
    """Newest first. Those that are `standing` have neither ended nor been taken back."""
    query = _COMMANDS.where(
        _c.station_id == station_id, _c.kind == kind, *([_c.ended_at.is_(None)] if standing else [])
    )
    return [Command(*row) for row in db.execute(query.order_by(_c.id.desc()).limit(limit))]


def note_progress(db: Connection, command_id: int, progress: dict[str, Any]) -> None:
    db.execute(update(commands).where(_c.id == command_id).values(progress=progress))


def end_command(db: Connection, command_id: int, now: datetime) -> None:
    db.execute(update(commands).where(_c.id == command_id).values(ended_at=now))
