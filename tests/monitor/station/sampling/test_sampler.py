"""The trap's loop against scripted devices, whose air volumes can be worked out by hand."""

from datetime import UTC, datetime, timedelta

import pytest

from pollenmon.clock import SteppedClock
from pollenmon.drivers.errors import LinkError, NoSlidesError, TrapError
from pollenmon.monitor.station.configuration.sampling import SamplingSettings
from pollenmon.monitor.station.sampling.sampler import Sampler
from pollenmon.monitor.station.sampling.tended_trap import TendedTrap
from pollenmon.monitor.station.source import SampleFinished
from pollenmon.monitor.station.spooling.spool import Spool
from pollenmon.monitor.station.status import Status

TEN = datetime(2024, 4, 8, 10, tzinfo=UTC)


def at(minutes):
    return TEN + timedelta(minutes=minutes)


class ScriptedTrap:
    simulated = True

    def __init__(self):
        self.flow, self.pumping, self.link, self.change_error, self.changes = 10.0, False, True, None, 0

    def set_pump(self, on):
        self.flow_l_min()
        self.pumping = on

    def flow_l_min(self):
        if not self.link:
            raise LinkError("no answer")
        return self.flow if self.pumping else 0.0

    def change_sample(self):
        if self.change_error:
            raise self.change_error
        self.changes += 1
        return self.changes

    def slides_left(self):
        self.flow_l_min()
        return 100 - self.changes

    def close(self):
        self.pumping = False


class ScriptedScanner:
    deposit_area_mm2 = 4.0

    def __init__(self, spool):
        self.spool, self.sample, self.endless, self.scanned = spool, None, False, []

    @property
    def busy(self):
        return self.sample is not None

    def scan(self, sample):
        assert not self.busy
        self.sample = sample
        self.scanned.append(sample.start)

    def poll(self):
        if not self.endless:
            self.interrupt()

    def interrupt(self):
        if self.sample:
            self.spool.finish(SampleFinished(self.sample.key))
        self.sample = None

    def status(self):
        return Status()

    def close(self):
        pass


class Bench:
    def __init__(self, folder, start=TEN, self_timed=False):
        self.self_timed = self_timed
        self.folder, self.trap = folder, ScriptedTrap()
        self.clock, self.spool = SteppedClock.create(folder / "clock", start), Spool(folder / "spool")
        self.boot()

    def boot(self):
        settings, self.scanner = SamplingSettings(), ScriptedScanner(self.spool)
        trap = TendedTrap(lambda: self.trap, settings, self.clock, self.self_timed)
        self.sampler = Sampler(trap, self.scanner, self.spool, settings, self.clock, self.folder / "journal", True)
        self.sampler.poll()

    def run(self, minutes):
        for _ in range(minutes):
            self.clock.sleep(60)
            self.sampler.poll()
            self.sampler.poll()

    @property
    def samples(self):
        return [sample.started for sample in self.spool.samples()]

    @property
    def spans(self):
        return [(sample.start, sample.end) for sample in self.samples]

    @property
    def codes(self):
        return {condition.code for condition in self.sampler.status().conditions}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_samples_follow_each_other_on_the_hour_from_a_start_in_between(tmp_path):
    bench = Bench(tmp_path, at(20))
    bench.run(100)
    assert bench.spans == [(at(20), at(60)), (at(60), at(120))]
    assert [sample.air_volume_m3 for sample in bench.samples] == pytest.approx([0.4, 0.6])
    assert {(sample.flags, sample.deposit_area_mm2) for sample in bench.samples} == {((), 4.0)}


def test_a_trap_with_its_own_timer_gives_whole_intervals_only(tmp_path):
    bench = Bench(tmp_path, at(20), self_timed=True)
    bench.run(100)
    assert [sample.flags for sample in bench.samples] == [("flow_unknown", "invalid"), ()]


def test_air_volume_is_the_integral_of_the_measured_flow(bench):
    for minute in range(1, 61):
        bench.trap.flow = 10 - 0.9 * minute / 60
        bench.run(1)
    assert bench.samples[0].air_volume_m3 == pytest.approx((10 + 9.1) / 2 * 60 / 1000)
    assert bench.samples[0].flags == ()


@pytest.mark.parametrize(
    ("flow", "minutes", "code", "void"),
    [(0, 10, "pump_stopped", False), (0, 30, "pump_stopped", True), (7, 30, "flow_off_target", True)],
)
def test_a_wrong_flow_is_shown_flagged_and_left_behind(bench, flow, minutes, code, void):
    bench.run(5)
    bench.trap.flow = flow
    bench.run(minutes)
    assert bench.codes == {code}
    bench.trap.flow = 10
    bench.run(115 - minutes)
    touched, after = bench.samples
    assert touched.air_volume_m3 == pytest.approx((600 - (10 - flow) * minutes) / 1000)
    assert set(touched.flags) == {code, *(["too_little_air", "invalid"] if void else [])}
    assert (after.flags, bench.codes) == ((), set())


def test_a_pump_that_lost_power_is_switched_on_again(bench):
    bench.trap.pumping = False
    bench.run(5)
    assert bench.trap.pumping


@pytest.mark.parametrize(("minutes", "flags"), [(1, ("trap_link",)), (20, ("flow_unknown", "invalid", "trap_link"))])
def test_only_a_short_loss_of_the_link_is_bridged(bench, minutes, flags):
    bench.trap.link = False
    bench.run(minutes)
    assert bench.codes == {"trap_link"}
    bench.trap.link = True
    bench.run(60 - minutes)
    assert (bench.samples[0].flags, bench.codes) == (flags, set())


