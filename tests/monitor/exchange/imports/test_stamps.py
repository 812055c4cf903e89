from contextlib import suppress
from datetime import date, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.monitor.exchange.imports.stamps import parse_stamp

DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%y", "%d %b %Y", "%B %d, %Y", "%a, %d-%b-%y", "%Y%m%d"]
TIMES = [" %H:%M", "T%H:%M:%S", " %I:%M %p", ", %H:%M:%S.000", " %Hh%M"]


@given(st.dates(date(1970, 1, 1), date(2060, 1, 1)), st.times(), st.sampled_from(DATES), st.sampled_from(TIMES))
def test_a_moment_is_read_back_from_any_usual_spelling(day, clock, date_format, time_format):
    moment = datetime.combine(day, time(clock.hour, clock.minute))
    assert parse_stamp(moment.strftime(date_format + time_format), day_first=True).moment == moment
    assert parse_stamp(day.strftime(date_format), day_first=True).moment == datetime.combine(day, time())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("45017", "2023-04-01T00:00:00"),
        ("45017,0416666", "2023-04-01T01:00:00"),
        ("31.03.2023 24:00", "2023-04-01T00:00:00"),
        ("1680307200", "2023-04-01T00:00:00+00:00"),
        ("2023040106", "2023-04-01T06:00:00"),
        ("2023-04-01 06:00:00 UTC", "2023-04-01T06:00:00+00:00"),
        ("2023-04-01T06:00-0530", "2023-04-01T06:00:00-05:30"),
        ("3. März 2023", "2023-03-03T00:00:00"),
        ("14 juillet 2023", "2023-07-14T00:00:00"),
    ],
)
def test_spreadsheets_and_other_languages(text, expected):
    assert parse_stamp(text, day_first=True).moment.isoformat() == expected


@pytest.mark.parametrize("text", ["", "2023", "2023-04", "31.04.2023", "2023-04-01 25:00", "2023-04-01 12", "1.4.1800"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(ValueError):
        parse_stamp(text, day_first=True)


@given(st.text("0123456789-:./ TZ+amr²", max_size=25))
def test_any_text_is_a_moment_or_a_value_error(text):
    with suppress(ValueError):
        assert 1900 <= parse_stamp(text, day_first=False).moment.year <= 2200
