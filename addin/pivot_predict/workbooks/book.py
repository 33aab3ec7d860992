"""A workbook under construction: sheets in the shared look, whose formulas name each other.

    book = Book("quick_check", "formulas")
    sheet = book.sheet("Check", widths=[120, 80])
    sheet.put("B2", 10.1, INPUT, name="reading")
    sheet.formula("B3", "2*{reading}", RESULT, cached=20.2)
    xlsx = book.finish()

Formulas are written at `finish`, so they may use a name before it is given. Type them as Excel
stores them: English names, commas, no leading "=". Newer functions get their _xlfn prefix here.
"""

import io
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_cell_to_rowcol, xl_range_abs

from pivot_predict.stats.errors import UnreadableError
from pivot_predict.workbooks import styles
from pivot_predict.workbooks.formulas import expand, names_in
from pivot_predict.workbooks.package import FillDown, finished
from pivot_predict.workbooks.styles import TEXT, Style
from pivot_predict.workbooks.templates import Edition
from pivot_predict.worksheet.cells import Cell

MOST_DECIMALS = 8
_A4 = 9


class Book:
    def __init__(self, template: str, edition: Edition) -> None:
        self.template, self.edition = template, edition
        self.names: dict[str, str] = {}
        self.columns: dict[str, str] = {}  # of the workings, as "Sheet!C"
        self.inputs: dict[str, str] = {}  # by name, the formula that reads each
        self.later: list[Callable[[], object]] = []  # steps that need every name
        self.fills: dict[int, FillDown] = {}
        self._formats: dict[frozenset[tuple[str, object]], Any] = {}
        self._defined: set[str] = set()
        self._file = io.BytesIO()
        self.xlsx = xlsxwriter.Workbook(
            self._file, {"in_memory": True, "default_format_properties": styles.FONT}
        )
        self.xlsx.set_size(2400, 1400)

    def sheet(
        self, name: str, widths: Sequence[int] = (), *, landscape: bool = True, hidden: bool = False
    ) -> "Sheet":
        """A sheet that prints on one page's width. `widths` are in pixels, from column A on."""
        sheet = self.xlsx.add_worksheet(name)
        for index, width in enumerate(widths):
            sheet.set_column_pixels(index, index, width)
        if hidden:
            sheet.hide()
        else:
            sheet.hide_gridlines(2)
            sheet.set_paper(_A4)
            (sheet.set_landscape if landscape else sheet.set_portrait)()
            sheet.fit_to_pages(1, 0)
            sheet.set_margins(left=0.4, right=0.4, top=0.5, bottom=0.6)
            sheet.set_footer("&L&8&F, &A&R&8Page &P of &N")
        return Sheet(self, sheet)

    def format(self, style: Style) -> Any:
        """XlsxWriter's format for a style."""
        key = frozenset(style.items())
        if key not in self._formats:
            self._formats[key] = self.xlsx.add_format(dict(style))
        return self._formats[key]

    def term(self, name: str, formula: str) -> None:
        """Name part of a formula. It is written out wherever it is used, and takes no cell."""
        self.names[name] = f"({formula})"

    def define(self, name: str) -> str:
        """Make a named cell a defined name of the workbook, and say what it is called there."""
        if (defined := f"the_{name.replace(':', '_')}") not in self._defined:
            self._defined.add(defined)
            self.xlsx.define_name(defined, self.names[name])
        return defined

    def expand(self, formula: str, local: Mapping[str, str] | None = None) -> str:
        return expand(formula, ChainMap(dict(local or {}), self.names))

    def finish(self) -> bytes:
        for step in self.later:
            step()
        self.xlsx.close()
        return finished(self._file.getvalue(), self.fills)


