"""Writing a set of files: all of them whole, or none."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from pivot_predict.stats.errors import PivotError

_CLOSE_IT = "Close it there, or choose another name."


class SaveError(PivotError):
    """A file that must not or cannot be written."""


def check_writable(paths: Iterable[Path], *, force: bool, sources: Sequence[Path] = ()) -> None:
    """Refuse before any long work is done."""
    for path in paths:
        try:
            _check(path, force, sources)
        except OSError as error:
            raise SaveError(f"{path} cannot be written: {error.strerror}.") from error


def _check(path: Path, force: bool, sources: Sequence[Path]) -> None:
    if not path.parent.is_dir():
        raise SaveError(f"{path} cannot be written, because there is no folder {path.parent}.")
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in sources):
        raise SaveError(
            f"{path} is the file being read, and is never replaced. Choose another name."
        )
    if not path.is_file():
        raise SaveError(f"{path} is a folder or a device. Choose another name.")
    if not force:
        raise SaveError(
            f"{path} already exists. Choose another name, or add --force to replace it."
        )
    # Only Windows stops us replacing an open file. Excel and LibreOffice also leave these marks.
    for lock in (f"~${path.name}", f".~lock.{path.name}#"):
        if os.path.lexists(path.with_name(lock)):
            raise SaveError(
                f"{path} is open in a spreadsheet. {_CLOSE_IT} If it is not open, delete {lock}."
            )
    if not os.access(path, os.W_OK):
        raise SaveError(f"{path} is read-only. Choose another name.")


def save_all(contents: Mapping[Path, Callable[[], bytes]], *, force: bool) -> None:
    """Build each file beside its place, then move them all in. A failure puts everything back."""
    path = Path()
    try:
        with ExitStack() as scratch, ExitStack() as undo:

            def beside(path: Path, suffix: str) -> Path:
                spare = path.with_name(f".{os.urandom(6).hex()}.{suffix}")
                scratch.callback(spare.unlink, missing_ok=True)
                return spare

            drafts = {}
            for path, content in contents.items():
                drafts[path] = beside(path.resolve(), "new")
                drafts[path].write_bytes(content())
            check_writable(contents, force=force)  # building may have taken minutes
            for path, draft in drafts.items():
                place = path.resolve()
                if place.exists():
                    old = shutil.copy2(place, beside(place, "old"))
                    shutil.copymode(place, draft)
                    draft.replace(place)
                    undo.callback(os.replace, old, place)
                else:
                    draft.replace(place)
                    undo.callback(place.unlink)
            undo.pop_all()
    except OSError as error:
        in_use = isinstance(error, PermissionError) and path.exists()
        advice = f" It may be open in another program. {_CLOSE_IT}" if in_use else ""
        raise SaveError(
            f"{path} cannot be written: {error.strerror}.{advice} No file was changed."
        ) from error
