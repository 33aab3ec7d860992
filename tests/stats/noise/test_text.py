import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pivot_predict import udfs
from pivot_predict.stats.densities.families import (
    FAMILIES,
    Arcsine,
    Laplace,
    Rounding,
    StudentT,
    Uniform,
)
from pivot_predict.stats.errors import DomainError, UnreadableError
from pivot_predict.stats.noise.kinds import NormalNoise, ProportionalNoise, ShapedNoise
from pivot_predict.stats.noise.scale import LogScale
from pivot_predict.stats.noise.text import parse_noise


def cv(fraction, df=math.inf):
    return ProportionalNoise(NormalNoise(math.sqrt(math.log1p(fraction**2)), df), LogScale())


MEANINGS = {
    "0,3": NormalNoise(0.3),
    "NORMAL ( 3E-1 )": NormalNoise(0.3),
    "normal(1e+3)": NormalNoise(1000),
    "normal(sd=0,3)": NormalNoise(0.3),
    "normal(0,03)": NormalNoise(0.03),
    "normal(0.3, df=19)": NormalNoise(0.3, 19),
    "normal(0,3; df=19)": NormalNoise(0.3, 19),
    "normal(sd=0,3,df=19)": NormalNoise(0.3, 19),
    "normal(3) + 4": NormalNoise(5),
    "normal(?)": NormalNoise(),
    "rectangular(2)": ShapedNoise(Uniform(2)),
    "rect(±0,5)": ShapedNoise(Uniform(0.5)),
    "uniform(+/- 0.5)": ShapedNoise(Uniform(0.5)),
    "U-shaped(±2)": ShapedNoise(Arcsine(2)),
    "resolution(0,01)": ShapedNoise(Rounding(0.005)),
    "resolution(0,5)": ShapedNoise(Rounding(0.25)),
    "t(0,3; 4)": ShapedNoise(StudentT(0.3, 4)),
    "t(1,4)": ShapedNoise(StudentT(1, 4)),
    "t(0.3, df=4)": ShapedNoise(StudentT(0.3, 4)),
    "t(?,4)": ShapedNoise(StudentT(1, 4), learned=True),
    "laplace(?)": ShapedNoise(Laplace(1), learned=True),
    "uniform(a=0,5)": ShapedNoise(Uniform(0.5)),
    "t(scale=0.3, df=4,5)": ShapedNoise(StudentT(0.3, 4.5)),
    "cv(2,5%)": cv(0.025),
    "5 %": cv(0.05),
    "cv(5%, df=19)": cv(0.05, 19),
}


@pytest.mark.parametrize(("text", "noise"), MEANINGS.items())
def test_text_means_what_the_manual_says(text, noise):
    assert parse_noise(text) == noise


OFFERS = {
    "normal(0,3)": ["normal(0.3)", "normal(3)"],
    "uniform(0, 5)": ["uniform(0.5)", "uniform(5)"],
    "t(0,3,4)": ["t(0.3; 4)"],
    "normal(sd=1,234)": ["1.234", "1234"],
    "normal(0,3, df=19)": ["normal(0.3; df=19)", "normal(3; df=19)"],
    "normal(0.3; df=1,000)": ["1.000", "1000"],
    "t(0.3,4,5)": ["t(0.3, 4)"],
    "uniform(sd=0.3)": ["half-width"],
    "triangular(width=1)": ["half-width"],
    "uniform(scale=1)": ["half-width"],
    "laplace(sd=1)": ["its scale"],
    "t(sigma=1, df=4)": ["its scale"],
    "resolution(a=0.05)": ["its step"],
    "normal(cv=5)": ["its SD"],
    "normal(U=0.4, k=2)": ["U / k"],
    "normal(±0.4)": ["its SD", "U / k"],
    "resolution(±0.05)": ["its step"],
    "resolution(0.1 mg)": ["no unit"],
    "cv(3)": ["cv(3%)"],
    "cv(0.03)": ["cv(3%)"],
    "normal(3%)": ["cv(3%)"],
    "nromal(0.3)": ['"nromal"', "Did you mean normal?"],
    "normal(1) + gaussian(2)": ['"gaussian"', "Did you mean normal?"],
    "normal(0.3": ["normal(0.3)"],
    "normal(10.0, 0.3)": ["normal(0.3, df=19)"],
    "t(0.3)": ["t(0.3, 4)"],
    "t(0.3 4)": ["space"],
    "uniform": ["uniform(0.3)"],
    "normal(1) +": ["missing"],
    "normal(1) uniform(2)": ["+"],
    "normal(?) + uniform(1)": ["sum"],
    "cv(3%) + resolution(0.1)": ["floor"],
    "cv(?, floor=0.1)": ["stated CV"],
    "normal(1, df=3, df=4)": ["normal(0.3, df=19)"],
    "__import__('os')": ["brackets"],
    "+".join(["uniform(1)"] * 17): ["limit is 16"],
    "1" * 40_000: ["limit is 32,767"],
}


