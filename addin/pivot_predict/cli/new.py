"""pivot-predict new: an empty workbook from a template."""

from pathlib import Path

from pivot_predict.cli.editions import WORKBOOKS, as_named, is_for_excel_addin, requirement
from pivot_predict.cli.messages import printable, progress
from pivot_predict.files.saving import check_writable, save_all
from pivot_predict.stats.errors import UnreadableError
from pivot_predict.workbooks.templates import TEMPLATES, Edition, build


def run_new(
    name: str, path: Path, engine: Edition | None, rows: int | None, *, force: bool
) -> None:
    name = name.strip().lower().replace("-", "_")
    if path.suffix.lower() not in WORKBOOKS:
        raise UnreadableError(f"{path} must end in .xlsx, or in .xlsm for Excel's addin edition.")
    if engine == "formulas" and is_for_excel_addin(path):
        raise UnreadableError(f"The formulas edition has no macros, so {path} must end in .xlsx.")
    has_formulas = name in TEMPLATES and "formulas" in TEMPLATES[name].editions
    edition = engine or ("formulas" if has_formulas and not is_for_excel_addin(path) else "addin")
    check_writable([path], force=force)
    with progress() as step:
        step(f"Writing {path}")
        workbook = as_named(build(name, edition=edition, rows=rows), path)
        save_all({path: lambda: workbook}, force=force)
    print(printable(f"Wrote {path}. {requirement(edition, path)}"))
