import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.files.dates import Dates
from pivot_predict.stats.errors import PivotError

MARCH_15 = 45366  # 15 March 2024, as Excel counts


def dates(*cells, order=None):
    return Dates(cells, order, lambda position: f"Row {position + 2}")


def newest_first(*cells, order=None):
    return dates(*cells, order=order).newest_first(range(len(cells)))


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-15", "2024/3/15", "2024.03.15", "20240315", "45366", "2024年3月15日"),
        *("15.03.2024", "15.3.24", "15. 3. 2024", "15/03/2024", "3/15/2024", "3/15/24"),
        *("15-Mar-24", "15 March 2024", "March 15th, 2024", "Fri, 15 Mar 2024", "15MAR2024"),
        *("15. März 2024", "15 mars 2024", "15 de marzo de 2024", "Fri 15/03/2024"),
    ],
)
def test_usual_spellings_give_the_same_day(text):
    assert dates(text).serials() == [MARCH_15]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-15T18:00:00", "2024-03-15 18:00", "2024-03-15T18:00:00.000Z", "1710525600"),
        *("15/03/2024 06:00:00 PM", "3/15/2024 6:00 pm", "15.03.2024, 18:00", "15 Mar 2024 6pm"),
        *("2024-03-15 18:00:00 CET", "15.03.2024 18:00:00,0"),
    ],
)
def test_usual_spellings_give_the_same_time(text):
    assert dates(text).serials() == [MARCH_15 + 0.75]


def test_zones_are_converted_to_the_first():
    serials = dates("2024-03-15T06:00+01:00", "2024-03-15T13:00+02:00").serials()
    assert serials == pytest.approx([MARCH_15 + 0.25, MARCH_15 + 0.5], abs=1e-9)


def test_text_that_is_no_date_stays_as_it_is():
    assert dates("31/02/2024", None, "week 12").serials() == ["31/02/2024", None, "week 12"]


@given(
    start=st.dates(datetime.date(1990, 1, 1), datetime.date(2040, 1, 1)),
    gaps=st.lists(st.integers(1, 40), min_size=1, max_size=6),
    spelling=st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%m-%y", "%d %b %Y"]),
)
def test_a_log_in_order_is_read_rightly_or_said_to_be_in_doubt(start, gaps, spelling):
    days = [start + datetime.timedelta(sum(gaps[:count])) for count in range(len(gaps) + 1)]
    column = dates(*(day.strftime(spelling) for day in days))
    expected = [(day - datetime.date(1899, 12, 30)).days for day in days]
    assert column.doubt or column.serials() == expected


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["03/04/2024", "15/04/2024"], MARCH_15 + 19),
        (["03/04/2024", "03/15/2024"], MARCH_15 - 11),
        (["03.04.2024", "04.04.2024"], MARCH_15 + 19),
        (["11/03/2024", "12/03/2024", "01/04/2024"], MARCH_15 - 4),
    ],
)
def test_the_column_settles_whether_the_day_comes_first(cells, first):
    assert dates(*cells).doubt is None
    assert dates(*cells).serials()[0] == first


def test_only_a_file_dated_wholly_backwards_is_newest_first():
    assert newest_first("2024-03-15", "2024-03-15", None, "2024-03-14")
    assert not newest_first("2024-03-15", "2024-03-14", "2024-03-16")
    assert not newest_first("2024-03-15", "2024-03-15")


def test_an_ambiguous_date_is_refused_only_where_it_matters():
    assert not newest_first("01/02/2024", "01/03/2024")
    assert newest_first("01/03/2024", "01/02/2024")
    with pytest.raises(PivotError, match=r'Row 2 holds "01/02/2024".*--dates dmy.*--dates mdy'):
        newest_first("01/02/2024", "05/01/2024")
    assert newest_first("01/02/2024", "05/01/2024", order="dmy")
    assert not newest_first("01/02/2024", "05/01/2024", order="mdy")