@pytest.mark.parametrize(("text", "offers"), OFFERS.items(), ids=[text[:30] for text in OFFERS])
def test_unreadable_text_is_refused_with_the_way_out(text, offers):
    assert udfs.PIVOT_PREDICT(10, text, None, 0.9) == "#VALUE!"
    reason = udfs.PIVOT_WHY("PIVOT_PREDICT", 10, text, None, 0.9)
    assert [offer for offer in offers if offer not in reason] == []


@pytest.mark.parametrize(
    "text",
    ["uniform(0)", "normal(-1)", "t(1, 0)", "cv(0%)", "cv(5%, floor=0)", "normal(0) + uniform(1)"],
)
def test_a_width_that_is_not_positive_is_outside_the_domain(text):
    assert udfs.PIVOT_PREDICT(10, text, None, 0.9) == "#NUM!"


@pytest.mark.parametrize("second", [None, 0.4])
def test_an_estimated_sd_of_zero_is_no_exact_value(second):
    assert udfs.PIVOT_PREDICT(10, "normal(0, df=5)", second, 0.9) == "#NUM!"


TOKENS = [
    *FAMILIES,
    "cv",
    "resolution",
    "table",
    "df=",
    "floor=",
    "sd=",
    *"()(),,;:+-±?%. e0135",
    "1e400",
]
NEARLY_RIGHT = st.builds(
    "{}({})".format,
    st.sampled_from([*FAMILIES, "cv", "resolution", "table"]),
    st.lists(st.sampled_from(TOKENS[len(FAMILIES) + 3 :]), max_size=7).map("".join),
)


@settings(max_examples=1000)
@given(
    st.text()
    | st.lists(st.sampled_from(TOKENS)).map("".join)
    | st.lists(NEARLY_RIGHT, min_size=1, max_size=3).map("+".join)
)
def test_any_text_is_a_noise_or_one_of_two_errors(text):
    with suppress(UnreadableError, DomainError):
        assert isinstance(parse_noise(text), NormalNoise | ShapedNoise | ProportionalNoise)


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        (("Normal", 0.3), "normal(0.3)"),
        (("normal", "0,3", 19), "normal(0.3, df=19)"),
        (("t", 1, 4), "t(1, df=4)"),
        (("laplace", "?"), "laplace(?)"),
        (("cv", 0.07), "cv(7%)"),
        (("cv", "2,5%"), "cv(2.5%)"),
        (("cv", 3), "#NUM!"),
        (("t", 1), "#VALUE!"),
        (("uniform", 1, 4), "#VALUE!"),
        (("gamma", 1), "#VALUE!"),
        (("uniform", [1, None]), [["uniform(1)"], [""]]),
        (("uniform", None), "#VALUE!"),
        (("uniform", [1, -1]), [["uniform(1)"], ["#NUM!"]]),
    ],
)
def test_noise_text_is_built_from_cells(cells, text):
    assert udfs.PIVOT_NOISE(*cells) == text


def test_a_table_of_a_triangle_is_the_triangular_noise():
    table = udfs.PIVOT_NOISE_TABLE(["error", 1, 0, -1, None], ["count", 0, 40, 0, None])
    assert udfs.PIVOT_ERROR(0, table, 0.125) == pytest.approx(-0.5, abs=1e-12)  # (1 − 0.5)² / 2
    assert udfs.PIVOT_NOISE_TABLE([0, 1, 2], [1, 1]) == "#N/A"
    assert udfs.PIVOT_NOISE_TABLE([0, 1, 2], [1, -1, 1]) == "#NUM!"
