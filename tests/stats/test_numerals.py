import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.stats.numerals import number_in, numeral

PLAIN = {
    " 10.2": 10.2, "10,2": 10.2, "1,000.2": 1000.2, "1.000,2": 1000.2, "1 000,2": 1000.2,
    "1'000.2": 1000.2, "1,234,567": 1234567, "0,123": 0.123, "1234,567": 1234.567, "1.234": 1.234,
    "−3": -3, "+.5": 0.5, "1,5E-3": 0.0015, "10.2\xa0": 10.2,
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), PLAIN.items())
def test_text_with_one_meaning_is_read(text, value):
    assert number_in(text) == value


@pytest.mark.parametrize(
    "text",
    ["1,234", "1 2", "1 200", "5%", "", "nan", "inf", "1_000", "1e999", "1.2.3", "1,23,4", "٣"],
)
def test_other_text_is_not(text):
    assert number_in(text) is None


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_numerals_read_back_exactly(value):
    assert number_in(numeral(value)) == value
