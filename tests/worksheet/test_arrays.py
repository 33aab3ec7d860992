"""A pandas Series or DataFrame, or a numpy array, works wherever a list does."""

import datetime
import gc
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pivot_predict as pp
from pivot_predict import udfs
from pivot_predict.worksheet.catalogue import FUNCTIONS


def series(values, dtype=None):
    return pd.Series(values, index=range(100, 100 - len(values), -1), dtype=dtype, name="x")


HOLDERS = {
    "series": series,
    "nullable": lambda values: series(values).convert_dtypes(),
    "objects": lambda values: series([pd.NA if v is None else v for v in values], object),
    "categories": lambda values: series(values, "category"),
    "frame": lambda values: series(values).to_frame(),
    "index": pd.Index,
    "array": lambda values: np.array(values, object if len(set(map(type, values))) > 1 else None),
}
READINGS = [10.0, 10.3, None, 10.4, 10.9, 11.0]
SDS = [0.1, 0.2, None, 0.1, 0.3, 0.2]
DATES = [None if day == 3 else datetime.datetime(2025, 1, day) for day in range(1, 7)]


@pytest.fixture(params=HOLDERS)
def hold(request):
    return HOLDERS[request.param]


def test_every_functions_example_gives_the_same_result(hold):
    for name, function in FUNCTIONS.items():
        held = [hold(each) if isinstance(each, list) else each for each in function.example]
        assert getattr(udfs, name)(*held) == function.call(*function.example), name


def test_missing_values_are_blanks_and_dates_are_dates(hold):
    later = np.datetime64("2025-02-01", "ns")
    expected = udfs.PIVOT_TREND_INTERVAL(READINGS, DATES, datetime.date(2025, 2, 1), None, SDS)
    assert isinstance(expected, list)
    assert (
        udfs.PIVOT_TREND_INTERVAL(hold(READINGS), hold(DATES), later, None, hold(SDS)) == expected
    )


def test_a_frame_of_several_columns_is_a_range():
    frame = pd.DataFrame({"a": [10.0, None], "b": [11, 12]})
    assert udfs.PIVOT_Z(10, 0.6, 0.8, frame) == [[0, 1], ["", 2]]


@pytest.mark.parametrize(
    "call",
    [
        lambda hold: pp.predict(hold(READINGS), hold(SDS)).interval(),
        lambda hold: pp.future_interval(hold(READINGS), 3),
        lambda hold: pp.rank_interval(hold(READINGS), level=0.6),
        lambda hold: pp.rank_interval(hold(["<5", None, "7", "9"]), level=0.6, side="upper"),
        lambda hold: pp.trend_interval(hold(READINGS), hold(DATES), "2025-02-01"),
        lambda hold: pp.trend_reach(hold(READINGS), hold(DATES), 15, noise=hold(SDS)),
        lambda hold: pp.risk(hold(READINGS), 9, 11),
        lambda hold: pp.count_interval(hold([3, None, 5]), exposures=hold([1, None, 2])),
        lambda hold: pp.budget(
            hold(["normal", "t"]), hold([1, 2]), hold([None, 2]), hold([None, 4])
        ),
    ],
)
def test_python_functions_take_them_too(call, hold):
    assert call(hold) == call(list)


def test_the_product_does_not_load_pandas():
    code = "import sys, pivot_predict.api, pivot_predict.worksheet.catalogue; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"pandas" not in loaded


def test_a_long_result_sets_off_no_garbage_collection_and_leaves_the_collector_on():
    readings = [10.0] * 50_000
    before = sum(generation["collections"] for generation in gc.get_stats())
    udfs.PIVOT_PREDICT(readings, 0.3, None, 0.975)
    assert sum(generation["collections"] for generation in gc.get_stats()) - before < 5
    assert gc.isenabled()
