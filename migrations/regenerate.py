"""Write the initial migration from the tables as they are declared: `python -m pollenmon.migrations.regenerate`."""

import subprocess
import sys
from pathlib import Path
from typing import Any, Literal

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.runtime.migration import MigrationContext
from sqlalchemy import create_engine
from sqlalchemy.dialects import postgresql

from pollenmon.files import atomic_path
from pollenmon.monitor.store.schema import Instant
from pollenmon.monitor.store.tables import all_tables

_TEMPLATE = '''"""The tables. Written by `python -m pollenmon.migrations.regenerate`."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
{steps}
'''


def _render(kind: str, item: Any, _: object) -> str | Literal[False]:
    return "sa.BigInteger()" if kind == "type" and isinstance(item, Instant) else False


def main() -> None:
    with create_engine("sqlite://").connect() as empty:
        operations = produce_migrations(MigrationContext.configure(empty), all_tables()).upgrade_ops
    assert operations is not None
    # PostgreSQL's spelling of a condition suits SQLite too, but not the other way round.
    spelling = MigrationContext.configure(dialect=postgresql.dialect())  # type: ignore[no-untyped-call]
    code = render_python_code(operations, render_item=_render, migration_context=spelling)
    steps = "\n".join(line for line in code.splitlines() if "# ###" not in line)
    with atomic_path(Path(__file__).parent / "versions" / "0001_initial.py") as path:
        formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "initial.py"]
        path.write_bytes(subprocess.check_output(formatter, input=_TEMPLATE.format(steps=steps).encode()))


if __name__ == "__main__":
    main()
