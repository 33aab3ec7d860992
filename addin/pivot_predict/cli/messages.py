"""Notices, errors and progress, all on standard error."""

import os
import re
import shutil
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from pivot_predict.stats.errors import PivotError

BAD_INPUT, INTERRUPTED = 2, 130
# Control characters, and the marks that reorder text on a screen.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LINES = 4.0


def printable(text: str) -> str:
    """A user's text, with nothing in it that a terminal would act on."""
    return _UNPRINTABLE.sub(
        lambda match: " " if match[0].isspace() else ascii(match[0])[1:-1], text
    )


@contextmanager
def unless_closed(stream: TextIO) -> Iterator[None]:
    """A pipe's reader may have seen enough. The verdict still sets the exit status."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: str) -> None:
    text = printable(message)
    if sys.stderr.isatty():  # a terminal would break the line within a word
        width = shutil.get_terminal_size().columns - 1
        text = textwrap.fill(
            text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
    with unless_closed(sys.stderr):
        print(text, file=sys.stderr, flush=True)


@contextmanager
def refusing() -> Iterator[None]:
    """Bad input ends the command with its message."""
    try:
        yield
    except PivotError as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:  # click's own status, 1, would read as a verdict
        sys.exit(INTERRUPTED)
    except MemoryError:
        tell("Error: there is not enough memory. Close other programs, or use a smaller file.")
        sys.exit(BAD_INPUT)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that names the current step: beside a spinner, or now and then in a pipe."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("", spinner="line") as status:
            yield lambda step: status.update(Text(printable(step)))
        return
    steps, finished = ["Starting"], threading.Event()

    def report() -> None:
        while not finished.wait(_SECONDS_BETWEEN_LINES):
            tell(f"{steps[-1]} ...")

    threading.Thread(target=report, daemon=True).start()
    try:
        yield steps.append
    finally:
        finished.set()
