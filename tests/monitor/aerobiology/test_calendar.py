from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.errors import InputError
from pollenmon.monitor.exchange.calendars import load_calendar

LUXEMBOURG = load_calendar("Luxembourg")


def test_the_weight_is_whole_in_season_half_at_the_record_and_a_tenth_in_winter():
    days = (date(2024, 4, 17), date(2024, 3, 26), date(2023, 5, 13), date(2023, 12, 1))
    assert [LUXEMBOURG.weights(day)["betula"] for day in days] == pytest.approx([1, 0.5, 0.5, 0.1])


def test_synonyms_and_families_are_matched_and_the_rest_is_not_weighed():
    weights = LUXEMBOURG.weights(date(2024, 1, 1), ["poaceae", "pinus", "olea", "spore"])
    assert weights == pytest.approx({"poaceae": 0.1, "pinus": 0.1, "olea": 1, "spore": 1})


@given(st.dates(date(1990, 1, 1), date(2100, 1, 1)))
def test_no_taxon_is_ruled_out_and_no_weight_halves_overnight(day):
    today, tomorrow = LUXEMBOURG.weights(day), LUXEMBOURG.weights(day + timedelta(1))
    assert all(0.0999 < weight <= 1 and 0.49 < tomorrow[taxon] / weight < 2.01 for taxon, weight in today.items())


def test_a_stations_own_table_may_run_through_the_new_year(tmp_path):
    (tmp_path / "own.csv").write_text("Our calendar\n\nTaxon;Start;End\nHasel;15.12.;03-10\n")
    calendar = load_calendar("own.csv", tmp_path)
    assert [calendar.weights(date(2024, month, 20))["corylus"] for month in (12, 1, 7)] == pytest.approx([1, 1, 0.1])


@pytest.mark.parametrize("row", ["betula,April,05-01", "betula,02-30,05-01", ",04-01,05-01"])
def test_a_bad_row_names_its_line(tmp_path, row):
    (tmp_path / "own.csv").write_text(f"taxon,start,end\n{row}\n")
    with pytest.raises(InputError, match="line 2"):
        load_calendar(tmp_path / "own.csv")
