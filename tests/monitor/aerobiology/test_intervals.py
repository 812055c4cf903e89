from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.monitor.aerobiology.intervals import HOUR_US, Day, Grid, from_us, parse_instant, to_us

INSTANTS = st.datetimes(datetime(1970, 1, 2), datetime(2037, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
ZONES = st.sampled_from(["UTC", "Europe/Zurich", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"])


@pytest.mark.parametrize(
    ("day", "inside", "start", "hours"),
    [
        (Day("Europe/Zurich"), "2024-03-31T12:00Z", "2024-03-30T23:00Z", 23),
        (Day("Europe/Zurich"), "2024-10-27T12:00Z", "2024-10-26T22:00Z", 25),
        (Day("Europe/Zurich", 2), "2024-03-31T12:00Z", "2024-03-31T01:00Z", 23),
        (Day("Europe/Zurich", 2), "2024-10-27T01:30Z", "2024-10-27T00:00Z", 25),
        (Day("America/Sao_Paulo"), "2018-11-04T12:00Z", "2018-11-04T03:00Z", 23),
        (Day("UTC", 6), "2024-04-08T05:59Z", "2024-04-07T06:00Z", 24),
    ],
)
def test_a_day_runs_from_its_hour_on_the_local_clock(day, inside, start, hours):
    instant, first = to_us(datetime.fromisoformat(inside)), to_us(datetime.fromisoformat(start))
    assert Grid("1d", day).edges(instant, instant + 1).tolist() == [first, first + hours * HOUR_US]


@given(INSTANTS, st.integers(1, 400 * 24), ZONES, st.integers(0, 23))
def test_days_enclose_a_span_tightly(start, hours, zone, hour):
    first, last = to_us(start), to_us(start + timedelta(hours=hours))
    edges = Grid("1d", Day(zone, hour)).edges(first, last)
    assert edges[0] <= first < edges[1]
    assert edges[-2] < last <= edges[-1]


@given(INSTANTS)
def test_an_instant_survives_storage_and_text(instant):
    assert from_us(to_us(instant)) == instant == parse_instant(instant.isoformat(), Day())


@pytest.mark.parametrize("text", ["2024-04-08", "20240408", "2024-04-08 06:00+02:00", "2024-04-08T06:00:00 02:00"])
def test_spellings_of_one_instant(text):
    assert parse_instant(text, Day("Europe/Zurich", 6)) == datetime(2024, 4, 8, 4, tzinfo=UTC)
