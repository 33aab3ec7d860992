import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest

from pivot_predict.logs.series import Series
from pivot_predict.workbooks.logbook.build import build_logbook
from pivot_predict.workbooks.templates import TEMPLATES
from tests.cli.samples import EXAMPLE, STEADY, column, table

pytestmark = pytest.mark.filterwarnings("ignore:Print area cannot be set")
LIMITS = {
    "Lower warning": "lower",
    "Upper warning": "upper",
    "Lower action": "action_lower",
    "Upper action": "action_upper",
}
FULL = table(
    Date=[f"{day}.03.2024" for day in range(11, 19)],
    Operator=["=1+1", *"BCDEFGH"],
    Lot=["007"] * 4 + ["008"] * 4,
    Mass=[*STEADY[:6], "#N/A", 10.01],
    Exclude=["", "draught", *[""] * 6],
    Remarks=["new pan", *[""] * 7],
)


@pytest.fixture(autouse=True)
def small_logbooks(request, monkeypatch):
    if not request.node.get_closest_marker("office"):
        monkeypatch.setattr("pivot_predict.workbooks.logbook.build.DEFAULT_ROWS", 30)


def entries(path):
    """The Log sheet's cells by heading, as another program reads them."""
    book = openpyxl.load_workbook(path, read_only=True)
    rows = list(book["Log"].iter_rows(max_row=40))
    book.close()
    top = next(at for at, row in enumerate(rows) if "Verdict" in [cell.value for cell in row])
    return {cells[0].value: cells[1:] for cells in zip(*rows[top:], strict=True)}


def has_macros(path):
    with zipfile.ZipFile(path) as workbook:
        return "xl/vbaProject.bin" in workbook.namelist()


def without_row_numbers(log):
    return [row | {"row": None} for row in log["rows"]], log["next"]


def test_a_logbook_carries_the_columns_and_keeps_text_as_text(run):
    result = run("check", "log.csv", "--out", "book.xlsx", content=FULL)
    assert "nothing installed" in result.stderr
    cells = entries("book.xlsx")
    assert cells["Date"][0].value == datetime.datetime(2024, 3, 11)
    assert (cells["Operator"][0].value, cells["Operator"][0].data_type) == ("=1+1", "s")
    assert [cell.value for cell in cells["Reading"][:9]] == [*STEADY[:6], "#N/A", 10.01, None]
    typed = [[cell.value for cell in cells[:2]] for cells in cells.values()]
    for start in (["007", "007"], [None, "draught"], ["new pan", None]):
        assert start in typed


def test_a_logbook_is_read_with_its_settings_unless_a_flag_differs(logs):
    options = ["--noise", "cv(2%)", "--warning", "90%", "--rules", "westgard", "--carry-sd"]
    [log] = logs(*options, "--target", "10", "--out", "book.xlsx", content=FULL)
    assert without_row_numbers(logs(file="book.xlsx")[0]) == without_row_numbers(log)
    [changed] = logs("--noise", "0.5", "--target", "11", "--warning", "95%", file="book.xlsx")
    assert changed["next"]["upper"] == pytest.approx(11 + 1.959964 * 0.5)


def test_a_logbook_keeps_the_runs_and_the_decimals_as_written(logs):
    content = table(Batch=list("AAABBBC"), pH=["7.00"] * 6 + ["8.00"])
    [log] = logs("--out", "book.xlsx", content=content)
    assert column(log, "verdict")[-1] == "ACTION"
    assert without_row_numbers(logs(file="book.xlsx")[0]) == without_row_numbers(log)
    assert entries("book.xlsx")["Run"][0].value == "A"


def test_a_column_added_to_a_logbook_may_be_its_noise_or_target(logs):
    content = Series(
        entries={"reading": [10.1, 10.4]}, other={"u": [0.1, 0.2], "Certificate": [10.0, 10.2]}
    )
    Path("book.xlsx").write_bytes(build_logbook(content, edition="formulas"))
    [log] = logs("--noise", "u", "--target", "certificate", file="book.xlsx")
    assert column(log, "z") == pytest.approx([1, 1])


def test_a_full_logbook_moves_into_a_larger_one_with_nothing_lost(run):
    content = Series(
        name="Balance 7",
        entries={
            "date": [45366.5, 45367.25, 45368.0],
            "reading": [10.1, None, 10.2],
            "action_taken": [None, "serviced", None],
            "reviewer": ["Ann", None, "Bo"],
        },
        other={"Room": [21.5, 21.6, None]},
        unit="g",
    )
    Path("full.xlsx").write_bytes(build_logbook(content, edition="formulas", rows=3))
    assert run("check", "full.xlsx", "--out", "larger.xlsx").exit_code == 0
    before, after = entries("full.xlsx"), entries("larger.xlsx")
    assert list(before) == list(after)
    for heading in ("Date", "Reading", "Action taken", "Reviewer", "Room"):
        assert [cell.value for cell in after[heading][:3]] == [
            cell.value for cell in before[heading][:3]
        ]
    assert after["Verdict"][25].data_type == "f"
    assert "Balance 7: 2 readings" in run("check", "larger.xlsx").stdout


