from pollenmon.clock import SteppedClock
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import open_station
from pollenmon.monitor.station.daemon.housekeeping import Housekeeper
from pollenmon.monitor.station.spooling.field_files import field_bytes
from pollenmon.monitor.station.spooling.shelves import Shelves
from tests.monitor.station.harness import at
from tests.monitor.station.spooling.filling import birch_field, drain, spool_sample, spooled_station
from tests.monitor.store.filling import add_sample, read

DAY_S = 86400


def station_with_three_days(folder, **retention):
    """One sample a day, each with a kept raw field of 1,000 bytes and two images."""
    config = parse_configuration({"retention": retention}, folder / "station.toml")
    station = open_station(config, SteppedClock.create(folder / "clock", at(49)))
    for day in range(3):
        add_sample(station.store, station.id, at(24 * day), {"betula": 2}, data_dir=station.data_dir)
        (path := folder / "00000.npz").write_bytes(bytes(1000))
        Shelves(station.data_dir).put("stacks", path, at(24 * day))
    return station


def held(station):
    stacks = sorted(path.parent.name[6:8] for path in station.data_dir.glob("stacks/*/*"))
    return stacks, len(list(station.data_dir.glob("images/*/*/*")))


def test_stacks_and_images_age_out_and_counts_stay(tmp_path):
    with station_with_three_days(tmp_path, stacks_days=3, images_days=3) as station:
        keeper = Housekeeper(station, {})
        keeper.run()
        assert held(station) == (["14", "15", "16"], 6)
        station.clock.sleep(1.5 * DAY_S)
        keeper.run()
        assert held(station) == (["15", "16"], 4)
        assert read(station.store).count.tolist() == [[2]] * 3


def test_the_oldest_go_first_past_the_budget(tmp_path):
    with station_with_three_days(tmp_path, stacks_days=99, stacks_gb=1500e-9, images_gb=0) as station:
        Housekeeper(station, {}).run()
        assert held(station) == (["16"], 0)


def test_a_budget_holds_after_every_sample_without_waiting_for_the_timer(tmp_path):
    field_gb = field_bytes(birch_field()) / 1e9
    with spooled_station(tmp_path, {"retention": {"stacks_days": 36500, "stacks_gb": 2.5 * field_gb}}) as running:
        for hour in range(4):
            spool_sample(running.daemon.spool, hour, [birch_field()])
            drain(running)
    assert [path.parent.name[9:11] for path in sorted(tmp_path.glob("data/stacks/*/*"))] == ["12", "13"]


def test_the_images_of_a_slide_that_is_scanned_years_late_are_kept(tmp_path):
    with spooled_station(tmp_path, {"retention": {"images_days": 1}}) as running:
        spool_sample(running.daemon.spool, 0, [birch_field()])
        drain(running)
        Housekeeper(running.station, {}).run()
        assert held(running.station) == ([], 1)


def test_a_clock_that_leaps_while_the_daemon_is_down_ages_nothing_out(tmp_path):
    with station_with_three_days(tmp_path, stacks_days=3, images_days=3) as station:
        Housekeeper(station, {}).run()
        station.clock.jump(1000 * DAY_S)
        keeper = Housekeeper(station, {})
        station.clock.sleep(3600)
        keeper.run()
        assert held(station) == (["14", "15", "16"], 6)
