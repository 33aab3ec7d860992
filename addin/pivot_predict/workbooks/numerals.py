"""Formulas that read numbers typed as text, alike in every locale.

NUMBERVALUE alone will not do: it takes "1 2", "5%" and dates for numbers.
"""

from pivot_predict.workbooks.formulas import first_of
from pivot_predict.workbooks.workings import Column

UNREADABLE = '"?"'  # what `typed_number` gives for a cell that is neither blank nor a number
IN_RANGE = "AND(@>=1E-100,@<=1E+100)"  # so that every square can be held
_GROUP_MARKS = (" ", "'", "’")


def replaced(text: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        text = f'SUBSTITUTE({text},"{old}","{new}")'
    return text


def trimmed(text: str) -> str:
    """Without the spaces around it, of any of the kinds that pasting brings."""
    for code in (9, 10, 13, 160, 8239):
        text = f'SUBSTITUTE({text},UNICHAR({code})," ")'
    return f"TRIM({text})"


def digits_of(text: str) -> str:
    """The text made ready for `number_in`. A bound such as <0,002 loses its sign."""
    text = trimmed(text)
    start = f'IF(OR(LEFT({text},2)="<=",LEFT({text},2)=">="),3,IF({bound_sign(text)}=0,1,2))'
    return f'LOWER(TRIM(SUBSTITUTE(MID({text},{start},999),"−","-")))'


def bound_sign(text: str) -> str:
    """−1 for trimmed text that starts like <0.002, 1 for >50, and else 0."""
    return f'IFERROR(CHOOSE(FIND(LEFT({text}&" "),"<≤>≥"),-1,-1,1,1),0)'


def _count(characters: str, text: str) -> str:
    if len(characters) == 1:
        return f'(LEN({text})-LEN(SUBSTITUTE({text},"{characters}","")))'
    listed = "{" + ",".join(f'"{each}"' for each in characters) + "}"
    return f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{listed},"")))'


def number_in(cell: str) -> str:
    """The number in a cell that holds `digits_of` some text, or "" if it is not plainly one."""
    unsigned = replaced(cell, {"+": "", "-": ""})
    comma = f'FIND(",",{cell}&",")'
    # 1,234 might be either, so its comma stays a group mark, and one alone is refused below.
    ambiguous = f"""AND(LEN({cell})-{comma}=3,{_count("e.", cell)}=0,LEFT({unsigned})<>"0",
        FIND(",",{unsigned}&",")>1,FIND(",",{unsigned}&",")<5)"""
    decimal_comma = f'AND({_count(",", cell)}=1,ISERROR(FIND(".",{cell},{comma})),NOT({ambiguous}))'
    english = f"IF({decimal_comma},{replaced(cell, {'.': ' ', ',': '.'})},{cell})"
    english = replaced(english, dict.fromkeys(_GROUP_MARKS, ","))
    groups, point = _count(",", english), f'FIND(".",{english}&".")'
    grouped = f"""IF({groups}=0,TRUE,AND(MID({english},{point}-4,1)=",",{point}>4*{groups}+1,
        {_count(".,", english)}>1))"""
    inner_signs = _count("+-", replaced(f"MID({cell},2,99)", {"e+": "", "e-": ""}))
    allowed = _count("0123456789.,e+-" + "".join(_GROUP_MARKS), cell)
    plain = f"AND({allowed}=LEN({cell}),{_count('0123456789', cell)}>0,{inner_signs}=0)"
    return f'IFERROR(IF({plain},IF({grouped},NUMBERVALUE({english},".",","),""),""),"")'


def typed_number(name: str) -> list[Column]:
    """A typed column as a number, "" for a blank, or UNREADABLE. A bound is no number.

    `{name}_number` is the same with "" for all that is not a number.
    """
    cell, text = f"{{{name}:cell}}", f"{{{name}_text}}"
    number = f"{{{name}_number}}"
    in_range = IN_RANGE.replace("@", f"ABS({number})")
    return [
        Column(f"{name}_text", f'IF(ISTEXT({cell}),LOWER(SUBSTITUTE({trimmed(cell)},"−","-")),"")'),
        Column(
            f"{name}_number",
            first_of(
                (f"ISLOGICAL({cell})", '""'),
                (f"ISNUMBER({cell})", cell),
                (f'{text}<>""', number_in(text)),
            ),
        ),
        Column(
            name,
            first_of(
                (f'{number}<>""', f"IF(OR({number}=0,{in_range}),{number},{UNREADABLE})"),
                (f'OR(ISBLANK({cell}),AND(ISTEXT({cell}),{text}=""))', '""'),
                otherwise=UNREADABLE,
            ),
        ),
    ]