def test_a_logbook_that_another_program_has_changed_is_read(run, logs):
    logs("--noise", 0.1, "--out", "book.xlsx", content=table(mass=STEADY))
    book = openpyxl.load_workbook("book.xlsx")
    cell = book["Log"][entries("book.xlsx")["Reading"][8].coordinate]
    cell.value = 19.9
    book.save("typed.xlsx")
    assert column(logs(file="typed.xlsx")[0], "verdict")[-2:] == ["OK", "ACTION"]
    cell.value = "=2*9.95"
    book.save("formula.xlsx")
    assert f'Row {cell.row} of "Reading" holds a formula' in run("check", "formula.xlsx").stderr


@pytest.mark.parametrize(("name", "host"), [("book.xlsx", "LibreOffice"), ("book.xlsm", "Excel")])
def test_the_addin_edition_is_written_when_needed_and_says_so(run, logs, name, host):
    result = run("check", "log.csv", "--model", "previous", "--out", name, content=FULL)
    assert f"since the model is previous. This addin edition is for {host}" in result.stderr
    assert has_macros(name) == (host == "Excel")
    assert logs(file=name)[0]["next"]["expected"] == 10.01


def test_split_writes_one_workbook_for_each_log_or_none(run):
    labels = ["../Cu/Zn"] * 4 + ["Cu:Zn"] * 4
    options = ["check", "log.csv", "--by", "analyte", "--split", "--out", "qc.xlsx"]
    Path("qc_Cu_Zn_2.xlsx").write_text("mine")
    refused = run(*options, content=table(analyte=labels, value=STEADY))
    assert (refused.exit_code, Path("qc_Cu_Zn.xlsx").exists()) == (2, False)
    assert run(*options, "--force").exit_code == 0
    for name, first in (("qc_Cu_Zn.xlsx", STEADY[0]), ("qc_Cu_Zn_2.xlsx", STEADY[4])):
        assert entries(name)["Reading"][0].value == first


def test_ambiguous_dates_go_into_a_logbook_as_they_were_typed(run):
    content = table(date=["01/02/2024", "01/03/2024"], mass=STEADY[:2])
    assert "--dates dmy" in run("check", "log.csv", "--out", "book.xlsx", content=content).stderr
    assert entries("book.xlsx")["Date"][0].value == "01/02/2024"


@pytest.mark.parametrize("template", TEMPLATES)
def test_new_writes_each_template(run, template):
    assert run("new", template, "new.xlsx").exit_code == 0
    book = openpyxl.load_workbook("new.xlsx", read_only=True)
    assert template in [cell for row in book["About"].values for cell in row]
    book.close()


def test_new_chooses_the_edition_by_the_name_and_never_overwrites(run):
    assert "for Excel" in run("new", "measurement_log", "new.xlsm", "--rows", 20).stdout
    assert has_macros("new.xlsm")
    before = Path("new.xlsm").read_bytes()
    assert "--force" in run("new", "drift_log", "new.xlsm").stderr
    assert Path("new.xlsm").read_bytes() == before
    assert "for LibreOffice" in run("new", "drift_log", "a.xlsx", "--engine", "addin").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["diary", "new.xlsx"], "measurement_log"),
        (["drift_log", "new.csv"], "must end in .xlsx"),
        (["drift_log", "new.xlsm", "--engine", "formulas"], "no macros"),
        (["drift_log", "new.xlsx", "--rows", "20001"], "20,000"),
    ],
)
def test_new_refuses_bad_input_and_writes_nothing(run, arguments, cause):
    result = run("new", *arguments)
    assert (result.exit_code, list(Path().iterdir())) == (2, [])
    assert cause in result.stderr


@pytest.mark.office
def test_libreoffice_gives_the_commands_limits_and_catches_a_gross_reading(
    office_without_extension, logs
):
    [log] = logs("--out", "logbook.xlsx", file=EXAMPLE)
    cells = entries("logbook.xlsx")

    def address(heading, first, last):
        return f"Log!{cells[heading][first].coordinate}:{cells[heading][last].coordinate}"

    with office_without_extension.open("logbook.xlsx") as book:
        book.recalculate()
        for heading, name in LIMITS.items():
            shown = [cell for [cell] in book.read(address(heading, 0, 25))]
            printed = [*column(log, name), log["next"][name]]
            assert (shown[:2], printed[:2]) == (["", ""], [None, None])
            assert shown[2:] == pytest.approx(printed[2:], rel=1e-12)
        book.write(address("Reading", 23, 23), 79.111)
        assert book.read(address("Verdict", 22, 24)) == [["OK"], ["ACTION"], ["OK"]]
        saved = [book.save(f"saved.{suffix}") for suffix in ("xlsx", "ods")]
    for path in saved:
        assert column(logs(file=path)[0], "verdict")[22:] == ["OK", "ACTION", "OK"]
