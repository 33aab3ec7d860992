"""The rules' two sheets under a bare table, so that they can be tested without a template."""

from pivot_predict.logs.fields import SETTINGS
from pivot_predict.stats.log.result import COLUMNS
from pivot_predict.workbooks.book import Book
from pivot_predict.workbooks.inputs import Input, add_inputs
from pivot_predict.workbooks.logbook.entries import CONTINUED, add_workings
from pivot_predict.workbooks.numerals import add_numerals
from pivot_predict.workbooks.rules.sheets import setting_values
from pivot_predict.workbooks.rules.terms import result
from pivot_predict.workbooks.settings import LEVELS_IN_FORCE
from pivot_predict.workbooks.table import Field, Table
from pivot_predict.workbooks.workings import Value, add_values

TYPED = ("date", "lot", "target", "row_sd", "row_cv", "exclusion", "reading")
FIELDS = tuple("sigma" if name == "row_sd" else name for name in TYPED)
INPUTS = ("sd", "cv", "df", "floor", "learn", "decimals", *SETTINGS)


def bare_log(rows, drifts, lazy=False, **contents):
    """Entries start at Log!A2, results at Log!H2, and the inputs at Settings!B2."""
    book = Book("measurement_log", "formulas")
    fields = [Field(name, name, 80) for name in FIELDS]
    fields += [Field(f"shown_{x}", x, 80, formula=result(x, "ROW()-1")) for x in COLUMNS]
    table = Table(fields, 1, rows)
    table.write(book.sheet("Log"), contents)
    add_inputs(book.sheet("Settings"), "A2", [Input(name, name) for name in INPUTS], {})
    book.names |= {value: setting for x, (value, setting) in CONTINUED.items() if x not in FIELDS}
    book.names |= {"expanded:cell": '""', "coverage:cell": '""'}
    add_workings(book, rows - 1, FIELDS, drifts, lazy)
    values = [*table.values("reading", 0), *LEVELS_IN_FORCE, *setting_values()]
    values += [Value("next_row", "{last}+1"), Value("undated", "COUNT({date:column})=0")]
    add_values(book, [*values, Value("refusal", '""')])
    add_numerals(book)
    return book.finish()
