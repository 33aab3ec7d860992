import pytest

from pivot_predict.stats.errors import PivotError
from tests.files import notices, read, readings, xlsx


def column(*cells, separator="\t", beside="a"):
    return f"sample{separator}value\n" + "".join(f'{beside}{separator}"{each}"\n' for each in cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["11,557", "13,43"], [11.557, 13.43]),
        (["1,002", "0,998"], [1.002, 0.998]),
        (["1,002", "998.5"], [1002, 998.5]),
        (["1,002", "998"], [1002, 998]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.002", "998,5", "1.001,5"], [1002, 998.5, 1001.5]),
        (["97.070", "97.049"], [97.07, 97.049]),
        (["97.070", "97,05", "97,1"], [97.07, 97.05, 97.1]),
        (["97,070", "97.05", "97.1"], [97.07, 97.05, 97.1]),
        (["97,070", "97", "97,049"], [97.07, 97, 97.049]),
        (["97.070", "97049", "97.048"], [97.07, 97049, 97.048]),
        (["1 200", "1\xa0201,5", "1’202.5"], [1200, 1201.5, 1202.5]),
        (["−1,5", "–2,5", "+3", "1,5E-3", " ,5 "], [-1.5, -2.5, 3, 0.0015, 0.5]),
        (["\uff11\uff10\uff0e\uff12", "'10.3"], [10.2, 10.3]),
        (["<0,002", "> 1,250", "0,5"], ["<0.002", ">1.25", 0.5]),
        (["10.2 mg/L", "10.3mg/L", "<0.5 mg/L"], [10.2, 10.3, "<0.5"]),
        (["6.53-", "(6.53)", "1.5"], [-6.53, "(6.53)", 1.5]),
        (["96,9%", "97 %"], [96.9, 97]),
        (["+   10.2 g", "-   10.3 g", "− 1.5 g"], [10.2, -10.3, -1.5]),
        (["ND<2,5", "nd < 1 mg/L", "3,1", "n.d."], ["<2.5", "<1", 3.1, "n.d."]),
        (["0.5 U", "0.6 J", "0.7"], ["<0.5", 0.6, 0.7]),
        (["1_0", "1e999", "10²", "1.2.3", "10.1"], ["1_0", "1e999", "10²", "1.2.3", 10.1]),
    ],
)
def test_the_column_settles_how_its_numbers_are_read(cells, expected):
    assert readings(column(*cells), "value") == expected


def test_other_columns_and_the_separator_settle_it_too():
    assert readings(column("1,234", "1,236", beside="21,5")) == [1.234, 1.236]
    assert readings(column("1,234", "1,236", beside="21.5")) == [1234, 1236]
    assert readings(column("1.234", "1.236", beside="21,5", separator=";")) == [1234, 1236]
    assert readings(column("1,234", "1,236", separator=";")) == [1.234, 1.236]


def test_a_choice_that_changes_the_spelling_is_reported():
    assert '"1,234" is read as 1234. --decimal' in notices(column("1,234", "998.5"))
    assert '"1,234" is read as 1.234. --decimal' in notices(column("1,234", separator=";"))


@pytest.mark.parametrize("cells", [["1,234", "1,236"], ["1,234", "0.002", "0.003"]])
def test_an_ambiguous_number_gets_its_row_its_value_and_the_fix(cells):
    message = 'Row 2 of "value" holds "1,234", which might mean 1.234 or 1234. Add --decimal comma'
    with pytest.raises(PivotError, match=message):
        read(column(*cells))
    assert readings(column(*cells), decimal="comma")[0] == 1.234
    assert readings(column(*cells), decimal="point")[0] == 1234


def test_a_code_for_no_reading_does_not_turn_points_into_thousands():
    assert readings(column("1.012", "999", "1.013", separator=",")) == [1.012, 999, 1.013]


def test_a_workbooks_real_numbers_settle_those_typed_as_text():
    assert readings(xlsx(Log=[["Cu"], [97.05], ["97,070"], [" 97.1"]])) == [97.05, 97.07, 97.1]
