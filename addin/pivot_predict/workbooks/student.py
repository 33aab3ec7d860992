"""Formulas for Student's t that hold for any degrees of freedom, and far into the tails.

T.INV and T.DIST cut a fractional df to a whole number, so the incomplete beta function serves
there (Abramowitz and Stegun, 26.7.1).
"""

_CENTRAL = 4  # below this |t|, the lower-tail function keeps enough digits on both sides
_UNDERFLOW = 600  # a tail area below about exp(−600) is taken from its series


def log_variance(cv: str) -> str:
    """The variance of log x that gives x this CV. For parts per million, 1 + CV² would lose it."""
    return f"IF({cv}<0.001,{cv}^2*(1-{cv}^2/2),LN(1+{cv}^2))"


def t_factor(tail: str, df: str) -> str:
    """The t that has this area beyond it."""
    fractional = f"IF({tail}=0.5,0,SQRT({df}*(1/BETA.INV(2*{tail},{df}/2,0.5)-1)))"
    return f"IF({df}=INT({df}),-T.INV({tail},{df}),{fractional})"


def normal_score(t: str, df: str, whole: str = "") -> str:
    """The standard normal value with the same tail area as `t`. Give both in brackets.

    `whole` is a quicker test that `df` is a whole number, if there is one.
    """
    exponent = f"{df}/2*LN(1+{t}^2/{df})"
    beta = f"BETA.DIST({df}/({df}+{t}^2),{df}/2,0.5,TRUE)/2"
    tail = f"IF({df}=INT({df}),T.DIST.RT(ABS({t}),{df}),{beta})"
    # On a gross typo the area underflows. This is −2 ln(area) − ln 2π, by the leading terms.
    level = f"""(2*({exponent}+GAMMALN({df}/2+1)-GAMMALN({df}/2+0.5))-LN({df}/{t}^2+1)
        +LN(2)+2*{df}/({df}+2)/{t}^2)"""
    far = f"SQRT({level}-LN({level}+2-LN({level})))"
    anywhere = f"SIGN({t})*IF({exponent}<{_UNDERFLOW},-NORM.S.INV({tail}),{far})"
    central = f"NORM.S.INV(T.DIST({t},{df},TRUE))"  # quicker, but loses the far upper tail
    return f"IF(AND(ABS({t})<{_CENTRAL},{whole or f'{df}=INT({df})'}),{central},{anywhere})"
