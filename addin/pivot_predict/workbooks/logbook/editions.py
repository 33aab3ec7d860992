"""The hidden workings of each edition. Both give the log's columns under the same names."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pivot_predict.stats.log.entries import Kind
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.stats.log.settings import NAMES
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.formulas import first_of, literal
from pivot_predict.workbooks.inputs import Input, chosen, given
from pivot_predict.workbooks.logbook import baseline, notes, rules
from pivot_predict.workbooks.logbook.content import Logbook
from pivot_predict.workbooks.logbook.entries import NEXT_ROW, entry_columns, holds, in_use
from pivot_predict.workbooks.notice import NO_ADDIN
from pivot_predict.workbooks.settings import noise_text
from pivot_predict.workbooks.workings import Column, Value, add_array

_TWO_NOISES = "The Log sheet has a noise for each row, so clear the one on the Settings sheet."


@dataclass(frozen=True)
class Workings:
    """The values include `failure`: why there are no verdicts, or ""."""

    values: list[Value]
    columns: list[Column] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)
    conflicts: list[tuple[str, str]] = field(default_factory=list)


def with_formulas(book: Book, content: Logbook) -> Workings:
    drifts = content.drifts
    model = baseline.trend() if drifts else baseline.level()
    book.names["n:all"] = "{count:all}"
    return Workings(
        [NEXT_ROW, notes.FIRST_FILLED, *rules.rule_values(), *rules.fault_values(drifts)],
        entry_columns(drifts)
        + model.columns
        + rules.rule_columns(drifts)
        + notes.note_columns(drifts),
        model.terms | rules.TERMS | notes.TERMS,
        rules.conflicts(drifts),
    )


def _column(name: str) -> str:
    """A typed column under its heading. LibreOffice stops a call at an error inside a range."""
    cells = f"{{{name}:headed}}"
    guarded = f'IF(ISERROR({cells}),"#N/A",IF({cells}="","",{cells}))'
    return f"IF(SUM(--ISERROR({cells}))=0,{cells},{guarded})"


def _if_used(name: str, otherwise: str = '""') -> str:
    return f"IF(COUNTA({{{name}:typed}})=0,{otherwise},{_column(name)})"


def _noise_text() -> str:
    return first_of(
        (given("noise"), "{noise}"),
        ('AND({proportional},{cv}="")', '"cv(?)"'),
        otherwise=noise_text("{sd}", "{cv}", "df", "floor"),
    )


def _write_settings_range(book: Book, present: Mapping[str, Input], drifts: bool) -> str:
    """PIVOT_LOG's `settings` argument: two columns on a sheet of their own."""
    values = {name: f"{{{name}}}" for name in NAMES if name in present}
    values["carry_sd"] = f'IF({chosen("carry_sd", "yes")},"TRUE","")'
    values |= {"model": '"trend"'} if drifts else {}
    sheet = book.sheet("Arguments", hidden=True)
    for row, (name, formula) in enumerate(values.items(), 1):
        sheet.put(f"A{row}", name)
        sheet.formula(f"B{row}", formula, styles.TEXT)
    return sheet.reference(f"A1:B{len(values)}")


def _line() -> list[Column]:
    """For the forecast: the line through the readings that the add-in has let join."""

    def logged(name: str) -> str:
        return f"INDEX({{{name}:all}},{{entry}})"

    verdict, n = f'IFERROR({logged("verdict")}&"","")', logged("n")
    left_out = f'OR({verdict}="ACTION",AND({verdict}="WARNING",NOT(ISNUMBER({logged("z")}))))'
    joining = in_use(
        Column("count", f"IF(ISNUMBER({n}),{n},{{count:above}}+{{joins:above}})", 0),
        Column("joins", f"--AND({holds(Kind.NUMBER)},{{count}}<{{fullest}},NOT({left_out}))", 0),
    )
    return entry_columns(drifts=True) + joining + baseline.line_columns()


def with_addin(book: Book, content: Logbook, present: Mapping[str, Input], rows: int) -> Workings:
    per_row, drifts = content.has("sigma"), content.drifts
    arguments = [
        _column("reading"),
        _if_used("sigma", "{noise_text}") if per_row else "{noise_text}",
        _write_settings_range(book, present, drifts),
        _if_used("exclusion"),
        _if_used("lot"),
        *(['""', _if_used("date")] if drifts else [_if_used("target")]),
    ]
    listed = ",".join(arguments)
    call = f'IF({{refusal}}="",PIVOT_LOG({listed}),"")'
    add_array(book, "Results", COLUMNS, call, rows + 1, headed=True)
    why = f'IFERROR(PIVOT_WHY("PIVOT_LOG",{listed}),{literal(NO_ADDIN)})'
    failure = first_of(('{refusal}<>""', "{refusal}"), ("ISERROR(INDEX({verdict:all},1))", why))
    twice = ('AND(COUNTA({sigma:typed})>0,{noise_text}<>"")', literal(_TWO_NOISES))
    return Workings(
        [Value("noise_text", _noise_text()), Value("failure", failure, array=True)]
        + ([NEXT_ROW] if drifts else []),
        _line() if drifts else [],
        baseline.LINE_TERMS,
        [twice] if per_row else [],
    )
