"""Try every function. Some load DLLs that one trial call does not, and a site may refuse those."""

from pivot_predict.hosts.advice import blocked, not_running, restore
from pivot_predict.hosts.report import SetupCheck


def failing_example() -> list[SetupCheck]:
    """The first function that fails on its own example, if any does."""
    try:
        from pivot_predict.worksheet.catalogue import FUNCTIONS
    except (ImportError, OSError) as error:
        return [not_running(error)]
    for function in FUNCTIONS.values():
        if (why := function.why(*function.example)) != "OK":
            cause = why.rpartition("Please report it: ")[2]
            what = f"{function.name} does not work: {cause}"
            return [SetupCheck(False, what, blocked(cause) or restore())]
    return []
