"""The calls that the validation workbook makes, and what each must give.

No value here comes from pivot-predict: each is the stated formula, evaluated separately.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pivot_predict.cells.values import Cell
from pivot_predict.version import __version__


@dataclass(frozen=True)
class Reference:
    call: str
    value: float | str
    source: str


# The ranges that the calls name.
DATA: Mapping[str, Sequence[Cell]] = {
    "readings": (26.6, 38.5, 34.4, 34.0, 31.0, 23.6),
    "times": (1, 2, 3, 5, 6, 8),
    "untidy": ("Mass (g)", 10.1, None, "9,9", 10.05, 10.2, 9.8),
    "repeats": (10.5, 11.2, 12.0),
    "logged": (10.02, 9.95, 10.08, 9.91, 10.04, 9.98, 10.71, 10.01),
    "censored": ("<5", 8, "<5", 12, "ND", 6.5),
    "counts": (5, 8, 7, 8, 6, 5, 8, 5),
    "budget_widths": (0.3, 0.1, 0.5),
    "budget_factors": (1, -4, 0),
    "table_errors": (-1, 0, 1, 2),
    "table_densities": (0, 2, 1, 0),
}

REFERENCES = (
    Reference("PIVOT_PREDICT(10,0.3,0.4,0.975)", 10.9799819923, "10 + z(0.975) × √(0.3² + 0.4²)"),
    Reference(
        'PIVOT_PREDICT(10,"uniform(1)",,0.975)',
        11.5527864045,
        "The difference is triangular: 12 − √(8 × 0.025)",
    ),
    Reference(
        'PIVOT_PREDICT(10,"laplace(1)",,0.975)',
        14.1130032807,
        "10 + d, where (2 + d) exp(−d) / 4 = 0.025",
    ),
    Reference(
        'PIVOT_PREDICT(10,"cauchy(0.1)","cauchy(0.2)",0.9)',
        10.9233050612,
        "Cauchy scales add: 10 + 0.3 tan(0.4π)",
    ),
    Reference(
        'PIVOT_PREDICT(100,"cv(5%)",,0.975)',
        114.855413858,
        "100 exp(z(0.975) × √(2 ln(1 + 0.05²)))",
    ),
    Reference(
        'PIVOT_PREDICT(10,"normal(0.3, df=19)",,0.975)',
        10.8879949012,
        "10 + t(0.975, 19) × 0.3 × √2",
    ),
    Reference(
        'PIVOT_PREDICT(10,0,"normal(0.3) + resolution(0.5)",0.975)',
        10.6511600714,
        "Numerical integration of the normal over ±0.25",
    ),
    Reference("INDEX(PIVOT_INTERVAL(10,0.3,0.4),1,1)", 9.02001800773, "10 − z(0.975) × 0.5"),
    Reference('PIVOT_INTERVAL(10,0.3,0.4,0.99,"upper")', 11.163173937, "10 + z(0.99) × 0.5"),
    Reference("PIVOT_DIST(10,0.3,0.4,10.6)", 0.884930329778, "Φ(0.6 / 0.5)"),
    Reference("PIVOT_DIST(10,0.3,0.4,10.6,FALSE)", 0.388372109966, "φ(0.6 / 0.5) / 0.5"),
    Reference("PIVOT_Z(10,0.3,0.4,4)", -12, "(4 − 10) / 0.5, far in the tail"),
    Reference("INDEX(PIVOT_CHECK(10,0.3,0.4,repeats),1,1)", "OK", "z = 1.0, inside 1.96"),
    Reference(
        "INDEX(PIVOT_CHECK(10,0.3,0.4,repeats),2,1)", "WARNING", "z = 2.4, between 1.96 and 3.00"
    ),
    Reference("INDEX(PIVOT_CHECK(10,0.3,0.4,repeats),3,1)", "ACTION", "z = 4.0, beyond 3.00"),
    Reference("SUM(PIVOT_Z(10,0.3,0.4,repeats))", 7.4, "1.0 + 2.4 + 4.0"),
    Reference(
        "PIVOT_ERROR(10.8,0.3,0.975,10,0.4)",
        0.75839135629,
        "Normal prior: 0.8 × 0.3² / 0.5² + z(0.975) × 0.3 × 0.4 / 0.5",
    ),
    Reference("PIVOT_NEXT(readings,0.975)", 46.5676490668, "mean + t(0.975, 5) × s × √(1 + 1/6)"),
    Reference("PIVOT_NEXT(readings,0.975,5)", 41.9350153017, "mean + z(0.975) × 5 × √(1 + 1/6)"),
    Reference(
        'PIVOT_NEXT(readings,0.975,"uniform(10)")',
        41.3416820419,
        "A trapezium: 43.6 − √(2 × 0.025 × 20 × 5.1)",
    ),
    Reference(
        "INDEX(PIVOT_NEXT_INTERVAL(readings),1,1)",
        16.1323509332,
        "mean − t(0.975, 5) × s × √(1 + 1/6)",
    ),
    Reference(
        "INDEX(PIVOT_NEXT_INTERVAL(untidy),1,2)",
        10.4956795354,
        "Five readings: no heading, no blank, and 9,9 as 9.9",
    ),
    Reference(
        "PIVOT_NEXT_DIST(readings,40)",
        0.898094790432,
        "Student's t(5) at (40 − mean) / (s × √(1 + 1/6))",
    ),
    Reference("PIVOT_NEXT_CHECK(readings,48)", "WARNING", "Between the limits 46.57 and 63.95"),
    Reference(
        'PIVOT_NEXT_CHECK(readings,39,5,,0.95,0.99,30,"upper")',
        "WARNING",
        "z = (39 − 30) / 5 = 1.8, between the one-sided 1.64 and 2.33",
    ),
    Reference(
        "INDEX(PIVOT_MEAN_INTERVAL(readings),1,2)", 37.10173071, "mean + t(0.975, 5) × s / √6"
    ),
    Reference(
        'INDEX(PIVOT_FUTURE_INTERVAL(readings,4,"mean"),1,2)',
        40.4442847657,
        "mean + t(0.975, 5) × s × √(1/4 + 1/6)",
    ),
    Reference(
        'INDEX(PIVOT_FUTURE_INTERVAL(readings,2,"all",0.99),1,2)',
        59.1432399214,
        "mean + 5.0710 s, by numerical integration over mean and s",
    ),
    Reference(
        "INDEX(PIVOT_RANK_INTERVAL(readings,1,,0.7),1,3)",
        0.714285714286,
        "The range of n readings holds the next: (n − 1) / (n + 1)",
    ),
    Reference(
        "INDEX(PIVOT_TREND_INTERVAL(readings,times,10),1,2)",
        48.2790023307,
        "Least squares prediction limit at time 10, with t(0.975, 4)",
    ),
    Reference(
        'INDEX(PIVOT_RANK_INTERVAL(censored,1,,0.7,"upper"),1,1)',
        8,
        "The second highest of six, non-detects included, holds the next: 5 / 7",
    ),
    Reference(
        "PIVOT_TREND_REACH(readings,times,60)",
        19.4469081299,
        "The time at which the upper least squares prediction limit is 60",
    ),
    Reference(
        "INDEX(PIVOT_COUNT_INTERVAL(counts),1,2)",
        13,
        "The highest k with P(Binomial(52 + k, 1/9) ≥ k) above 0.025",
    ),
    Reference("PIVOT_RISK(10.4,9,11,0.3,0.4)", 0.117624800552, "Φ(−1.4 / 0.5) + Φ(−0.6 / 0.5)"),
    Reference(
        "INDEX(PIVOT_GUARD(9,11,0.3,0.4),1,2)",
        10.1018936397,
        "The higher x with Φ((9 − x) / 0.5) + Φ((x − 11) / 0.5) = 0.05",
    ),
    Reference(
        'PIVOT_ERROR(0,PIVOT_BUDGET("normal",budget_widths,budget_factors),0.975)',
        0.97998199227,
        "z(0.975) × √(0.3² + (4 × 0.1)²); the third line has a sensitivity of 0",
    ),
    Reference(
        "INDEX(PIVOT_LOG(logged,0.1),7,4)",
        10.2083669727,
        "Mean of the first six + z(0.975) × 0.1 × √(1 + 1/6)",
    ),
    Reference(
        "INDEX(PIVOT_LOG(logged,0.1),7,7)",
        6.60418337838,
        "(10.71 − mean of the first six) / (0.1 × √(1 + 1/6))",
    ),
    Reference("INDEX(PIVOT_LOG(logged,0.1),7,8)", "ACTION", "z = 6.6, beyond 3.00"),
    Reference(
        "INDEX(PIVOT_LOG(logged),8,7)",
        0.188531183499,
        "Normal score of t(5); the ACTION row is not in the baseline",
    ),
    Reference("INDEX(PIVOT_BASIS(logged,0.1),10,2)", 1.95996398454, "The normal value for 95%"),
    Reference(
        "INDEX(PIVOT_SUMMARY(logged,0.1),2,2)",
        6,
        "The count of OK: all but the first reading and 10.71",
    ),
    Reference(
        'PIVOT_PREDICT(10,0,PIVOT_NOISE("t",0.3,4),0.975)', 10.8329335316, "10 + 0.3 × t(0.975, 4)"
    ),
    Reference(
        "PIVOT_ERROR(0,PIVOT_NOISE_TABLE(table_errors,table_densities),0.5)",
        0.267949192431,
        "The median of the table's area: 2 − √3",
    ),
    Reference(
        "ERROR.TYPE(INDEX(PIVOT_NEXT_INTERVAL(readings,95),1,1))",
        6,
        "A level of 95 is a real #NUM! error, which is type 6",
    ),
    Reference(
        "ERROR.TYPE(INDEX(PIVOT_NEXT(readings,0.5,repeats),1,1))",
        7,
        "Ranges of unequal length are #N/A, which is type 7",
    ),
    Reference('PIVOT_WHY("PIVOT_NEXT",readings,0.975)', "OK", "A call that gives no error"),
    Reference("PIVOT_VERSION()", __version__, "The version that made this workbook"),
)
