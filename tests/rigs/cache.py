"""Downloads that the rigs keep between runs, in the user's cache folder."""

import shutil

from filelock import FileLock
from platformdirs import user_cache_path

ROOT = user_cache_path("pivot-predict-tests")


def cached(name, fill, recipe=""):
    """The folder `name`, once `fill(folder)` has completed for this recipe. Safe in parallel."""
    folder, ready = ROOT / name, ROOT / name / ".ready"
    with FileLock(ROOT / f"{name}.lock"):
        if not (ready.exists() and ready.read_text() == recipe):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            ready.write_text(recipe)
    return folder
