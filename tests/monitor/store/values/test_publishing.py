from datetime import datetime

import numpy as np
import pytest
from scipy.stats import chi2

from pollenmon.errors import ConflictError
from pollenmon.monitor.aerobiology.intervals import Day
from pollenmon.monitor.store.measurements import results
from pollenmon.monitor.store.measurements.counting import republish
from pollenmon.monitor.store.tables.measurements import particles
from tests.monitor.store.filling import HOUR, START, TAXA, add_sample, add_station, field_result, particle, read

NULL = np.nan


def column(array):
    return pytest.approx(array[:, 0].tolist(), nan_ok=True)


def test_values_are_provisional_then_final_and_a_repeat_changes_nothing(store):
    station = add_station(store)
    add_sample(store, station, START, {"betula": 4}, finish=False)
    first = read(store)
    for _ in range(2):
        add_sample(store, station, START, {"betula": 4}, {"betula": 8})
        final = read(store)
        assert (final.provisional[0], final.count[0, 0], final.revision[0, 0]) == (False, 12, first.revision[0, 0] + 2)
    assert (first.provisional[0], first.concentration[0, 0], final.concentration[0, 0]) == pytest.approx((True, 40, 60))


@pytest.mark.parametrize(
    ("least_m3", "grains", "provisional", "final"),
    [(0.005, 0, 0, 0), (0.05, 0, NULL, 0), (0.05, 10, 100, 100), (0.2, 9, NULL, NULL), (0.2, 10, 100, 100)],
)
def test_a_small_volume_gives_a_value_only_with_ten_grains(store, least_m3, grains, provisional, final):
    station = add_station(store, min_analysed_volume_m3=least_m3)
    for finish, expected in ((False, provisional), (True, final)):
        add_sample(store, station, START, {"betula": grains, "debris": 20}, finish=finish)
        assert column(read(store).concentration) == [expected]


@pytest.mark.parametrize(("midnight", "hours"), [("2024-03-31T00:00+01:00", 23), ("2024-10-27T00:00+02:00", 25)])
def test_the_day_on_which_the_clocks_change_has_its_own_hours(store, midnight, hours):
    station, start = add_station(store, timezone="Europe/Zurich"), datetime.fromisoformat(midnight)
    for hour in range(-1, hours + 1):
        add_sample(store, station, start + hour * HOUR, {"betula": hour + 1 if 0 <= hour < hours else 90})
    day = read(store, "1d", start=start, end=start + HOUR)
    # The hours hold 10, 20, ... grains/m³.
    assert (day.concentration[0, 0], day.coverage[0, 0]) == pytest.approx((5 * (hours + 1), 1))
    assert (day.end[0] - day.start[0], day.provisional[0]) == (np.timedelta64(hours, "h"), False)


def test_a_gap_is_null_and_lowers_the_coverage(store):
    station = add_station(store)
    for hour in range(18):
        add_sample(store, station, START + hour * HOUR, {"betula": 1 + hour % 2})
    assert read(store, "1d").provisional.tolist() == [True]
    add_sample(store, station, START + 50 * HOUR, {"betula": 9})
    days, hours = read(store, "1d"), read(store, "1h")
    assert (column(days.concentration), column(days.coverage)) == ([15, NULL, NULL], [0.75, 0, 0.041667])
    assert days.provisional.tolist() == [False, False, True]
    assert column(hours.concentration[17:]) == [20, *[NULL] * 32, 90]


def test_a_peak_hour_scanned_in_part_weighs_as_a_whole_hour(store):
    station = add_station(store)
    add_sample(store, station, START, *[{"betula": 1}] * 5)
    add_sample(store, station, START + HOUR, field_result({"betula": 300}, coverage=0.5))
    add_sample(store, station, START + 2 * HOUR, *[{"betula": 2}] * 5)
    mean = read(store, "3h")
    # (10 + 3000 + 20) / 3, where pooling would give 315 / 1.1 = 286.
    variance = (5 / 0.5**2 + 300 / 0.1**2 + 10 / 0.5**2) / 9
    lower = variance / (2 * 1010) * chi2.ppf(0.025, 2 * 1010**2 / variance)
    assert (mean.concentration[0, 0], mean.bounds[0][0, 0], mean.count[0, 0]) == pytest.approx((1010, lower, 315))
    assert (mean.flags, column(mean.bounds[1])) == ([("overloaded",)], [NULL])
    assert np.isnan(read(store).bounds[1][:, 0]).tolist() == [False, True, False]