class Sheet:
    """`at` is a cell such as "B2", or a range such as "B2:D2" that is merged into one."""

    def __init__(self, book: Book, xlsx: Any) -> None:
        self.book, self.xlsx = book, xlsx

    def reference(self, at: str) -> str:
        """A cell or range as an absolute reference that names this sheet."""
        first, _, last = at.partition(":")
        corners = (*xl_cell_to_rowcol(first), *xl_cell_to_rowcol(last or first))
        return f"{self.xlsx.name}!{xl_range_abs(*corners)}"

    def heights(self, *pixels: int, first: int = 1) -> None:
        for row, height in enumerate(pixels, first - 1):
            self.xlsx.set_row_pixels(row, height)

    def put(self, at: str, value: Cell, style: Style = TEXT, *, name: str = "") -> None:
        self.write(*self._corner(at, style, name), value, self.book.format(style))

    def write(self, row: int, column: int, value: Cell, cell_format: Any) -> None:
        """`put` for loops, counted from 0. Text stays text, whatever it looks like."""
        if value is None or value == "":
            self.xlsx.write_blank(row, column, None, cell_format)
        elif not isinstance(value, str):
            self.xlsx.write(row, column, value, cell_format)
        elif len(value) > self.xlsx.xls_strmax:
            raise UnreadableError(
                f"The text that starts {value[:20]!r} has {len(value):,} characters, "
                f"but a cell holds at most {self.xlsx.xls_strmax:,}. Shorten it."
            )
        elif value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take it for its own rich-text XML.
            self.xlsx.write_rich_string(row, column, value[:1], value[1:2], value[2:], cell_format)
        else:
            self.xlsx.write_string(row, column, value, cell_format)

    def formula(
        self,
        at: str,
        formula: str,
        style: Style = TEXT,
        *,
        cached: Cell = "",
        name: str = "",
        array: bool = False,
    ) -> None:
        """`cached` is what previews show. An `array` formula cannot go in a merged range."""
        corner, cell_format = self._corner(at, style, name), self.book.format(style)
        place = corner * 2 if array else corner
        write = self.xlsx.write_array_formula if array else self.xlsx.write_formula
        value = "" if cached is None else cached
        self.book.later.append(lambda: write(*place, self.stored(formula), cell_format, value))

    def stored(self, formula: str, local: Mapping[str, str] | None = None) -> str:
        """A formula as the file holds it."""
        text = self.book.expand(formula, local)
        return str(self.xlsx._prepare_formula(text, expand_future_functions=True))

    def highlight(self, cells: str, condition: str, style: Style) -> None:
        """Restyle cells while a condition holds. Write it for the first of them.

        It may name single cells. LibreOffice applies only the first rule that holds for a range.
        """
        rule = {"type": "formula", "format": self.book.xlsx.add_format(dict(style))}
        self.book.later.append(
            lambda: self.xlsx.conditional_format(cells, rule | {"criteria": self._local(condition)})
        )

    def _local(self, condition: str) -> str:
        """A condition is stored with its sheet, and reaches another only by a defined name."""
        here, defined = f"{self.xlsx.name}!", {}
        for name in names_in(condition):
            if not self.book.expand(f"{{{name}}}").startswith(here):
                defined[name] = self.book.define(name)
        return self.stored(condition, defined).replace(here, "")

    def colour_verdicts(self, cells: str, verdicts: Mapping[str, Style] = styles.VERDICTS) -> None:
        for verdict, style in verdicts.items():
            self.highlight(cells, f'{cells.partition(":")[0]}="{verdict}"', style)

    def show_decimals(
        self, cells: str, decimals: str, *, never_round: bool = False, by_row: bool = False
    ) -> None:
        """Show as many decimals as the named cell says, so that formats follow what is typed.

        With `by_row`, the cells are a table's, and the name is that of a column of its workings.
        """
        first = cells.partition(":")[0]
        count = f"INDEX({{{decimals}:all}},ROW()-{{heading_row}})" if by_row else f"{{{decimals}}}"
        for places in range(MOST_DECIMALS + 1):
            condition = f"{count}={places}"
            if never_round:
                condition = f"AND({condition},ROUND({first},{places})={first})"
            self.highlight(cells, condition, {"num_format": f"{0:.{places}f}"})

    def _corner(self, at: str, style: Style, name: str) -> tuple[int, int]:
        first, _, last = at.partition(":")
        if last and last != first:
            self.xlsx.merge_range(at, "", self.book.format(style))
        if name:
            self.book.names[name] = self.reference(first)
        row, column = xl_cell_to_rowcol(first)
        return row, column
