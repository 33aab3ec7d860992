"""Formulas for how many decimals to show, so that formats follow what is typed."""


def decimals_in(number: str) -> str:
    """How many decimals a number has. The workbook needs `add_numerals`."""
    return f"IF(ISNUMBER({number}),SUMPRODUCT(--(ROUND({number},{{shown_places}})<>{number})),0)"


def limit_decimals(half_width: str = "({upper}-{lower})/2") -> str:
    """One more than `reading_decimals`, but from two to four digits of the limits' half-width.

    With no limits it is −1, for which no format is set.
    """
    two_digits = f"(1-INT(LOG10({half_width})))"
    return f"IFERROR(MAX(0,MEDIAN({two_digits},{{reading_decimals}}+1,{two_digits}+2)),-1)"