def test_without_slides_the_sample_grows_longer_and_says_so(bench):
    bench.trap.change_error = NoSlidesError("empty")
    bench.run(149)
    assert (bench.codes, bench.samples) == ({"no_slides"}, [])
    bench.trap.change_error = None
    bench.run(31)
    assert bench.spans == [(TEN, at(150)), (at(150), at(180))]
    assert (bench.samples[0].flags, bench.samples[0].air_volume_m3) == (("no_slides",), pytest.approx(1.5))


def test_a_failed_change_voids_the_slide_whose_place_is_unknown(bench):
    bench.trap.change_error = TrapError("jammed")
    bench.run(65)
    assert bench.codes == {"sample_change_failed"}
    bench.trap.change_error = None
    bench.run(1)
    assert bench.samples[0].flags == ("invalid", "sample_change_failed")


def test_a_scan_that_overruns_is_ended_before_its_slide_moves(bench):
    bench.scanner.endless = True
    bench.run(120)
    assert bench.scanner.scanned == [TEN, at(60)]
    assert bench.spans == [(TEN, at(60)), (at(60), at(120))]


def test_a_quick_restart_goes_on_with_the_same_sample(bench):
    bench.run(30)
    bench.sampler.close()
    assert not bench.trap.pumping
    bench.clock.sleep(60)
    bench.boot()
    bench.run(29)
    assert bench.spans == [(TEN, at(60))]
    assert bench.samples[0].air_volume_m3 == pytest.approx(0.59)


@pytest.mark.parametrize(
    ("clean", "flags"), [(True, ("interrupted",)), (False, ("flow_unknown", "interrupted", "invalid"))]
)
def test_a_long_absence_ends_the_sample_and_voids_it_if_the_pump_ran_on(bench, clean, flags):
    bench.run(30)
    if clean:
        bench.sampler.close()
    bench.clock.sleep(3 * 3600)
    bench.boot()
    bench.run(30)
    assert bench.spans == [(TEN, at(30)), (at(210), at(240))]
    assert bench.samples[0].flags == flags


def test_a_scan_cut_off_by_a_crash_is_finished_as_interrupted(bench):
    bench.scanner.endless = True
    bench.run(61)
    bench.boot()
    assert bench.spool.samples()[0].finished.flags == ("interrupted",)


@pytest.mark.parametrize(
    ("mode", "flags", "scanned"), [("paused", (), [TEN]), ("maintenance", ("invalid", "maintenance"), [])]
)
def test_pause_scans_the_last_slide_and_maintenance_gives_it_up(bench, mode, flags, scanned):
    bench.run(30)
    bench.sampler.mode = mode
    bench.sampler.poll()
    bench.run(120)
    assert (bench.trap.pumping, bench.scanner.scanned, bench.samples[0].flags) == (False, scanned, flags)
    bench.sampler.mode = "running"
    bench.sampler.poll()
    bench.run(30)
    assert bench.spans == [(TEN, at(30)), (at(150), at(180))]


def test_a_pause_just_after_a_sample_began_leaves_no_value_rather_than_a_zero(bench):
    bench.run(62)
    bench.sampler.mode = "paused"
    bench.run(5)
    assert [sample.flags for sample in bench.samples] == [(), ("invalid", "too_little_air")]


def test_maintenance_is_remembered_without_a_database(bench):
    bench.sampler.mode = "maintenance"
    changes = bench.trap.changes
    bench.boot()
    bench.run(61)
    assert (bench.trap.pumping, bench.trap.changes) == (False, changes)


def test_a_clock_set_back_never_samples_a_time_twice(bench):
    bench.run(90)
    bench.clock.jump(-3600)
    bench.run(30)
    assert (bench.codes, bench.trap.pumping) == ({"clock_behind"}, False)
    bench.run(60)
    assert bench.spans == [(TEN, at(60)), (at(60), at(90)), (at(90), at(120))]
    assert bench.codes == set()


def test_sampling_goes_on_after_a_jump_into_next_year_and_back(bench):
    year = timedelta(days=365)
    bench.run(30)
    bench.clock.jump(year.total_seconds())
    bench.sampler.poll()
    bench.run(30)
    bench.clock.jump(-year.total_seconds())
    bench.sampler.poll()
    bench.run(60)
    assert bench.spans == [(TEN, at(30)), (at(60), at(120)), (at(30) + year, at(60) + year)]
    assert bench.samples[0].air_volume_m3 == pytest.approx(0.3)
    assert bench.samples[0].flags == ("clock_jump",)


def test_a_broken_flow_meter_does_not_use_up_the_magazine(tmp_path, monkeypatch):
    def broken(trap):
        raise TrapError("a flow of 6e+03 L/min cannot be")

    with monkeypatch.context() as patch:
        patch.setattr(ScriptedTrap, "flow_l_min", broken)
        patch.setattr(ScriptedTrap, "set_pump", lambda trap, on: setattr(trap, "pumping", on))
        patch.setattr(ScriptedTrap, "slides_left", lambda trap: None)
        bench = Bench(tmp_path)
        bench.run(29)
        assert (bench.trap.changes, bench.codes) == (1, {"trap_link"})
    bench.run(31)
    assert (bench.spans, bench.samples[0].flags, bench.trap.changes) == ([(at(30), at(60))], (), 3)


def test_the_warning_of_few_slides_ends_when_the_trap_cannot_tell_any_more(bench):
    bench.trap.slides_left = lambda: 0
    bench.run(1)
    assert bench.codes == {"slides_low"}
    bench.trap.slides_left = lambda: None
    bench.run(1)
    assert bench.codes == set()
