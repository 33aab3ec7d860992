import numpy as np
import pytest

from pivot_predict.stats.log import notes
from tests.logs import judge_cells

STEADY = [10.05, 9.95] * 10
KNOWN = {"sigma": 1, "target": 0}
WESTGARD = {**KNOWN, "settings": {"rules": "westgard"}}
UPPER = {**KNOWN, "settings": {"rules": "westgard", "side": "upper"}}


@pytest.mark.parametrize(
    ("readings", "arguments", "verdict", "sentences"),
    [
        ([10], {}, "LEARNING", "TOO_FEW"),
        ([10, 10, 10], {}, "LEARNING", "NO_SCATTER"),
        ([10] * 5 + [11], {}, "WARNING", "DIFFERS"),
        (STEADY[:4], {}, "OK", "WIDE"),
        (STEADY[:6], {}, "OK", ""),
        ([2.5], KNOWN, "WARNING", "ABOVE_WARNING"),
        ([-2.5], KNOWN, "WARNING", "BELOW_WARNING"),
        ([-4], KNOWN, "ACTION", "BELOW_ACTION LEFT_OUT"),
        ([10, 20], {"sigma": 1}, "ACTION", "ABOVE_ACTION RESTART_ACTION"),
        ([100, *STEADY[:4]], {}, "OK", "RESTART_OUTLIER WIDE"),
        ([-2.5] * 3, KNOWN, "SHIFT", "CUSUM_LOW SHIFT"),
        ([0] * 20 + [2.5] * 3, KNOWN, "SHIFT", "CUSUM_HIGH SHIFT CLOSED_BY_SIGNAL"),
        ([0] * 20 + [2.5] * 6, KNOWN, "SHIFT", "CUSUM_HIGH SHIFT STAYS_CLOSED"),
        ([0, 0], {**KNOWN, "settings": {"freeze": 2}}, "OK", "CLOSED_BY_FREEZE"),
        ([0, 0, None], {**KNOWN, "settings": {"freeze": 2}}, "NEXT", "STAYS_CLOSED"),
        ([2.1, -2.1], WESTGARD, "SHIFT", "WESTGARD_R_4S SHIFT"),
        ([1.1, 1.1, 2.1, 2.1], WESTGARD, "SHIFT", "WESTGARD_2_2S WESTGARD_4_1S SHIFT"),
        ([0.1] * 10, WESTGARD, "SHIFT", "WESTGARD_10_X SHIFT"),
        ([2.1, -2.1], UPPER, "OK", ""),
        ([0, 0], {**KNOWN, "lot": ["A", "B"]}, "OK", "NEW_LOT"),
        ([0, 0, 0], {**KNOWN, "lot": ["A", "B", "a"]}, "OK", "NEW_LOT LOT_RETURNS"),
        ([None, 0], {**KNOWN, "lot": [None, "A"]}, "OK", ""),
        ([0, "oops"], {**KNOWN, "exclude": [None, "spilt"]}, "EXCLUDED", "EXCLUDED"),
        ([0, "oops"], KNOWN, "INVALID", "NOT_A_NUMBER"),
        ([0, "#REF!"], KNOWN, "INVALID", "ERROR_CELL"),
        ([0, 1e200], KNOWN, "INVALID", "OUT_OF_RANGE"),
        ([1, 0], {"sigma": "5%"}, "INVALID", "NOT_POSITIVE"),
        ([1, 2], {"settings": {"model": "trend"}, "times": [1, None]}, "INVALID", "NO_TIME"),
        (["<1"], KNOWN, "CENSORED", "CENSORED"),
        (["<-4"], KNOWN, "ACTION", "CENSORED_ACTION"),
        (["<1", "<1", 1.2, 1.3, 1.1], {}, "LEARNING", "WITHHELD"),
    ],
)
def test_the_last_row_says_what_happened(readings, arguments, verdict, sentences):
    log = judge_cells(readings, **arguments)
    assert log.verdict[-1] == verdict
    assert log.note[-1] == " ".join(getattr(notes, name) for name in sentences.split())


def test_each_sentence_fits_in_a_spreadsheet_formula():
    assert max(len(text) for name, text in vars(notes).items() if name.isupper()) <= 255


def test_a_score_on_a_line_is_not_beyond_it():
    assert (10.4 - 10) / 0.2 > 2  # by rounding alone
    log = judge_cells([10.4, 10.4], 0.2, {"rules": "westgard"}, target=10)
    assert log.verdict.tolist() == ["WARNING", "WARNING"]


@pytest.mark.parametrize(
    ("readings", "model"),
    [([0.3, 0.1 + 0.2] * 4, "level"), ((10 + 0.1 * np.arange(300)).round(1).tolist(), "trend")],
)
def test_rounding_error_is_not_scatter(readings, model):
    assert set(judge_cells(readings, settings={"model": model}).verdict) == {"LEARNING"}
