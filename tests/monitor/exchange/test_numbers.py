import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.errors import InputError
from pollenmon.monitor.exchange.numbers import decimal_mark, parse_number


@given(st.integers(0, 10**9), st.sampled_from([",.", ".,", "'.", "’.", " ,", "\u00a0,", "\u202f,"]))
def test_a_number_is_read_with_any_thousands_and_decimal_mark(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_number(text, decimal_mark([text], point_is_usual=False)) == cents / 100


@pytest.mark.parametrize("text", ["12,5", "1,23,4", "inf", "1e999", "about 3", "<1", "1_000", ".", "e5", "#DIV/0!"])
def test_what_is_no_number_is_never_read_as_one(text):
    with pytest.raises(ValueError):
        parse_number(text, ".")


def test_a_mark_that_could_be_either_is_asked_for_unless_another_cell_tells():
    with pytest.raises(InputError, match="--decimal"):
        decimal_mark(["1.234", "17"], point_is_usual=False)
    assert decimal_mark(["1.234", "17,5"], point_is_usual=False) == ","
    assert decimal_mark(["1.234", "17"], point_is_usual=True) == "."
