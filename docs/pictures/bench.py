"""The picture of a bench's Overview. From the repository's root: python -m docs.pictures.bench"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.rigs.office import start_office

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "icp_ms_controls.csv"


def main():
    with start_office(extension=False) as office, tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "qc.xlsx"
        options = ["--by", "analyte", "--by", "level", "--out", path]
        subprocess.run([sys.executable, "-m", "pivot_predict", "check", EXAMPLE, *options])
        with office.open(path) as book:
            book.write("Settings!B3", "ICP-MS, three reference materials")
            page = book.render(path.with_suffix(""), pages=1, dpi=130)[0]
        cropped = ["-crop", "x434+0+0", "+repage", "-trim", "-bordercolor", "white"]
        small = ["-border", "8", "+dither", "-colors", "96", "-strip"]
        picture = ROOT / "docs" / "images" / "bench-overview.png"
        subprocess.run(["convert", page, *cropped, *small, picture], check=True)


if __name__ == "__main__":
    main()
