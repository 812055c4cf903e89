from contextlib import closing, contextmanager
from functools import partial
from itertools import islice

import pytest

from benchmarks.waiting import wait_until
from pollenmon.clock import SteppedClock
from pollenmon.drivers.registry import open_microscope
from pollenmon.monitor.station.configuration.scanning import ScanSettings
from pollenmon.monitor.station.scanning.supervisor import MicroscopeScanner
from pollenmon.monitor.station.source import SampleStarted
from pollenmon.monitor.station.spooling.field_files import read_field
from pollenmon.monitor.station.spooling.spool import Spool
from tests.monitor.station.scanning.bench import CLEAN_AIR, DEPOSIT, NOON, SMALL, Bench, fault

SAMPLE = SampleStarted("noon", DEPOSIT.start, DEPOSIT.end, DEPOSIT.air_volume_m3, 0.2025, simulated=True)


@contextmanager
def scanning(folder, faults=(), cap_bytes=1e9, air=CLEAN_AIR):
    clock, spool = SteppedClock.create(folder / "clock", NOON), Spool(folder / "spool", cap_bytes)
    opener = partial(open_microscope, "mock", SMALL | {"air": air, "faults": faults}, clock)
    with closing(MicroscopeScanner(opener, ScanSettings(), spool, clock, 3600, lambda: None)) as scanner:
        spool.start(SAMPLE)
        scanner.scan(SAMPLE)
        scanner.poll()
        yield scanner, spool, clock


def outcome(scanner, spool):
    wait_until(lambda: not scanner.busy)
    return spool.samples()[0]


def codes(scanner):
    return [condition.code for condition in scanner.status().conditions]


def test_a_scan_goes_on_where_a_passing_fault_stopped_it(tmp_path):
    with scanning(tmp_path, [fault("camera_lost", 9, 60)]) as (scanner, spool, _):
        sample = outcome(scanner, spool)
        assert codes(scanner) == []
    surveys = [read_field(path).survey for path in sample.fields.values()]
    assert len({survey.origin_um[1:] for survey in surveys}) == len(surveys) == 9
    assert (sample.finished.flags, sample.finished.failed_fields) == (("camera_lost",), 2)


def test_retries_are_limited_and_the_microscope_is_tried_again_between_scans(tmp_path):
    with scanning(tmp_path, [fault("stage_jam", 0, 1200)]) as (scanner, spool, clock):
        sample = outcome(scanner, spool)
        assert (sample.fields, sample.finished.failed_fields) == ({}, 4)
        assert 30 + 60 + 120 < clock.elapsed_s() < 215
        for expected in (["stage_jam"], []):
            clock.sleep(601)
            scanner.poll()
            outcome(scanner, spool)
            assert codes(scanner) == expected


@pytest.mark.parametrize(("birch_m3", "is_null"), [(0, True), (1000, False)])
def test_a_scan_that_a_fault_cuts_short_needs_many_grains_to_keep_its_value(tmp_path, birch_m3, is_null):
    air = {"grains_m3": {"betula": birch_m3}, "debris_m3": 0}
    bench = Bench(air=air)
    list(islice(bench.steps(), 5))
    faults = [fault("camera_lost", (bench.clock.now() - NOON).total_seconds())]
    with scanning(tmp_path, faults, air=air) as (scanner, spool, _):
        sample = outcome(scanner, spool)
    assert 4 <= len(sample.fields) <= 6
    assert ("invalid" in sample.finished.flags) == is_null


def test_a_full_spool_ends_the_scan_instead_of_holding_it_up(tmp_path):
    with scanning(tmp_path, cap_bytes=3.5 * 2 * 256**2) as (scanner, spool, _):
        sample = outcome(scanner, spool)
    assert (list(sample.fields), sample.finished.flags) == ([0, 1, 2], ("invalid", "spool_full"))


def test_an_interrupted_scan_ends_after_the_present_field(tmp_path):
    with scanning(tmp_path) as (scanner, spool, _):
        scanner.interrupt()
        sample = outcome(scanner, spool)
    assert (list(sample.fields), sample.finished.flags) == ([0], ("interrupted",))


def test_closing_finishes_the_sample_in_hand(tmp_path):
    with scanning(tmp_path) as (_, spool, _):
        pass
    assert spool.samples()[0].finished.flags == ("interrupted",)


def test_closing_while_a_fault_is_retried_gives_no_valid_zero(tmp_path):
    with scanning(tmp_path, [fault("camera_lost", 9)]) as (scanner, spool, _):
        wait_until(lambda: codes(scanner))
    assert "invalid" in spool.samples()[0].finished.flags
