"""The `duplicate_check` workbook: the pairs, under their criterion, status and chart."""

from collections.abc import Sequence

from pivot_predict.cells.values import Cell
from pivot_predict.stats.conformity import en_number
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.about import add_about
from pivot_predict.workbooks.book import Book, Sheet
from pivot_predict.workbooks.duplicate_check import pairs, plot, report, settings
from pivot_predict.workbooks.duplicate_check.entries import ORDINALS
from pivot_predict.workbooks.duplicate_check.guide import GUIDE
from pivot_predict.workbooks.duplicate_check.settings import CRITERIA, in_use
from pivot_predict.workbooks.formulas import first_of, first_said, literal, sentence
from pivot_predict.workbooks.inputs import add_input
from pivot_predict.workbooks.notice import UNJUDGED_CASE, typed_over, write_notice
from pivot_predict.workbooks.numerals import add_numerals
from pivot_predict.workbooks.table import NUMBERING, Field, Table, result
from pivot_predict.workbooks.templates import Edition
from pivot_predict.workbooks.workings import Value, add_values

ROWS = 200
_TITLE = "Duplicate check"
_PANEL_HEIGHTS = 30, 24, 46, 24, 46
_EXAMPLE_HINT = "The Example rows show two labs' certificates. Type over them, or clear them."
_START = "Type your first pair under First result and Second result."
_OVERFLOW = (
    "Pairs past No. {rows} are not judged: this sheet is full. For a larger one, run: "
    "pivot-predict new duplicate_check NEW_FILE --rows {more}"
)
_OPEN = "Open alarms: {count}, from No. {first}"
_NONE_OPEN = "No open alarm"
_COUNTS = "  ·  {ok} OK, {warning} WARNING, {action} ACTION, {other} not judged"
_EXAMPLE = [  # sample, then each result with its U at k = 2
    ("Example: 100 g", 100.00021, 0.00016, 100.00034, 0.00012),
    ("Example: lead", 24.1, 1.2, 26.6, 1.6),
]


def _table(rows: int) -> Table:
    """It is 1,240 pixels wide, to fit a screen of 1366."""
    small = styles.CENTRE | {"shrink": True}
    # As text: a number typed as 1% is 0.01, and no formula could tell it from a U of 0.01.
    uncertainty = styles.NUMBER | styles.AS_TYPED
    fields = [
        NUMBERING,
        Field("date", "Date", 74, small | styles.DATE),
        Field("sample", "Sample", 100, styles.AS_TYPED | styles.LEFT | {"shrink": True}),
    ]
    for i, which in ORDINALS.items():
        fields += [
            Field(f"x{i}", f"{which.capitalize()} result", 70, styles.NUMBER | {"bold": True}),
            Field(f"u{i}", f"U{'₁₂'[i - 1]}", 54, uncertainty),
            Field(f"k{i}", f"k{'₁₂'[i - 1]}", 32, small),
        ]
    score = {"num_format": CRITERIA["en"].score_format}
    fields += [
        Field("shared", "Shared U", 52, uncertainty),
        result("verdict", "Verdict", 68, styles.VERDICT),
        result("score", "Score", 64, styles.NUMBER | score),
        result("difference", "2nd − 1st", 58),
        result("lower", "2nd OK from", 66),
        result("upper", "2nd OK up to", 66),
        result("note", "Note", 228, styles.LEFT | {"font_size": 9, "shrink": True}),
        Field("action_taken", "Action taken", 112, styles.AS_TYPED | {"font_size": 9}),
    ]
    return Table(fields, len(_PANEL_HEIGHTS) + 1, rows)


def _example(rows: int) -> dict[str, Sequence[Cell]]:
    """The example's columns, with the results that previews show."""
    judged: list[dict[str, Cell]] = []
    for number, (sample, x1, u1, x2, u2) in enumerate(_EXAMPLE[:rows], 1):
        en = float(en_number(x1, u1, x2, u2))
        allowed = (x2 - x1) / en
        verdict, note = ("OK", "") if abs(en) <= 1 else ("ACTION", pairs.BEYOND_EN)
        row: dict[str, Cell] = {"number": number, "sample": sample, "x1": x1, "x2": x2}
        row.update(u1=str(u1), k1=2, u2=str(u2), k2=2, verdict=verdict, score=en, note=note)
        judged.append(row | {"difference": x2 - x1, "lower": x1 - allowed, "upper": x1 + allowed})
    return {name: [row[name] for row in judged] for name in judged[0]}


def _status(verdicts: Sequence[Cell]) -> Value:
    """The open alarms, and how often each verdict has been given."""
    judged = {x.lower(): x for x in ("OK", "WARNING", "ACTION")}
    counts = {key: f'COUNTIF({{verdict:all}},"{x}")' for key, x in judged.items()}
    entered = "SUMPRODUCT(--({given1:all}+{given2:all}>0))"
    tally = sentence(_COUNTS, **counts, other=f"({entered}-{'-'.join(counts.values())})")
    alarms = sentence(_OPEN, count="{open_alarms}", first="MIN({open:all})")
    cached = _NONE_OPEN
    if "ACTION" in verdicts:
        cached = _OPEN.format(count=verdicts.count("ACTION"), first=verdicts.index("ACTION") + 1)
    cached += _COUNTS.format(**{key: verdicts.count(x) for key, x in judged.items()}, other=0)
    formula = f"IF({{open_alarms}}>0,{alarms},{literal(_NONE_OPEN)})&{tally}"
    return Value("status", f'IF({{refusal}}="",{formula},"Nothing is judged")', cached)


