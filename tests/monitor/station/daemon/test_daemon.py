"""Simulated hours through the whole daemon, seen over its API."""

from itertools import pairwise

import pytest

from benchmarks.waiting import wait_until
from pollenmon.monitor.station.daemon.housekeeping import Housekeeper
from tests.monitor.station.harness import at, running_station


def raised_and_cleared(station, code):
    return [event["kind"] for event in station.events() if event["code"] == code]


def test_the_traps_faults_are_shown_flagged_and_recovered_from(tmp_path):
    faults = [
        {"kind": "pump_stop", "start": at(0.2), "end": at(0.8)},
        {"kind": "flow_off_target", "start": at(1.2), "end": at(1.8)},
        {"kind": "link_dropped", "start": at(2.2), "end": at(2.8)},
        {"kind": "no_slides", "start": at(3.5), "end": at(5)},
        {"kind": "changer_jam", "start": at(5.9), "end": at(7)},
    ]
    codes = ["pump_stopped", "flow_off_target", "trap_link", "no_slides", "sample_change_failed"]
    with running_station(tmp_path, {"trap": {"faults": faults}, "scanning": {"target_count": 3}}) as station:
        for hour, code in zip((0.5, 1.5, 2.5, 4.5, 6.5), codes, strict=True):
            station.run_until(at(hour))
            health = station.health()
            assert (health["status"], health["conditions"][0]["code"]) == ("fault", code)
            assert health["conditions"][0]["advice"]
        station.run_until(at(8.2))
        *touched, sound = station.values()
        assert [code in value["flags"] for code, value in zip(codes, touched, strict=True)] == [True] * 5
        # Only the slide that stayed for two hours saw all of its air, and knows how much that was.
        assert [value["concentration"] is not None for value in touched] == [False, False, False, True, False]
        assert (sound["flags"], sound["concentration"] > 0, station.health()["status"]) == ([], True, "ok")
        assert [raised_and_cleared(station, code) for code in codes] == [["raised", "cleared"]] * 5
        readings = station.get("/api/v1/health/readings", hours=8.2)
        flow = dict(zip(readings["times"], readings["values"]["flow_l_min"], strict=True))
        assert [flow[f"2024-04-14T{hour}:30:00Z"] for hour in (10, 11, 12, 13)] == [
            0,
            pytest.approx(6, rel=0.02),
            None,
            pytest.approx(10, rel=0.02),
        ]


def test_pause_and_maintenance_hold_over_a_restart_and_leave_gaps_not_zeros(tmp_path):
    def set_mode(mode):
        station.request("PUT", "/api/v1/mode", {"mode": mode, "reason": "a new lamp"})
        wait_until(lambda: station.health()["mode"] == mode)
        station.daemon.wake()

    with running_station(tmp_path) as station:
        station.run_until(at(0.5))
        set_mode("paused")
        station.run_until(at(1.5))
    with running_station(tmp_path) as station:
        station.run_until(at(2))
        assert (station.codes(), "flow_l_min" in station.health()["readings"]) == ({"paused"}, False)
        set_mode("running")
        station.run_until(at(2.5))
        set_mode("maintenance")
        station.run_until(at(3))
        set_mode("running")
        station.run_until(at(4))
        found = [(value["start"][11:16], value["end"][11:16], value["count"] is None) for value in station.values()]
        assert found == [("10:00", "10:30", False), ("12:00", "12:30", True), ("13:00", "14:00", False)]
        assert [value["concentration"] is None for value in station.values(resolution="1h")] == [True] * 3 + [False]
        assert [event["kind"] for event in station.events() if event["code"] == "paused"].count("raised") == 1


def test_a_clock_that_jumps_ages_nothing_out_and_dates_nothing_twice(tmp_path):
    two_years_s = 730 * 86400
    with running_station(tmp_path, {"scanning": {"target_count": 3}}) as station:
        station.run_until(at(1.5))
        images = set(tmp_path.glob("data/images/*/*/*"))
        station.clock.jump(two_years_s)
        station.settle()
        assert "clock_jump" in station.codes()
        Housekeeper(station.station, {}).run()
        assert images and images <= set(tmp_path.glob("data/images/*/*/*"))
        station.run(minutes=10)
        station.clock.jump(-two_years_s - 3600)
        station.settle()
        assert "clock_behind" in station.codes()
        station.run_until(at(3))
        assert station.get("/api/v1/current")["start"] == "2024-04-14T12:00:00Z"
        spans = [(value["start"], value["end"]) for value in station.values()]
        assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
        assert station.codes() == set()


def test_concentrations_agree_with_the_air_that_went_in(tmp_path):
    air = {"betula": 40, "poaceae": 20}
    microscope = {"bank": None, "frame_pixels": 768, "air": {"grains_m3": air, "debris_m3": 40}}
    changes = {
        "microscope": microscope | {"layout": {"deposit_size_um": (1300, 1300)}},
        "scanning": {"target_count": 99},
    }
    with running_station(tmp_path, changes) as station:
        station.run_until(at(4))
        for taxon, grains_m3 in (air | {"fagus": 0}).items():
            hours = station.values(taxon, "1h")
            assert [(hour["provisional"], hour["flags"]) for hour in hours] == [(False, [])] * 4
            volume_m3 = sum(hour["analysed_volume_m3"] for hour in hours)
            assert 1.6 < volume_m3 <= 4 * 0.6 * 1.01
            mean = sum(hour["concentration"] for hour in hours) / 4
            assert mean == pytest.approx(grains_m3, abs=3 * (grains_m3 / volume_m3) ** 0.5 + 0.5)
        current = station.get("/api/v1/current")
        assert (current["simulated"], current["stale"], current["end"]) == (True, False, "2024-04-14T14:00:00Z")
        assert not list(tmp_path.glob("data/spool/*"))