def test_what_was_not_measured_is_null_and_clean_air_is_zero(store):
    station = add_station(store, min_analysed_volume_m3=0.15)
    add_sample(store, station, START, {}, {"debris": 5})
    add_sample(store, station, START + HOUR, {"betula": 1})
    add_sample(store, station, START + 2 * HOUR, {}, {"betula": 1}, flags=["invalid"])
    add_sample(store, station, START + 3 * HOUR, {}, {"betula": 1, "unknown": 30})
    add_sample(store, station, START + 4 * HOUR, *[field_result({"alnus": 1}, "model-b")] * 2, taxa=["alnus"])
    values = read(store, taxa=["betula", "total", "olea"])
    np.testing.assert_allclose(values.concentration.T, [[0, *[NULL] * 4], [0, *[NULL] * 3, 10], [NULL] * 5])
    assert values.flags == [(), ("low_volume",), ("invalid",), ("mostly_unknown",), ()]


def test_a_sample_that_overlaps_another_is_refused(store):
    station = add_station(store)
    add_sample(store, station, START)
    for shift in (-0.5, 0.5):
        with pytest.raises(ConflictError, match="overlaps"):
            add_sample(store, station, START + shift * HOUR)


def test_simulated_and_real_values_never_share_a_series(store):
    add_sample(store, add_station(store, simulated=True), START, {"betula": 5}, simulated=True)
    station = add_station(store, simulated=False)
    assert len(read(store)) == 0
    add_sample(store, station, START, {"betula": 1})
    assert (read(store).count[0, 0], read(store, series="simulated").count[0, 0]) == (1, 5)


def label(store, sample, name, ids):
    with store.write() as db:
        db.execute(particles.update().where(particles.c.id.in_(ids)).values(corrected_label=name))
        republish(db, [sample])


def test_a_persons_label_revises_only_the_values_that_it_changes(store):
    sample = add_sample(store, add_station(store), START, {"betula": 3})
    before = read(store, "1h", TAXA)
    label(store, sample, "alnus", [1])
    after = read(store, "1h", TAXA)
    assert (after.count.tolist(), (after.revision - before.revision).tolist()) == ([[1, 2, 0]], [[1, 1, 0]])


def test_without_a_model_nothing_is_published_until_every_grain_has_a_label(store):
    sample = add_sample(store, add_station(store), START, field_result({"unclassified": 3}, model=None), taxa=())
    label(store, sample, "betula", [1, 2])
    assert column(read(store).count) == [NULL]
    label(store, sample, "debris", [3])
    assert column(read(store).count) == [2]


def test_new_verdicts_keep_peoples_labels_and_need_every_image(store, tmp_path):
    sample = add_sample(store, add_station(store), START, {"betula": 3}, data_dir=tmp_path)
    label(store, sample, "betula", [1])
    with store.write() as db:
        assert not results.replace_verdicts(db, sample, "model-b", TAXA, {2: particle("alnus")})
    assert read(store, taxa=TAXA).count.tolist() == [[0, 3, 0]]
    with store.write() as db:
        assert results.replace_verdicts(db, sample, "model-b", TAXA, dict.fromkeys([1, 2, 3], particle("alnus")))
    values = read(store, taxa=TAXA)
    assert (values.count.tolist(), values.models) == ([[2, 1, 0]], [("model-b",)])


def test_a_new_day_or_coverage_revises_the_means(store):
    station = add_station(store)
    for number in range(4):
        add_sample(store, station, START + 6 * number * HOUR, {"betula": number}, length=6 * HOUR)
    assert column(read(store, "1d", day=Day("UTC", 6)).concentration) == [NULL, 20]
    add_station(store, day_start_hour=6)
    assert column(read(store, "1d").concentration) == [NULL, 20]
    add_station(store, day_start_hour=6, min_coverage=0.2)
    assert column(read(store, "1d").concentration) == [0, 20]
