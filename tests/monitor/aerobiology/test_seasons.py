from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.monitor.aerobiology.past_years import day_in_context, day_in_each_year
from pollenmon.monitor.aerobiology.seasons import CLINICAL, Percentage, find_seasons

LATER = date(2030, 1, 1)
BELL = [0] * 20 + [1, 4, 20, 50, 20, 4, 1] + [0] * 20


def days_from(first, count):
    return np.datetime64(first) + np.arange(count)


def seasons(values, first="2023-03-12", definition=Percentage(), today=LATER, first_month=1):  # noqa: B008
    return find_seasons(
        "betula", days_from(first, len(values)), np.array(values, float), definition, today, first_month
    )


def test_the_percentage_season_leaves_out_both_tails():
    (season,) = seasons(BELL)
    assert (season.start, season.peak, season.end) == (date(2023, 4, 2), date(2023, 4, 4), date(2023, 4, 6))
    assert (season.year, season.integral, season.coverage, season.complete) == (2023, 98, 1, True)


def test_a_gap_lowers_the_coverage_and_keeps_the_season():
    (season,) = seasons([*BELL[:23], np.nan, *BELL[23:]])
    assert (season.end, season.coverage, season.complete) == (date(2023, 4, 7), 5 / 6, False)


@pytest.mark.parametrize("definition", [Percentage(), CLINICAL["poaceae"]])
def test_a_running_season_has_no_end(definition):
    (season,) = seasons(BELL[:29], definition=definition, today=date(2023, 4, 10))
    assert (season.end, season.running, season.complete) == (None, True, False)


def test_stray_grains_before_the_usual_time_are_no_finished_season():
    last_year, this_year = [0] * 80 + BELL + [0] * 238, [0, 1, 1] + [0] * 40
    assert [s.running for s in seasons(last_year + this_year, "2022-01-01", today=date(2023, 2, 13))] == [False, True]


def test_a_year_from_october_keeps_a_winter_season_whole():
    (season,) = seasons(BELL, "2022-12-08", first_month=10)
    assert (season.year, season.start, season.end) == (2023, date(2022, 12, 29), date(2023, 1, 2))


def test_a_year_without_pollen_has_no_season():
    assert seasons([0] * 50) == seasons([9] * 50, definition=CLINICAL["betula"]) == []


@given(st.lists(st.sampled_from([0, 5, 10, 15, 40, 200]), min_size=1, max_size=40))
def test_the_clinical_limits_are_those_of_a_day_by_day_search(values):
    def starts(row):
        weeks = [(day, sorted(row[day : day + 7])[-5:]) for day in range(len(row)) if row[day] >= 10]
        return [day for day, top in weeks if len(top) == 5 and top[0] >= 10 and sum(top) >= 100]

    forward, backward = starts(values), starts(values[::-1])
    expected = (forward[0], len(values) - 1 - backward[0]) if forward and backward else None
    assert CLINICAL["betula"].limits(np.array(values, float)) == expected


def test_a_leap_day_is_set_beside_the_28th_of_earlier_years():
    dates = days_from("2021-01-01", 1200)
    values = dates.astype("datetime64[Y]").astype(float) - 50  # 1 throughout 2021, 2 in 2022, and so on
    years = day_in_each_year(dates, values, date(2024, 2, 29), 1)
    found = day_in_context("betula", date(2024, 2, 29), 2024, years, years)
    assert (found.concentration, found.integral) == (4, 4 * 60)
    assert (found.past_minimum, found.past_median, found.past_maximum, found.past_median_integral) == (1, 2, 3, 2 * 59)
