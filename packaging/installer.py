"""Build the Windows installer. build.sh runs this with the tools that it needs."""

import argparse
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from runtime import HERE, PROJECT, SETUP, assemble

MOST_MEGABYTES = 70
# A workbook's suffix and content type, and those of the same file as a template.
AS_TEMPLATE = {
    ".xlsx": (".xltx", b"spreadsheetml.sheet.main", b"spreadsheetml.template.main"),
    ".xlsm": (".xltm", b"ms-excel.sheet.macroEnabled", b"ms-excel.template.macroEnabled"),
}
VALIDATION = {".xltm": "Validation in Excel", ".xltx": "Validation in LibreOffice"}


def add_template(workbook: Path, folder: Path) -> Path:
    """A template opens as a new workbook, so nobody's readings land where an upgrade writes."""
    suffix, old, new = AS_TEMPLATE[workbook.suffix]
    path = folder / workbook.with_suffix(suffix).name
    with zipfile.ZipFile(workbook) as source, zipfile.ZipFile(path, "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            is_index = entry.filename == "[Content_Types].xml"
            target.writestr(entry, content.replace(old, new) if is_index else content)
    return path


def menu_label(template: Path) -> str | None:
    """The other `addin` editions are reached through their folder."""
    if template.stem == "validation_addin":
        return VALIDATION[template.suffix]
    return (
        None if template.stem.endswith("_addin") else template.stem.replace("_", " ").capitalize()
    )


def menu_macro(templates: list[Path]) -> str:
    """NSIS that makes the shortcuts."""
    shortcuts = (
        rf'CreateShortcut "${{MENU}}\{label}.lnk" "${{TEMPLATES}}\{each.name}"'
        for each in templates
        if (label := menu_label(each))
    )
    return "\n".join(("!macro AddTemplatesToMenu", *shortcuts, "!macroend\n"))


def build(out: Path, compressor: str, stage: Path) -> None:
    assemble(stage / "runtime", stage)
    (folder := stage / "runtime" / "templates").mkdir()
    workbooks = sorted(PROJECT.glob("workbook_templates/*.xls[xm]"))
    templates = [add_template(workbook, folder) for workbook in workbooks]
    (stage / "templates.nsh").write_text(menu_macro(templates))
    version = runpy.run_path(str(PROJECT / "addin/pivot_predict/version.py"))["__version__"]
    defined = {"STAGE": stage, "OUT": out, "VERSION": version, "COMPRESSOR": compressor}
    options = (f"-D{name}={value}" for name, value in defined.items())
    out.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["makensis", "-V2", "-WX", *options, HERE / "setup.nsi"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the Windows installer.")
    parser.add_argument("--out", type=Path, default=PROJECT / "dist" / SETUP)
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial")
    asked = parser.parse_args()
    if not shutil.which("makensis"):
        sys.exit("NSIS is not installed. On Debian and Ubuntu, its package is nsis.")
    with TemporaryDirectory() as stage:
        build(asked.out.resolve(), "zlib" if asked.quick else "/SOLID lzma", Path(stage))
    megabytes = asked.out.stat().st_size / 1e6
    print(f"{asked.out}: {megabytes:.1f} MB")
    if megabytes >= MOST_MEGABYTES and not asked.quick:
        sys.exit(f"The installer must stay under {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
