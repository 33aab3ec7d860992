"""The pictures of the two checks. From the repository's root: python -m docs.pictures.checks"""

import subprocess
import tempfile
from pathlib import Path

from tests.rigs.office import start_office
from tests.workbooks.checks import Pairs, Quick, opened

IMAGES = Path(__file__).parents[1] / "images"


def save(sheet, folder, name, height):
    """The top of the first printed page."""
    [page] = sheet.book.render(folder / name, pages=1, dpi=120)
    cropped = ["-crop", f"x{height}+0+0", "+repage", "-trim", "-bordercolor", "white"]
    small = ["-border", "8", "+dither", "-colors", "96", "-strip"]
    subprocess.run(["convert", page, *cropped, *small, IMAGES / f"{name}.png"], check=True)


def main():
    with start_office(extension=False) as office, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with opened(office, folder, Quick, "formulas", 14) as sheet:
            sheet.book.write("F9", [[12.345, 12.349]])
            save(sheet, folder, "quick-check", 800)
        with opened(office, folder, Pairs, "formulas", 4) as sheet:
            save(sheet, folder, "duplicate-check-en", 600)


if __name__ == "__main__":
    main()
