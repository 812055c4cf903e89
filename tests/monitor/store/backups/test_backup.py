import zipfile

import pytest
from sqlalchemy import select

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.store.backups.backup import back_up
from pollenmon.monitor.store.backups.restore import restore
from pollenmon.monitor.store.backups.transfer import rows_of
from pollenmon.monitor.store.database import open_store
from pollenmon.monitor.store.measurements import images
from pollenmon.monitor.store.measurements.listings import list_grains
from pollenmon.monitor.store.tables import all_tables
from pollenmon.monitor.store.tables.measurements import particles
from pollenmon.monitor.store.values.changes import StaleCursorError, latest_cursor, read_changes
from pollenmon.monitor.store.values.stations import station_id_of
from tests.monitor.store.filling import HOUR, START, add_sample, add_station, read

STAMPED = ("counter", "series", "published")


def fill(store, data_dir, code="station"):
    station = add_station(store, code)
    add_sample(store, station, START, {"betula": 2, "alnus": 1}, data_dir=data_dir)
    add_sample(store, station, START + HOUR, {"betula": 1}, data_dir=data_dir)
    return station


def save(store, folder, **options):
    (folder / "station.toml").write_text("")
    back_up(store, "station", folder / "data", folder / "station.toml", folder / "backup.zip", **options)
    return folder / "backup.zip"


def changes(store, since=None):
    with store.read() as db:
        return read_changes(db, since)


def rows(store):
    with store.read() as db:
        tables = [table for table in all_tables().sorted_tables if table.name not in STAMPED]
        return {table.name: db.execute(select(table).order_by(*table.primary_key)).all() for table in tables}


def test_a_backup_takes_the_committed_state_and_a_mirror_notices_the_restore(store, tmp_path):
    station = fill(store, tmp_path / "data")
    saved_rows, saved_files = rows(store), sorted((tmp_path / "data").rglob("*.tif"))
    published = changes(store)["items"]
    with store.write() as db:
        db.execute(particles.update().values(label="alnus"))
        backup = save(store, tmp_path)
    add_sample(store, station, START + 2 * HOUR, {"betula": 9}, data_dir=tmp_path / "data")
    cursor = changes(store)["cursor"]
    with pytest.raises(ConflictError, match="--replace"):
        restore(backup, store, "station", tmp_path / "data")
    restore(backup, store, "station", tmp_path / "data", replace=True)
    assert (rows(store), sorted((tmp_path / "data").rglob("*.tif"))) == (saved_rows, saved_files)
    assert changes(store)["items"] == published
    assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(StaleCursorError):
        changes(store, cursor)


def test_a_sqlite_station_joins_a_database_that_others_use(store, tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'alone.sqlite'}") as alone:
        fill(alone, tmp_path / "data")
        backup, published = save(alone, tmp_path), changes(alone)["items"]
    fill(store, tmp_path / "other", "other")
    add_station(store)
    with store.read() as db:
        cursor = latest_cursor(db)
    restore(backup, store, "station", tmp_path / "moved")
    assert changes(store, cursor)["items"] == published
    with store.read() as db:
        station = station_id_of(db, "station")
        grain = list_grains(db, station, label="alnus")[0]
        assert images.read_image(tmp_path / "moved", images.sample_images(db, grain.sample_id)[grain.id]).is_volume
    add_sample(store, station, START + 2 * HOUR, {"betula": 4})
    assert (read(store).count.T.tolist(), read(store, station="other").count.T.tolist()) == ([[2, 1, 4]], [[2, 1]])
    with zipfile.ZipFile(save(store, tmp_path)) as archive:
        path = archive.extract("database.sqlite", tmp_path / "out")
    with open_store(f"sqlite:///{path}") as copy:
        assert [row.code for row in rows(copy)["stations"]] == ["station"]


def test_other_stations_on_postgresql_go_on_measuring_during_a_restore(postgres, tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'alone.sqlite'}") as alone:
        fill(alone, tmp_path / "data")
        backup = save(alone, tmp_path)
    with postgres.database() as url, open_store(url, lock_timeout_s=1) as store:
        other, hours = fill(store, tmp_path / "other", "other"), []

        def measure(stage, done, total):
            if stage == "Tables" and done < total:
                hours.append(add_sample(store, other, START + (2 + len(hours)) * HOUR, {"betula": 3}))

        restore(backup, store, "station", tmp_path / "moved", progress=measure)
        assert len(hours) > 5
        assert read(store, station="other").count.T.tolist() == [[2, 1] + [3] * len(hours)]
        assert read(store).count.T.tolist() == [[2, 1]]


def test_every_table_belongs_to_a_station_or_is_known_to_be_shared():
    assert {table.name for table in all_tables().sorted_tables if rows_of(table, 1) is None} == {"counter", "models"}


@pytest.fixture
def sqlite(tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'data' / 'pollenmon.sqlite'}") as store:
        fill(store, tmp_path / "data")
        yield store


def test_images_that_a_backup_left_out_count_as_dropped(sqlite, tmp_path):
    with sqlite.write() as db:
        db.execute(particles.update().where(particles.c.id == 2).values(corrected_label="betula"))
    restore(save(sqlite, tmp_path, all_images=False), sqlite, "station", tmp_path / "new", replace=True)
    restored = rows(sqlite)
    assert [row.id for row in restored["particles"] if row.image] == [2]
    assert [row.images_dropped for row in restored["samples"]] == [True, True]


def test_a_damaged_or_foreign_backup_changes_nothing(sqlite, tmp_path):
    backup, before = save(sqlite, tmp_path), rows(sqlite)
    with pytest.raises(InputError, match="of the station station, not other"):
        restore(backup, sqlite, "other", tmp_path / "data")
    whole = backup.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:2000] + bytes(50) + whole[2050:]):
        backup.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            restore(backup, sqlite, "station", tmp_path / "data", replace=True)
    assert rows(sqlite) == before


def test_a_backup_replaces_no_other_file(sqlite, tmp_path):
    (tmp_path / "backup.zip").write_text("notes")
    with pytest.raises(InputError, match="exists and is no backup"):
        save(sqlite, tmp_path)
