"""Bringing a database's tables up to this version."""

import secrets
from pathlib import Path

from sqlalchemy import Connection, func, inspect, select

from pollenmon import migrations
from pollenmon.errors import ConfigurationError
from pollenmon.monitor.store.schema import upsert
from pollenmon.monitor.store.tables.values import counter

FOLDER = Path(migrations.__file__).parent
_MIGRATION_LOCK = 0x706F6C6C656E


def revisions() -> list[str]:
    """Oldest first. A file's name begins with its revision, which spares each start the import of Alembic."""
    return sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def revision_of(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    revision: str | None = db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    return revision


def is_current(db: Connection) -> bool:
    revision, known = revision_of(db), revisions()
    if revision is not None and revision not in known:
        raise ConfigurationError(f"the database has revision {revision}, from a newer pollenmon: upgrade this one")
    return revision == known[-1]


def new_epoch() -> str:
    return secrets.token_hex(6)


def upgrade(db: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if db.dialect.name == "postgresql":  # Stations that share a server may start at the same moment.
        db.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
    db.execute(upsert(db, counter).values(id=1, epoch=new_epoch(), stamp=0).on_conflict_do_nothing())
