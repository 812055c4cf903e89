from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from pollenmon.errors import ConfigurationError
from pollenmon.monitor.store.database import open_store
from pollenmon.monitor.store.tables import all_tables


def test_the_migrations_give_the_declared_tables(store):
    with store.read() as db:
        differences = compare_metadata(MigrationContext.configure(db), all_tables())
    assert differences == [], "run python -m pollenmon.migrations.regenerate"


def test_stations_may_start_on_an_empty_database_at_once(database_url):
    def epoch(_):
        with open_store(database_url) as store, store.read() as db:
            return db.exec_driver_sql("SELECT epoch FROM counter").scalar_one()

    with ThreadPoolExecutor(3) as threads:
        assert len(set(threads.map(epoch, range(3)))) == 1


def test_a_database_from_a_newer_version_is_refused(store, database_url):
    with store.write() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConfigurationError, match="newer pollenmon"):
        open_store(database_url)
