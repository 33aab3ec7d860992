"""The pictures of docs/jobs.md. Run from the repository's root: python -m docs.pictures.jobs"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from docs.pictures import checks
from docs.pictures.logbook import PLAIN, ROOT, save
from tests.rigs.office import start_office
from tests.workbooks.checks import Quick, opened

LOGBOOKS = {
    "job-check-weight": ("check_weight.csv", "--resolution=0.0001", "1266x432"),
    "job-control": ("glucose_control.csv", "--noise=3%", "1266x432"),
}


def main():
    with TemporaryDirectory() as scratch, start_office(screen=True, settings=PLAIN) as office:
        folder = Path(scratch)
        for name, (readings, setting, size) in LOGBOOKS.items():
            path = folder / f"{name}.xlsx"
            command = ["check", ROOT / "examples" / readings, setting, "--out", path]
            subprocess.run([sys.executable, "-m", "pivot_predict", *command], check=False)
            save(office, path, size)
        with opened(office, folder, Quick, "addin", 16) as sheet:
            levels = {"warning": 0.95, "action": 0.9973}
            sheet.fill([25.03], next=25.19, sd="normal(0.02) + rectangular(0.06)", **levels)
            checks.save(sheet, folder, "job-budget", 800)


if __name__ == "__main__":
    main()
