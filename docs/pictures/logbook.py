"""The pictures of the two logbooks: python -m docs.pictures.logbook

It needs LibreOffice, Xvfb and ImageMagick.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pivot_predict.logs.series import Series
from pivot_predict.workbooks.logbook.build import build_logbook
from tests.rigs.office import Office, start_office

ROOT = Path(__file__).parent.parent.parent
IMAGES = ROOT / "docs" / "images"
PLAIN = {"Office.Calc/Layout/Line": {"PageBreak": "false"}}
TYPED = 97.21  # one more reading, too high, to show a verdict


def resistivity() -> Series:
    readings = np.loadtxt(ROOT / "examples" / "resistivity.csv", skiprows=1).tolist()
    return Series("Check standard 137, resistivity", {"reading": [*readings, TYPED]}, unit="Ω·cm")


def ageing_resistor() -> Series:
    table = np.loadtxt(ROOT / "examples" / "resistor.csv", str, delimiter=",", skiprows=1)
    days = table[:, 0].astype("datetime64[D]") - np.datetime64("1899-12-30")
    entries = {"date": days.astype(float).tolist(), "reading": table[:, 1].astype(float).tolist()}
    settings = {"model": "trend", "upper_tolerance": 100.003}
    return Series("Standard resistor, simulated", entries, settings, unit="Ω")


def save(office: Office, path: Path, size: str) -> None:
    """The top of the window, as an image with the workbook's name."""
    with office.open(path) as book:
        window = book.screenshot(path.with_suffix(".png"))
    cut = ["-crop", f"{size}+37+124", "+repage", "-bordercolor", "white", "-border", "8"]
    small = ["-strip", "-dither", "None", "-colors", "255"]
    subprocess.run(["convert", window, *cut, *small, IMAGES / window.name], check=True)


def main() -> None:
    pictures = {
        "logbook": (resistivity(), "1266x432"),
        "drift_log": (ageing_resistor(), "1266x453"),
    }
    with (
        TemporaryDirectory() as folder,
        start_office(extension=False, screen=True, settings=PLAIN) as office,
    ):
        for name, (content, size) in pictures.items():
            path = Path(folder, f"{name}.xlsx")
            path.write_bytes(build_logbook(content, edition="formulas", rows=100))
            save(office, path, size)


if __name__ == "__main__":
    main()
