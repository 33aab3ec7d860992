"""Pieces of formula that the prediction and the tolerance share."""

from pivot_predict.workbooks.student import t_factor


def in_units(y: str) -> str:
    return f"IF({{proportional}},EXP({y}),{y})"


def beyond(t: str) -> str:
    """The area above t: Student's, or normal if the SD is known. Give t in brackets."""
    return f'IF({{sd_df}}="",NORM.S.DIST(-{t},TRUE),T.DIST(-{t},{{sd_df}},TRUE))'


def quantile(tail: str) -> str:
    """The inverse of `beyond`."""
    return f'IF({{sd_df}}="",-NORM.S.INV({tail}),{t_factor(tail, "{sd_df}")})'
