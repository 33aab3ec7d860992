"""Every example in the manual runs, and gives what the page says."""

import ast
import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from docs import reference
from pivot_predict import udfs

ROOT = Path(__file__).parent.parent
FOLDERS = ".", "docs", "benchmarks", "examples", "workbook_templates"
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for folder in FOLDERS
    for page in sorted((ROOT / folder).glob("*.md"))
}
TOKEN = re.compile(r'"(?:[^"]|"")*"|[\d.]+%|[{};&]|\bTRUE\b|\bFALSE\b|(?<=[(,])\s*(?=,)')
PYTHON_FOR = {"{": "[[", "}": "]]", ";": "], [", "&": "+", "TRUE": "True", "FALSE": "False"}


def blocks(language):
    found = {
        page: re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)
        for page, text in PAGES.items()
    }
    return {name: "\n".join(texts) for name, texts in found.items() if texts}


def as_python(token):
    text = token[0]
    if text.startswith('"'):
        return repr(text[1:-1].replace('""', '"'))
    return str(Decimal(text[:-1]) / 100) if text.endswith("%") else PYTHON_FOR.get(text, "None")


def value_of(node):
    match node:
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return getattr(udfs, name)(*map(value_of, arguments))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return value_of(left) + value_of(right)
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return value_of(left) / value_of(right)
    return ast.literal_eval(node)


@pytest.mark.parametrize(
    "line", [line for text in blocks("formula").values() for line in text.splitlines() if line]
)
def test_formula_gives_the_digits_printed(line):
    formula, printed = (part.strip() for part in line.split("→"))
    result = value_of(ast.parse(TOKEN.sub(as_python, formula[1:]), mode="eval").body)
    if isinstance(result, str):
        assert result == printed
        return
    cells = [cell for row in result for cell in row] if isinstance(result, list) else [result]
    for cell, text in zip(cells, re.split(r"[,;] ?", printed.replace("−", "-")), strict=True):
        if isinstance(cell, str):
            assert cell == text
        else:
            half_digit = 0.5001 * 10.0 ** Decimal(text).as_tuple().exponent
            assert cell == pytest.approx(float(text), rel=0, abs=half_digit)


@pytest.mark.parametrize("page", blocks("pycon"))
def test_python_session_runs_as_printed(page):
    session = doctest.DocTestParser().get_doctest(blocks("pycon")[page], {}, page, page, 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    outcome = doctest.DocTestRunner(optionflags=flags).run(session)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


@pytest.mark.parametrize("page", blocks("console"))
def test_command_prints_what_is_shown(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for example in re.split(r"^\$ ", blocks("console")[page], flags=re.M)[1:]:
        command, *lines = example.splitlines()
        program, *arguments = shlex.split(command)
        assert program == "pivot-predict"
        done = subprocess.run(
            [sys.executable, "-m", "pivot_predict", *arguments],
            cwd=tmp_path,
            env={**os.environ, "COLUMNS": "100", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        output = " ".join((done.stdout + done.stderr).split())
        assert lines or done.returncode == 0, output
        for line in lines:
            assert line.strip() == "…" or " ".join(line.split()) in output


def links(page):
    """Each link within the repository: its file, and its section if it has one."""
    path = ROOT / page
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page])
    return [((path.parent / (link or path.name)).resolve(), section) for link, section in found]


@pytest.mark.parametrize("page", PAGES)
def test_links_find_their_file_and_heading(page):
    for target, section in links(page):
        assert target.exists()
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert section in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    docs = (ROOT / "docs").resolve()
    assert set(docs.glob("*.md")) <= {target for target, _ in links("README.md")}
    assert set(docs.glob("images/*")) <= {target for page in PAGES for target, _ in links(page)}


def test_the_files_named_for_contributors_exist():
    names = re.findall(r"`(\w+/[\w/]*(?:\.py|\.sh|/)?)`", PAGES["CONTRIBUTING.md"])
    package = ROOT / "addin" / "pivot_predict"
    missing = [x for x in names if not (ROOT / x).exists() and not any(package.glob(f"**/{x}"))]
    assert (missing, len(names) > 20) == ([], True)


def test_the_function_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run: python docs/reference.py"