def _write_panel(sheet: Sheet, table: Table, status: Cell) -> list[Value]:
    """The rows above the headings. Returns the three values that its notice chooses from."""
    edge = table.letter("shared")
    sheet.heights(*_PANEL_HEIGHTS)
    sheet.put(f"A1:{edge}1", _TITLE, styles.TITLE)
    sheet.put("A2:B2", settings.CRITERION.label, styles.LABEL | {"bold": True})
    add_input(sheet, "C2:E2", settings.CRITERION, CRITERIA["en"].label)
    sheet.put(f"F2:{edge}2", "Its numbers go on the Settings sheet.", styles.HELP)
    sheet.formula(f"A3:{edge}3", "{rule}", styles.LEFT | styles.WRAP, cached=settings.EN_RULE)
    sheet.formula(f"A4:{edge}4", "{status}", styles.LABEL | {"bold": True}, cached=status)
    sheet.highlight(f"A4:{edge}4", "{open_alarms}>0", styles.REFUSAL)
    overflow = literal(_OVERFLOW.format(rows=table.rows, more=table.rows + ROWS))
    alarm = first_of(
        ('{refusal}<>""', "{refusal}"), ("{overflow}>0", overflow), otherwise="{unexplained}"
    )
    hint = first_said(
        ("{last}=0", _START), ('COUNTIF({sample:typed},"Example:*")>0', _EXAMPLE_HINT)
    )
    notice = first_of(typed_over(sheet), UNJUDGED_CASE)
    write_notice(sheet, f"A5:{edge}5", _EXAMPLE_HINT)
    size = table.width("verdict") - 16, sum(_PANEL_HEIGHTS) - 8
    plot.draw(sheet, f"{table.letter('verdict')}1", size)
    return [Value("alarm", alarm), Value("notice", notice), Value("hint", hint)]


def _format_pairs(sheet: Sheet, table: Table) -> None:
    def prompt(name: str, message: str) -> None:
        sheet.xlsx.data_validation(table.cells(name), {"validate": "any", "input_message": message})

    def require(name: str, least: float, message: str) -> None:
        rule = {"validate": "decimal", "criteria": ">=", "value": least, "error_message": message}
        sheet.xlsx.data_validation(table.cells(name), rule)

    sheet.colour_verdicts(table.cells("verdict"))
    settings.format_scores(sheet, table.cells("score"))
    sheet.show_decimals(table.cells("difference"), "reading_decimals", by_row=True)
    sheet.show_decimals(table.cells("lower", "upper"), "limit_decimals", by_row=True)
    is_open = "ISNUMBER(INDEX({open:all},ROW()-{heading_row}))"
    sheet.highlight(table.cells("action_taken"), is_open, styles.NOTICE)
    require("date", styles.NOT_A_DATE, "Type a date, such as 2026-01-31.")
    for name in ("u1", "k1", "u2", "k2", "shared"):
        sheet.highlight(table.cells(name), f"NOT({in_use('u')})", styles.UNUSED)
    for name in ("u1", "u2", "shared"):
        # A number pasted with a % format is read in the result's unit, and must be seen to be.
        first = table.cells(name).partition(":")[0]
        pasted = f"IF(ISNUMBER({first}),AND({first}<1,{first}>1E-9))"
        sheet.highlight(table.cells(name), pasted, {"num_format": "0.0###########"})
    for i in ORDINALS:
        sheet.show_decimals(table.cells(f"x{i}"), "reading_decimals", never_round=True, by_row=True)
        prompt(f"u{i}", "In the result's unit, or in % of it, as in 1%.")
        require(f"k{i}", 1, "k must be a number, 1 or above. Blank means 2.")
    prompt("shared", "Any part of both U that is one and the same error, at k = 2.")
    sheet.xlsx.ignore_errors({"number_stored_as_text": table.cells("sample", "shared")})


def duplicate_check(edition: Edition, rows: int | None) -> bytes:
    book, table = Book("duplicate_check", edition), _table(ROWS if rows is None else rows)
    example = _example(table.rows)
    status = _status(example["verdict"])
    sheet = book.sheet("Pairs")
    notices = _write_panel(sheet, table, status.cached)
    table.write(sheet, example)
    table.print_entries(sheet, report.PAGE, "Print others from the Report sheet.")
    _format_pairs(sheet, table)
    sheet.xlsx.set_selection(table.top, 1, table.top, 1)
    settings.add_settings(book)
    report.add_report(book, table, _TITLE, example, status.cached)
    add_about(book, _TITLE, GUIDE)

    values = [
        *settings.values(edition),
        *pairs.add_pairs(book, table.rows),
        *plot.add_points(book, table.rows, example),
        *report.VALUES,
        *table.values("x1", len(example["x1"])),
        *table.unjudged("x1"),
        Value("open_alarms", "COUNT({open:all})"),
        status,
        *notices,
    ]
    add_values(book, values)
    add_numerals(book)
    return book.finish()
