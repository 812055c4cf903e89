"""A crash between any two steps, a field that cannot be judged, and a sample that cannot be taken."""

from dataclasses import replace

import pytest

from pollenmon.monitor.recognition.frames import Rectangle
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import open_station
from pollenmon.monitor.station.dispatch.ledger import Ledger
from pollenmon.monitor.station.dispatch.work import Analysed
from pollenmon.monitor.station.source import SampleFinished
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.watching.records import Records
from pollenmon.monitor.store.measurements import samples
from pollenmon.monitor.store.operation.events import latest_events
from tests.monitor.station.spooling.filling import FIELD, spool_sample, started
from tests.monitor.store.filling import TAXA, field_result, read

TWO_GRAINS = replace(field_result({"betula": 2}), frame=Rectangle(0, 0, 500, 500))


@pytest.fixture
def station(tmp_path, database_url):
    with open_station(parse_configuration({"database": {"url": database_url}}, tmp_path / "station.toml")) as opened:
        yield opened


@pytest.fixture
def spool(station):
    return Spool(station.data_dir / "spool")


def work(station, spool, failing=()):
    """One run of a daemon, in which every field holds two birch grains."""
    spool.tidy()
    ledger = Ledger(station, spool)
    ledger.adopt()
    for job in list(ledger.waiting_jobs()):
        if job.number in failing:
            ledger.fail(job, "poison", final=False)
        else:
            ledger.record(job, Analysed(TWO_GRAINS, {}), TAXA)
    ledger.finish_ready()
    return ledger


class Crash(BaseException):
    pass


@pytest.mark.parametrize(
    "step",
    [
        "pollenmon.monitor.store.operation.jobs.add_jobs",
        "pollenmon.monitor.store.measurements.results.record_field",
        "pollenmon.monitor.store.operation.jobs.complete_job",
        "pollenmon.monitor.station.dispatch.ledger.Ledger._release",
        "pollenmon.monitor.store.measurements.samples.finish_sample",
        "pollenmon.monitor.station.spooling.spool.Spool.remove",
        "pollenmon.monitor.station.spooling.spool.shutil.rmtree",
    ],
)
def test_a_crash_at_any_step_loses_nothing_and_counts_nothing_twice(station, spool, monkeypatch, step):
    def crash(*_, **__):
        raise Crash

    spool_sample(spool, 0, [FIELD] * 3)
    with monkeypatch.context() as patched, pytest.raises(Crash):
        patched.setattr(step, crash)
        work(station, spool)
    work(station, spool)
    values = read(station.store)
    assert (values.count.tolist(), values.provisional.tolist()) == ([[6]], [False])
    assert (list(spool.folder.iterdir()), len(list(station.data_dir.glob("images/*/*/*")))) == ([], 6)


def test_values_are_provisional_until_the_sample_is_finished_and_a_repeat_changes_nothing(station, spool):
    spool.start(started())
    spool.add_field("sample-0", 0, FIELD)
    work(station, spool)
    assert not Records(station, spool).is_taken("sample-0")
    assert (read(station.store).count.tolist(), read(station.store).provisional.tolist()) == ([[2]], [True])
    for _ in range(2):
        spool_sample(spool, 0, [FIELD] * 2)
        work(station, spool)
        assert Records(station, spool).is_taken("sample-0")
        assert (read(station.store).count.tolist(), list(spool.folder.iterdir())) == ([[4]], [])


@pytest.mark.parametrize(("failing", "is_valid"), [({1}, True), ({0, 1, 2}, False)])
def test_failures_add_up_over_restarts_and_many_lost_fields_void_the_sample(station, spool, failing, is_valid):
    spool_sample(spool, 0, [FIELD] * 4)
    assert [work(station, spool, failing).queued for _ in range(3)] == [len(failing), len(failing), 0]
    values = read(station.store)
    assert "field_set_aside" in values.flags[0]
    assert (values.concentration[0, 0] > 0) == is_valid
    assert len(list(station.data_dir.glob("set-aside/*/*.npz"))) == len(failing)


def test_a_sample_that_overlaps_another_is_set_aside_and_the_rest_go_on(station, spool):
    spool_sample(spool, 0, [FIELD])
    work(station, spool)
    spool.start(replace(started(), key="again"))
    spool.add_field("again", 0, FIELD)
    spool.finish(SampleFinished("again"))
    spool_sample(spool, 1, [FIELD])
    work(station, spool)
    assert Records(station, spool).is_taken("again")
    assert read(station.store).count.tolist() == [[2], [2]]
    with station.store.read() as db:
        assert "overlaps" in latest_events(db, station.id)[0].message


def test_a_damaged_sample_is_set_aside_and_the_rest_go_on(station, spool):
    for hour in (0, 1):
        spool_sample(spool, hour, [FIELD])
    (spool.sample_folder("sample-0") / "started.json").write_text("{")
    assert [sample.started.key for sample in spool.samples()] == ["sample-1"]
    work(station, spool)
    assert (read(station.store).count.tolist(), len(list(station.data_dir.glob("set-aside/*/*.npz")))) == ([[2]], 1)


def test_a_provisional_sample_whose_spool_is_gone_is_finished_as_interrupted(station, spool):
    spool.start(started())
    spool.add_field("sample-0", 0, FIELD)
    Ledger(station, spool).adopt()
    spool.remove("sample-0")
    work(station, spool)
    with station.store.read() as db:
        assert samples.unfinished_samples(db, station.id) == []
    assert "interrupted" in read(station.store).flags[0]
