"""Adding the next export to a logbook or a bench."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pivot_predict import PivotError
from pivot_predict.logs.bench import Bench, Key
from pivot_predict.logs.limits import Limits
from pivot_predict.logs.merging import Tally, merged_bench, merged_log
from pivot_predict.logs.series import Series

DAY = 45_000.0


def log(readings, days=(), unit="", **columns):
    dates = {"date": [DAY + day for day in days]} if days else {}
    return Series("Cu", {"reading": readings, **dates, **columns}, unit=unit)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 8), st.sampled_from([1.0, 2.0, "<1"])), min_size=1), st.data()
)
def test_overlapping_exports_give_the_whole_log_with_all_its_repeats(rows, data):
    rows.sort(key=lambda row: row[0])
    step, clock = data.draw(st.sampled_from([(1, 0), (0.5, 0.25)]))
    days, readings = [turn * step + clock for turn, _ in rows], [value for _, value in rows]
    end = data.draw(st.integers(1, len(rows)))
    start = days.index(days[data.draw(st.integers(0, end - 1))])
    held, export = log(readings[:end], days[:end]), log(readings[start:], days[start:])
    merged = merged_log(held, export, Tally())
    assert merged.entries == log(readings, days).entries
    assert merged_log(merged, export, Tally()).entries == merged.entries


def test_all_that_was_typed_stays_even_a_corrected_reading():
    typed = {"action_taken": [None, "Mended a typo", None], "lot": ["A", None, "B"]}
    held = Series(
        "Cu", log([1.0, 2.0, None], [0.25, 1.25, 2], **typed).entries, other={"Room": [1, 2, 3]}
    )
    tally = Tally()
    merged = merged_log(held, log([1.0, 20.0, 3.0], [0.25, 1.25, 3]), tally)
    assert merged.column("reading") == [1.0, 2.0, None, 3.0]
    assert merged.column("action_taken") == [None, "Mended a typo", None, None]
    assert merged.other == {"Room": [1, 2, 3, None]}
    assert tally == Tally(added=1, held=2, differing=[2])


def test_a_reading_typed_with_only_its_day_is_held_but_not_one_at_another_time():
    held = log(["1,5", 2.0], [0, 1.25])
    merged = merged_log(held, log([1.5, 2.0], [0.4, 1.5]), Tally())
    assert merged.column("date") == [DAY, DAY + 1.25, DAY + 1.5]


def test_another_run_of_the_day_is_a_new_reading_and_keeps_its_lot():
    export = log([1.0, 1.0], [0, 0], run=["a", "b"], lot=["A", None])
    merged = merged_log(log([1.0], [0], run=["A"]), export, Tally())
    assert (merged.column("run"), merged.column("lot")) == (["A", "b"], [None, "A"])


@pytest.mark.parametrize(
    ("held", "export", "added"),
    [([1, 2, 3, 4], [2, 3, 4, 5], 1), ([1, 2, 3], [3, 4], 2), ([1, 5, 5, 5], [5, 5, 5, 6], 4)],
)
def test_without_dates_only_a_plain_overlap_is_left_out(held, export, added):
    assert merged_log(log(held), log(export), Tally()).count == len(held) + added


@pytest.mark.parametrize(
    ("export", "message"),
    [(log([1.0], [1], unit="ug/L"), "in ug/L"), (log([1.0], date=["01/02/2025"]), "--dates")],
)
def test_an_export_that_cannot_be_compared_is_refused(export, message):
    with pytest.raises(PivotError, match=message):
        merged_log(log([1.0], [0], unit="mg/L"), export, Tally())


def test_a_bench_takes_new_rows_and_logs_and_keeps_its_limits():
    entries = log([1.0, 7.0], [0, 0], analyte=["Cu", "Zn"], action_taken=["Seen", None]).entries
    held, tally = Bench("QC", entries, limits=[Limits("Cu", target=1, sigma=1)]), Tally()
    exports = {Key("cu"): log([1.0, 9.0], [0, 2], target=[1.0, 9.0]), Key("Pb"): log([3.0], [1])}
    merged = merged_bench(held, exports, tally).with_limits_only()
    assert merged.column("analyte") == ["Cu", "Zn", "Pb", "Cu"]
    assert merged.column("action_taken")[0] == "Seen"
    assert merged.series["Cu", ""].results("verdict") == ["OK", "OK", "NEXT"]
    assert merged.limits[0] == held.limits[0]
    assert tally == Tally(added=2, held=1, new_logs=[Key("Pb")])
