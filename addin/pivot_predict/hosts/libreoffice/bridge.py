"""The part of the extension that runs inside LibreOffice, whose Python has no scipy.

It hands each call to the engine, a child process in the product's own Python. This file is copied
into the extension, so it imports nothing of ours and keeps to what Python 3.8 can run.
"""

from __future__ import annotations

import json
import pickle
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

SERVICE = "org.pivotpredict.Functions"
INTERFACE = "org.pivotpredict.XFunctions"
SETTINGS = "bridge.json"
NO_ENGINE = "pivot-predict cannot start its Python"
PROTOCOL = 4  # of pickle: the two sides are different Pythons

# Calc's error values are NaNs that carry its code for the error.
_CODES = {
    "#NUM!": 503,
    "#VALUE!": 519,
    "#NULL!": 521,
    "#REF!": 524,
    "#NAME?": 525,
    "#DIV/0!": 532,
    "#N/A": 32767,
}
ERROR_VALUES: dict[str, float] = {
    text: struct.unpack("<d", struct.pack("<Q", 0x7FF8 << 48 | code))[0]
    for text, code in _CODES.items()
}
_NAMES = {struct.pack("<d", value): text for text, value in ERROR_VALUES.items()}

LONG_ROWS = 100_000
SPARE_ROWS = 10_000  # so that an array formula entered below the last reading shows blanks
RETRY_SECONDS = 5.0


def used_rows(rows: Sequence[Any]) -> int:
    """How many rows there are, not counting blank ones at the end."""
    block = (("",) * len(rows[0]),) * 1024
    end = len(rows)
    while end > 0 and rows[max(end - len(block), 0) : end] == block:
        end -= len(block)
    return end


def shortened(arguments: Sequence[Any]) -> list[Any]:
    """Whole columns without most of their blank rows. All lose as many, so unequal stay unequal."""
    long = [type(each) is tuple and len(each) > LONG_ROWS for each in arguments]
    blank = [len(each) - used_rows(each) for i, each in enumerate(arguments) if long[i]]
    cut = min(blank, default=0) - SPARE_ROWS
    return [each[:-cut] if cut > 0 and long[i] else each for i, each in enumerate(arguments)]


class Engine:
    """The child process. It ends by itself when the office does, since that closes its input."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.child: subprocess.Popen[bytes] | None = None
        self.failed_at = -RETRY_SECONDS
        self.lock = threading.Lock()

    def call(self, name: str, arguments: Sequence[Any]) -> Any:
        request = pickle.dumps((name, shortened(arguments)), PROTOCOL)
        with self.lock:
            # After a failure, a sheet of a thousand calls must not wait for a thousand more.
            if time.monotonic() - self.failed_at >= RETRY_SECONDS:
                for _ in ("the running child", "a new one"):
                    try:
                        return self.exchange(request)
                    except (OSError, EOFError, pickle.UnpicklingError):
                        self.stop()
                self.failed_at = time.monotonic()
        if name == "PIVOT_WHY":
            return ((f"{NO_ENGINE}, {self.command[0]}. Run: pivot-predict doctor libreoffice",),)
        return ((ERROR_VALUES["#NAME?"],),)

    def exchange(self, request: bytes) -> Any:
        if self.child is None:
            self.child = subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # Windows only
            )
        assert self.child.stdin
        assert self.child.stdout
        self.child.stdin.write(request)
        self.child.stdin.flush()
        return pickle.load(self.child.stdout)

    def stop(self) -> None:
        if self.child is not None:
            with suppress(OSError), self.child:  # closes the pipes, and waits
                self.child.kill()
            self.child = None


def implementation(interface: str, methods: Mapping[str, object]) -> object:
    import uno
    import unohelper

    return type("Implementation", (unohelper.Base, uno.getClass(interface)), dict(methods))()


def as_text(cell: str | float) -> str:
    """Text as it is, and an error by its name."""
    return cell if isinstance(cell, str) else _NAMES[struct.pack("<d", cell)]


class TextResults:
    """Results of the functions that give text, which are declared to return `any`, not rows.

    Calc compares texts by their place in a pool. It pools an add-in's single text, and an array
    declared as all text, but not the text in a mixed array (ScUnoAddInCall::SetResult), which then
    equals nothing. So one bad row must not make the array mixed: its error goes as text.

    pyuno cannot return rows as an `any`, so they go as a volatile result that answers once. Calc
    keeps each until the workbook closes, so equal results share one.
    """

    def __init__(self) -> None:
        self.held: dict[object, object] = {}

    def deliver(self, rows: Any) -> object:
        import uno

        if len(rows) == len(rows[0]) == 1:
            return rows[0][0]
        key = tuple(tuple(map(as_text, row)) for row in rows)

        def add(source: object, listener: Any) -> None:
            event = uno.createUnoStruct("com.sun.star.sheet.ResultEvent")
            event.Source, event.Value = source, uno.Any("[][]string", key)
            listener.modified(event)

        def remove(*_: object) -> None:
            self.held.pop(key, None)

        if key not in self.held:
            methods = {"addResultListener": add, "removeResultListener": remove}
            self.held[key] = implementation("com.sun.star.sheet.XVolatileResult", methods)
        return self.held[key]


def getComponentFactory(name: str, *_: object) -> object:
    """What LibreOffice's loader asks for: an object with one method for each function."""
    import unohelper

    settings = json.loads(Path(__file__).with_name(SETTINGS).read_bytes())
    engine, texts = Engine(settings["command"]), TextResults()

    def method(function: str, gives_text: bool) -> Callable[..., object]:
        def call(_: object, *arguments: object) -> object:
            rows = engine.call(function, arguments)
            return texts.deliver(rows) if gives_text else rows

        return call

    methods = {each: method(each, text) for each, text in settings["gives_text"].items()}
    functions = implementation(INTERFACE, methods)
    return unohelper.createSingleServiceFactory(lambda _: functions, name, (SERVICE,))
