"""Fixtures that run a test once on SQLite and once on a real PostgreSQL server."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.needs import program
from tests.ports import free_port

_DEBIAN_PROGRAMS = os.pathsep.join(map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))


class PostgresServer:
    """Its own cluster, on loopback and a free port."""

    def __init__(self, folder):
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex(8)
        self.user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
        (folder / "password").write_text(self.password)
        if self.user:
            shutil.chown(folder, self.user)
            shutil.chown(folder / "password", self.user)
        self.run("initdb", "-U", "postgres", "--pwfile=password", "-A", "password", "-E", "UTF8", "--locale=C", "-N")

    def run(self, name, *arguments):
        command = [program(name, _DEBIAN_PROGRAMS), "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def start(self):
        settings = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off -c autovacuum=off"
        self.run("pg_ctl", "-w", "-l", "log", "-o", settings, "start")

    def stop(self):
        self.run("pg_ctl", "-w", "-m", "immediate", "stop")

    def url(self, name):
        return f"postgresql://postgres:{self.password}@127.0.0.1:{self.port}/{name}"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self):
        """The address of an empty database."""
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory(prefix="pollenmon-postgres-") as folder:
        server = PostgresServer(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path / 'data' / 'pollenmon.sqlite'}"
        return
    with request.getfixturevalue("postgres").database() as url:
        yield url


@pytest.fixture
def store(database_url):
    from pollenmon.monitor.store.database import open_store

    with open_store(database_url) as opened:
        yield opened
