import datetime
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pivot_predict.files.dates import possible_orders, serials

MARCH_15 = 45366  # 15 March 2024, as Excel counts


def dates(*cells):
    [order] = possible_orders(cells)
    return serials(cells, order).tolist()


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
    assert dates(text) == [MARCH_15]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-15T18:00:00", "2024-03-15 18:00", "2024-03-15T18:00:00.000Z", "1710525600"),
        *("15/03/2024 06:00:00 PM", "3/15/2024 6:00 pm", "15.03.2024, 18:00", "15 Mar 2024 6pm"),
        *("2024-03-15 18:00:00 CET", "15.03.2024 18:00:00,0"),
    ],
)
def test_usual_spellings_give_the_same_time(text):
    assert dates(text) == [MARCH_15 + 0.75]


def test_twelve_oclock_is_midnight_and_then_noon():
    assert dates("3/15/2024 12:00 AM", "3/15/2024 12:00 PM") == [MARCH_15, MARCH_15 + 0.5]


def test_zones_are_converted_to_the_first():
    times = dates("2024-03-15T06:00+01:00", "2024-03-15T13:00+02:00")
    assert times == pytest.approx([MARCH_15 + 0.25, MARCH_15 + 0.5], abs=1e-9)


def test_text_that_is_no_date_gives_none():
    assert all(map(math.isnan, dates("31/02/2024", None, "week 12")))


@given(
    start=st.dates(datetime.date(1990, 1, 1), datetime.date(2040, 1, 1)),
    gaps=st.lists(st.integers(1, 40), min_size=1, max_size=6),
    spelling=st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%m-%y", "%d %b %Y"]),
)
def test_a_log_in_order_is_read_rightly_or_said_to_be_in_doubt(start, gaps, spelling):
    days = [start + datetime.timedelta(sum(gaps[:count])) for count in range(len(gaps) + 1)]
    cells = [day.strftime(spelling) for day in days]
    expected = [(day - datetime.date(1899, 12, 30)).days for day in days]
    assert len(possible_orders(cells)) > 1 or dates(*cells) == expected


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
    assert dates(*cells)[0] == first
