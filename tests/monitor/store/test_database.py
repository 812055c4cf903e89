import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pollenmon.errors import ConfigurationError
from pollenmon.monitor.store.database import DatabaseUnavailableError, Store, open_store
from tests.monitor.store.filling import START, add_sample, add_station, read


def test_a_writer_gives_up_on_a_lock_while_readers_go_on(store, database_url):
    station = add_station(store)
    with Store(database_url, lock_timeout_s=0.05) as other:
        with store.write() as db:
            db.exec_driver_sql("UPDATE counter SET stamp = stamp")
            with pytest.raises(DatabaseUnavailableError, match="lock"):
                add_sample(other, station, START, {"betula": 1})
            assert len(read(other)) == 0
        add_sample(other, station, START, {"betula": 1})
    assert read(store).count.tolist() == [[1]]


def test_several_may_be_the_first_to_open_a_file(tmp_path):
    together = threading.Barrier(3)

    def journal_mode(name):
        with Store(f"sqlite:///{tmp_path / name}") as store:
            together.wait()
            with store.read() as db:
                return db.exec_driver_sql("PRAGMA journal_mode").scalar()

    with ThreadPoolExecutor(3) as threads:
        for number in range(40):
            assert set(threads.map(journal_mode, [f"{number}.sqlite"] * 3)) == {"wal"}


def test_a_reader_sees_one_moment(store):
    with store.read() as db:
        before = db.exec_driver_sql("SELECT count(*) FROM stations").scalar()
        add_station(store)
        assert db.exec_driver_sql("SELECT count(*) FROM stations").scalar() == before == 0


def test_work_resumes_once_the_server_is_back_and_no_password_is_shown(postgres):
    with postgres.database() as url, open_store(url) as store:
        add_station(store)
        postgres.stop()
        try:
            with pytest.raises(DatabaseUnavailableError) as refusal:
                read(store)
        finally:
            postgres.start()
        assert postgres.password not in str(refusal.value)
        assert len(read(store)) == 0


def test_a_file_that_is_no_database_is_left_as_it_is(tmp_path):
    path = tmp_path / "100% notes?.sqlite"
    path.write_text("not a database " * 100)
    with pytest.raises(DatabaseUnavailableError, match="not a database"):
        open_store(f"sqlite:///{path}")
    assert path.read_text() == "not a database " * 100


@pytest.mark.parametrize("url", ["mysql://user:secret@localhost/pollen", "secret", "sqlite://"])
def test_another_kind_of_address_is_refused_without_showing_it(url):
    with pytest.raises(ConfigurationError, match=r"database\.url") as refusal:
        Store(url)
    assert "secret" not in str(refusal.value)
