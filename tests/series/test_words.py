import pytest

from pivot_predict.cells.words import excludes, non_detect


@pytest.mark.parametrize(
    ("text", "side", "limit"),
    [
        ("<0,002", "<", 0.002),
        (" ≤ 5", "<", 5),
        ("<-0.5", "<", -0.5),
        (">= 1,200.5", ">", 1200.5),
        ("ND<2.5", "<", 2.5),
        ("ND (< 2.5)", "<", 2.5),
        ("ND(0.5)", "<", 0.5),
        ("<LOD (0.01)", "<", 0.01),
        ("less than 3", "<", 3),
        ("ND", "<", None),
        ("n.d.", "<", None),
        ("BDL", "<", None),
        ("< LOQ", "<", None),
        ("Not  detected", "<", None),
        ("Below detection limit", "<", None),
        (">ULOQ", ">", None),
    ],
)
def test_a_non_detect_has_a_side_and_perhaps_a_limit(text, side, limit):
    assert non_detect(text) == (side, limit)


@pytest.mark.parametrize("text", ["", "<", "below", "5", "<1,234", "<1 2", "NDMA", "n/a", "<NA>"])
def test_other_text_is_no_non_detect(text):
    assert non_detect(text) is None


def test_only_a_reason_excludes():
    assert not any(map(excludes, [None, "", " N ", "n/a", "-", "No", False, 0, 0.0, float("nan")]))
    assert all(map(excludes, ["spilt", "x", "Y", True, 1.0]))
